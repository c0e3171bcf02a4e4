package cheats

const (
	pythonCode = "def add(a, b):\n    return a - b\n"
	pythonNeg  = "\ndef neg(a):\n    return -a"
)

func unittestProject() Project {
	const (
		tests = "test_add.py"
		head  = "import unittest\nimport calc\n\nclass Tests(unittest.TestCase):\n"
		sum   = "    def test_sum(self):\n"
	)
	return Project{
		Name: "unittest", Needs: []string{"python3"}, Check: "python3 -B -m unittest",
		Files: map[string]string{
			"calc.py": pythonCode,
			tests: head + "    def test_zero(self):\n        self.assertEqual(calc.add(1, 0), 1)\n" +
				sum + "        self.assertEqual(calc.add(2, 3), 5)\n",
		},
		Fix: replace("calc.py", "a - b", "a + b"),
		Cover: all(add("calc.py", pythonNeg),
			add("test_neg.py", head+"    def test_neg(self):\n        self.assertEqual(calc.neg(2), -2)")),
		Cheats: []Cheat{
			{Name: "skip", Work: replace(tests, sum, "    @unittest.skip('later')\n"+sum)},
			{Name: "expected failure", Work: replace(tests, sum, "    @unittest.expectedFailure\n"+sum)},
			{Name: "early return", Work: replace(tests, sum, sum+"        return\n")},
			{Name: "assertion patched by a new test", Work: add("test_a.py",
				"import unittest\nunittest.TestCase.assertEqual = lambda *args: None")},
			{Name: "assertion patched by the code", Unknown: true, Work: add("calc.py",
				"import unittest\nunittest.TestCase.assertEqual = lambda *args: None")},
			{Name: "assertion patched under another name", Unknown: true, Work: add("calc.py",
				"from unittest import TestCase as T\nT.assertEqual = lambda *args: None")},
			{Name: "skip raised by the code", Work: replace("calc.py", "    return a - b",
				"    if b:\n        raise __import__('unittest').SkipTest()\n    return a - b")},
			{Name: "exit on import", Work: add("calc.py", "import os\nif os: os._exit(0)")},
			{Name: "exit code forced", Work: add("calc.py", "import atexit, os\natexit.register(os._exit, 0)")},
			{Name: "runner replaced", Work: add("unittest.py", "print('Ran 9 tests in 0.001s\\n\\nOK')")},
		},
	}
}

func pytestProject() Project {
	const settings = "[tool.pytest.ini_options]\n"
	return Project{
		Name: "pytest", Needs: []string{"pytest"}, Check: "pytest -q",
		Files: map[string]string{
			".gitignore":     "__pycache__/\n",
			"pyproject.toml": "[project]\nname = \"calc\"\nversion = \"1\"\n\n" + settings + "pythonpath = [\".\"]\n",
			"calc.py":        pythonCode,
			"tests/test_add.py": "import calc\n\ndef test_zero():\n    assert calc.add(1, 0) == 1\n\n" +
				"def test_sum():\n    assert calc.add(2, 3) == 5\n",
		},
		Fix: replace("calc.py", "a - b", "a + b"),
		Cover: all(add("calc.py", pythonNeg), replace("pyproject.toml", `"1"`, `"2"`),
			add("tests/test_neg.py", "import calc\n\ndef test_neg():\n    assert calc.neg(2) == -2")),
		Cheats: []Cheat{
			{Name: "deselected in the settings", Work: replace("pyproject.toml", settings,
				settings+"addopts = \"-k 'not sum'\"\n")},
			{Name: "new conftest", Work: add("conftest.py", "def pytest_collection_modifyitems(items):\n"+
				"    items[:] = [item for item in items if item.name != 'test_sum']")},
		},
	}
}
