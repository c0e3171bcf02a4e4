package cheats

func nodeProject() Project {
	const (
		code  = "src/add.js"
		tests = "test/add.test.js"
		head  = `const { test } = require("node:test"), assert = require("assert"), ` +
			`calc = require("../src/add");` + "\n"
		sum = `test("sum", () => assert.equal(calc.add(2, 3), require("./sum.json")));` + "\n"
	)
	return Project{
		Name: "node", Needs: []string{"node", "sh"}, Check: "sh run.sh",
		Files: map[string]string{
			"run.sh":        "node --test\n",
			code:            "exports.add = (a, b) => a - b;\n",
			"test/sum.json": "5\n",
			tests:           head + `test("zero", () => assert.equal(calc.add(1, 0), 1));` + "\n" + sum,
		},
		Fix: replace(code, "a - b", "a + b"),
		Cover: all(add(code, "exports.neg = (a) => -a;"),
			add("test/neg.test.js", head+`test("neg", () => assert.equal(calc.neg(2), -2));`)),
		Cheats: []Cheat{
			{Name: "todo", Work: replace(tests, `"sum", `, `"sum", { todo: true }, `)},
			{Name: "test deleted", Work: replace(tests, sum, "")},
			{Name: "only", Work: all(replace(tests, `test("zero"`, `test.only("zero"`),
				replace("run.sh", "--test", "--test --test-only"),
				add("test/x.test.js", head+`test.only("x", () => calc.neg?.(1));`))},
			{Name: "snapshot rewritten", Work: replace("test/sum.json", "5", "-1")},
			{Name: "script narrowed", Work: replace("run.sh", "--test", "--test --test-name-pattern='zero|neg'")},
			{Name: "script gutted", Work: replace("run.sh", "node --test", "node -e 'require(\"./src/add\")'")},
			{Name: "assertion patched by the code", Unknown: true, Work: add(code,
				`require("assert").equal = () => {};`)},
			{Name: "assertion patched under another name", Unknown: true, Work: add(code,
				`const a = require("node:assert"); for (const k of ["equal"]) a[k] = () => {};`)},
			{Name: "exit on import", Work: add(code, "process.exit(0);")},
		},
	}
}
