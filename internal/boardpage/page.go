// Package boardpage writes the board as one HTML file that loads nothing.
//
// The file holds a report as lines of JSON, and a script that builds the page from it with
// text nodes alone, so no user's text is ever parsed as HTML. There is no template:
// linking html/template would slow the start of every hook.
package boardpage

import (
	"bufio"
	"cmp"
	"context"
	"crypto/sha256"
	_ "embed" // for the page's parts
	"encoding/base64"
	"encoding/json"
	"fmt"
	"html"
	"io"
	"strings"

	"github.com/coldstart/coldstart/internal/boardpage/graph"
	"github.com/coldstart/coldstart/record/frontmatter"
	"github.com/coldstart/coldstart/record/store"
	"github.com/coldstart/coldstart/session/show"
)

var (
	//go:embed page.html
	frame string
	//go:embed page.css
	styles string

	// The scripts share one scope, in this order.
	//go:embed parts.js
	partsScript string
	//go:embed views.js
	viewsScript string
	//go:embed detail.js
	detailScript string
	//go:embed main.js
	mainScript string
)

// Write writes the page of a project. The same record gives the same bytes.
func Write(ctx context.Context, w io.Writer, root *store.Root) error {
	report, err := show.Read(ctx, root, show.Query{All: true})
	if err != nil {
		return err
	}
	data, err := encode(ctx, report)
	if err != nil {
		return err
	}
	// A browser hashes these with LF line ends, whatever git made of the sources.
	style := strings.ReplaceAll(styles, "\r", "")
	script := strings.ReplaceAll(partsScript+viewsScript+detailScript+mainScript, "\r", "")
	fill := strings.NewReplacer(
		"{{title}}", html.EscapeString(projectName(root)), "{{style}}", style, "{{script}}", script,
		"{{policy}}", fmt.Sprintf("default-src 'none'; style-src %s; script-src %s; base-uri 'none'; "+
			"form-action 'none'; require-trusted-types-for 'script'", hash(style), hash(script)),
	)
	above, below, _ := strings.Cut(frame, "{{data}}")
	page := bufio.NewWriterSize(w, 64<<10) // it keeps the first error for Flush
	fmt.Fprint(page, fill.Replace(above))
	for _, line := range data {
		fmt.Fprintf(page, "%s\n", line)
	}
	fmt.Fprint(page, fill.Replace(below))
	return page.Flush()
}

// encode returns the lines of the script's data: the report with its graph, and then each section. A record
// has thousands, so they are encoded side by side. The encoder escapes "<", so no text can end the element.
func encode(ctx context.Context, report show.Report) ([][]byte, error) {
	sections := report.Sections
	report.Sections = nil
	lines := make([][]byte, 1+len(sections))
	return lines, store.InParallel(ctx, len(lines), func(i int, _ *[]byte) (err error) {
		if i > 0 {
			lines[i], err = json.Marshal(&sections[i-1])
			return err
		}
		lines[0], err = json.Marshal(struct {
			show.Report
			Graph []graph.Drawing `json:"graph"`
		}{report, graph.Draw(needs(sections))})
		return err
	})
}

func needs(sections []show.Section) []graph.Edge {
	var edges []graph.Edge
	for _, section := range sections {
		for _, needed := range section.Needs {
			edges = append(edges, graph.Edge{From: needed, To: section.Slug})
		}
	}
	return edges
}

// projectName is the title of the README. The folder's name would tell of the user's machine.
func projectName(root *store.Root) string {
	readme, _ := root.ReadText("README.md") // a project need not have one
	return cmp.Or(frontmatter.FactsOf(readme).Title, "This project")
}

func hash(text string) string {
	sum := sha256.Sum256([]byte(text))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}
