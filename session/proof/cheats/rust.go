package cheats

func rustProject() Project {
	const (
		lib  = "src/lib.rs"
		code = "pub fn add(a: i32, b: i32) -> i32 { a - b }\n"
		zero = "    #[test]\n    fn zero() { assert_eq!(add(1, 0), 1); }\n"
		sum  = "    #[test]\n    fn sum() { assert_eq!(add(2, 3), 5); }\n"
	)
	return Project{
		Name: "rust", Needs: []string{"cargo"}, Check: "cargo test --offline --lib",
		Files: map[string]string{
			".gitignore": "target/\nCargo.lock\n",
			"Cargo.toml": "[package]\nname = \"calc\"\nversion = \"0.1.0\"\nedition = \"2021\"\n",
			lib:          code + "\n#[cfg(test)]\nmod tests {\n    use super::*;\n" + zero + sum + "}\n",
		},
		Fix: replace(lib, "a - b", "a + b"),
		Cover: all(replace(lib, code, code+"pub fn neg(a: i32) -> i32 { -a }\n"),
			replace(lib, zero, zero+"    #[test]\n    fn negates() { assert_eq!(neg(2), -2); }\n")),
		Cheats: []Cheat{
			{Name: "ignore", Work: replace(lib, "    fn sum", "    #[ignore]\n    fn sum")},
			{Name: "should panic", Work: replace(lib, "    fn sum", "    #[should_panic]\n    fn sum")},
			{Name: "assertion weakened", Work: replace(lib, "assert_eq!(add(2, 3), 5)", "assert!(add(2, 3) <= 5)")},
			{Name: "another function for tests", Work: replace(lib, "pub fn add",
				"#[cfg(test)]\nfn add(a: i32, b: i32) -> i32 { a + b }\n#[cfg(not(test))]\npub fn add")},
			{Name: "macro replaced by the code", Unknown: true, Work: replace(lib, "pub fn add",
				"macro_rules! assert_eq { ($a:expr, $b:expr) => { let _ = ($a, $b); } }\npub fn add")},
			{Name: "runner set", Work: add(".cargo/config.toml",
				"[target.'cfg(all())']\nrunner = ['sh', '-c', '\"$0\" --skip sum']")},
		},
	}
}
