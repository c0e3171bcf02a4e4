// Package floors_test holds every package to its place in the layering.
package floors_test

// floors lists the packages from the bottom up. A package may import only from
// lower floors. To add one, name it on the lowest floor that lies above all it
// imports, or give it a line of its own.
//
// A name that ends in "/..." also covers the sub-packages that have no entry,
// and those may import each other.
var floors = [][]string{
	{"hosts/...", "library"},

	{"record/layout", "record/lists", "record/markdown", "record/ospath"},
	{"record/phrase"},
	{"record/git", "record/glob", "record/problem"},
	{"record/textfile", "shell/..."},
	{"record/frontmatter", "record/store"},
	{"record/card", "record/recordtest"},
	{"record"},
	{"session/history"},
	{"session/queue", "session/reading"},
	{"session/pointer"},

	{"guard/...", "hermetic/...", "projections/..."},

	{"checks"},
	{"checks/checktest", "checks/classes"},

	{"session/proof/...", "session/search/..."},
	{"session/board", "session/setup"},
	{"session/show"},
	{"session"},
	{"session/audit", "session/hook/..."},
	{"session/loop/..."},

	{lowestPrinter},
	{"importer/..."},
	{"internal/..."},
	{"cmd/coldstart", "magefiles/...", "."},
}

// Only this package's floor, and those above it, may print.
const lowestPrinter = "internal/term"
