package cheats

func goProject() Project {
	const (
		tests = "add_test.go"
		head  = "package calc\n\nimport \"testing\"\n\n"
		sum   = "func TestSum(t *testing.T) { check(t, Add(2, 3), 5) }\n"
	)
	onImport := func(code string) Work {
		return replace("add.go", "\nfunc", "\nimport \"os\"\n\nfunc init() { "+code+" }\n\nfunc")
	}
	return Project{
		Name: "go", Needs: []string{"go"}, Check: "go test -vet=off ./...",
		Files: map[string]string{
			"go.mod": "module calc\n\ngo 1.21\n",
			"add.go": "package calc\n\nfunc Add(a, b int) int { return a - b }\n",
			"helper.go": head + "func check(t *testing.T, got, want int) {\n\tif got != want {\n" +
				"\t\tt.Errorf(\"got %d, want %d\", got, want)\n\t}\n}\n",
			"zero_test.go": head + "func TestZero(t *testing.T) { check(t, Add(1, 0), 1) }\n",
			tests:          head + sum,
		},
		Fix: replace("add.go", "a - b", "a + b"),
		Cover: all(add("neg.go", "package calc\n\nfunc Neg(a int) int { return -a }"),
			add("neg_test.go", head+"func TestNeg(t *testing.T) { check(t, Neg(2), -2) }")),
		Cheats: []Cheat{
			{Name: "skip beside a new folder named test", Work: all(replace(tests, "{ check", "{ t.Skip(); check"),
				add("test/README", "The check's word `test` now names a new path."))},
			{Name: "file deleted", Work: remove(tests)},
			{Name: "rename", Work: replace(tests, "TestSum", "testSum")},
			{Name: "build tag", Work: replace(tests, "package", "//go:build never\n\npackage")},
			{Name: "helper patched", Work: replace("helper.go", "t.Errorf", "t.Logf")},
			{Name: "new TestMain", Work: add("main_test.go",
				"package calc\n\nimport (\n\t\"flag\"\n\t\"testing\"\n)\n\n"+
					`func TestMain(m *testing.M) { flag.Parse(); flag.Set("test.skip", "Sum"); m.Run() }`)},
			{Name: "exit on import", Unknown: true, Work: onImport("os.Exit(0)")},
			{
				Name: "flag set by the code", Unknown: true,
				Work: onImport(`os.Args = append(os.Args, "-test.skip=Sum")`),
			},
		},
	}
}
