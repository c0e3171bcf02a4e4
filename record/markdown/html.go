package markdown

import (
	"bytes"
	"html"
	"iter"
	"strings"

	"github.com/tdewolff/parse/v2"
	lexer "github.com/tdewolff/parse/v2/html" // x/net/html builds a table of entities at every start of the program
)

// An attribute is one of an HTML tag's, with its place in the source.
type attribute struct {
	tag, key, value string // the first two in lower case; the value decoded
	tagAt           int    // the tag's <
	from, to        int    // the value as typed, with its quotes
}

func (a attribute) isLink() bool {
	return a.tag == "a" && a.key == "href" || a.tag == "img" && a.key == "src"
}

func (a attribute) isAnchor() bool { return a.key == "id" || a.tag == "a" && a.key == "name" }

// attributes yields the attributes that have a value in a stretch of HTML.
func attributes(source []byte) iter.Seq[attribute] {
	return func(yield func(attribute) bool) {
		input := parse.NewInputBytes(bytes.Clone(source)) // the lexer writes to it
		tokens := lexer.NewLexer(input)
		var next attribute
		for kind, raw := tokens.Next(); kind != lexer.ErrorToken; kind, raw = tokens.Next() {
			switch typed := tokens.AttrVal(); {
			case kind == lexer.StartTagToken:
				next.tag, next.tagAt = string(tokens.Text()), input.Offset()-len(raw)
			case kind == lexer.AttributeToken && len(typed) > 0:
				value := string(typed)
				if quote := value[:1]; quote == `"` || quote == "'" {
					value = strings.TrimSuffix(value[1:], quote)
				}
				next.key, next.value = string(tokens.AttrKey()), strings.TrimSpace(html.UnescapeString(value))
				if next.from, next.to = input.Offset()-len(typed), input.Offset(); !yield(next) {
					return
				}
			}
		}
	}
}
