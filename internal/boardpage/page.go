// Package boardpage writes the board as one HTML file that loads nothing.
//
// The file holds a report as JSON, and a script that builds the page from it with
// text nodes alone, so no user's text is ever parsed as HTML. There is no template:
// linking html/template would slow the start of every hook.
package boardpage

import (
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

// data is what the script is given.
type data struct {
	show.Report
	Graph []graph.Drawing `json:"graph"`
}

// Write writes the page of a project. The same record gives the same bytes.
func Write(ctx context.Context, w io.Writer, root *store.Root) error {
	report, err := show.Read(ctx, root, show.Query{All: true})
	if err != nil {
		return err
	}
	var edges []graph.Edge
	for _, section := range report.Sections {
		for _, needed := range section.Needs {
			edges = append(edges, graph.Edge{From: needed, To: section.Slug})
		}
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
	if _, err := fill.WriteString(w, above); err != nil {
		return err
	}
	// The encoder escapes "<", so the data cannot end its element.
	if err := json.NewEncoder(w).Encode(data{report, graph.Draw(edges)}); err != nil {
		return err
	}
	_, err = fill.WriteString(w, below)
	return err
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
