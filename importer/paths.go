package importer

import (
	"io/fs"
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/coldstart/coldstart/record/glob"
	"github.com/coldstart/coldstart/record/layout"
	"github.com/coldstart/coldstart/record/markdown"
)

var (
	// fileName matches a name that is a file's even with no folder before it, unlike `user.email` or `v1.2`.
	fileName = pattern(`^(?:.*[^.]\.(?:[cm]?[jt]sx?|json[cl]?|ya?ml|toml|ini|cfg|conf|xml|html?|s?css|less|vue|` +
		`svelte|astro|mdx?|rst|txt|csv|sql|prisma|graphql|proto|tf|go|mod|sum|rs|pyi?|rb|php|java|kts?|gradle|` +
		`properties|scala|swift|plist|[ch](?:pp)?|cc|cs|csproj|sln|dart|exs?|lua|zig|nix|sh|ps1|bat|lock|svg|png)|` +
		`\.[a-z]+(?:rc|ignore)|\.env(?:\.[a-z]+)?|\.editorconfig|\.gitattributes|` +
		`(?:Docker|Container|Make|Just|Gem|Proc|Rake|Caddy)file(?:\.[a-z]+)?|LICENSE)$`)
	// withFolder matches a folder, a glob, or a file of any extension in a folder.
	withFolder = pattern(`/(?:.*(?:\.[A-Za-z]\w{0,9}|\*))?$`)
	// lineNumbers matches what points into a file, as in `a.go:12-20` or `a.py::test_b`.
	lineNumbers = pattern(`(?::[\d:]|#L\d).*`)
	// notAFile matches what only looks like one in prose: a name such as Next.js, or a web address.
	notAFile = pattern(`^(?:(?:[A-Z][A-Za-z0-9]*\.js/?)+$|[\w.-]+\.(?:com|org|net|io|dev)/)`)
)

// namedPaths returns the words of Markdown that look like the paths of files or folders.
func namedPaths(text string) (paths []string) {
	for i, part := range strings.Split(strings.ReplaceAll(text, "](", " "), "`") {
		isCode := i%2 == 1
		for _, word := range strings.FieldsFunc(part, func(r rune) bool {
			// Chinese and Japanese put no space around a path.
			return unicode.IsSpace(r) || r > unicode.MaxASCII && (!unicode.IsLetter(r) || !isCode && r >= 0x2E80)
		}) {
			if !isCode {
				word = withoutPunctuation(word)
			}
			word = lineNumbers().ReplaceAllString(strings.TrimRight(word, ",;"), "")
			isPath := fileName().MatchString(path.Base(word)) || withFolder().MatchString(word)
			if isPath && !strings.ContainsAny(word, `<>:#$?|"'=@`) && (isCode || !notAFile().MatchString(word)) {
				paths = append(paths, word)
			}
		}
	}
	return paths
}

// withoutPunctuation takes a word out of its brackets, quotes and emphasis.
// It leaves `_config.yml` and `**/*.go` whole.
func withoutPunctuation(word string) string {
	word = strings.ReplaceAll(word, `\_`, "_")
	bare := strings.TrimLeft(strings.TrimRight(word, `)]"',.:;!_*`), `(["'`)
	if strings.HasSuffix(bare, "/") && strings.HasPrefix(word[strings.Index(word, bare)+len(bare):], "*") {
		return bare + "**"
	}
	for _, mark := range []string{"*", "_"} {
		if strings.HasSuffix(strings.TrimRight(word, `),.:;`), mark) {
			bare = strings.TrimLeft(bare, mark)
		}
	}
	return bare
}

// changesNamedIn returns entries for Changes that cover the files which a text names.
func (w *writer) changesNamedIn(task *work, parts []outline) (changes []string) {
	for _, part := range parts {
		for _, block := range part.blocks {
			if block.Kind == markdown.CodeBlock || block.Kind == markdown.HTMLBlock {
				continue
			}
			for _, name := range w.projectPaths(namedPaths(block.Source())) {
				top, _, hasFolder := strings.Cut(name, "/")
				switch {
				case w.exists(top), top == "**":
					changes = append(changes, name)
				case slices.ContainsFunc(task.beside, func(f *file) bool { return f.name == name }):
					// It is a document to read.
				case !hasFolder, w.innerNames()[top]: // the text does not say in which folder
					changes = append(changes, "**/"+name)
				default:
					changes = append(changes, name)
				}
			}
		}
	}
	return changes
}

// projectPaths returns those of the names that lie in the application, each once.
func (w *writer) projectPaths(names []string) (paths []string) {
	seen := make(map[string]bool)
	for _, typed := range names {
		name := glob.Clean(markdown.OneLine(typed))
		if glob.IsURL(typed) || name == "." || glob.Escapes(name) || layout.InRecord(name) ||
			!glob.Valid(name) || seen[name] {
			continue
		}
		seen[name] = true
		if _, err := w.root.Resolve(name); err == nil {
			paths = append(paths, name)
		}
	}
	return paths
}

func (w *writer) exists(name string) bool {
	_, err := w.root.Stat(name)
	return err == nil
}

// listInnerNames returns the names in a project's first three levels, which reach into a workspace's packages.
func listInnerNames(project fs.FS) map[string]bool {
	names := make(map[string]bool)
	for _, depth := range []string{"*", "*/*", "*/*/*"} {
		found, _ := fs.Glob(project, depth) // only a bad pattern fails
		for _, name := range found {
			if !strings.HasPrefix(name, ".") && !strings.Contains(name, "node_modules/") {
				names[path.Base(name)] = true
			}
		}
	}
	return names
}
