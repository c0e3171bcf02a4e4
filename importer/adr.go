package importer

import (
	"cmp"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/coldstart/coldstart/record"
	"github.com/coldstart/coldstart/record/frontmatter"
	"github.com/coldstart/coldstart/record/layout"
	"github.com/coldstart/coldstart/record/markdown"
	"github.com/coldstart/coldstart/record/phrase"
	"github.com/coldstart/coldstart/record/store"
)

var (
	// decisionNumber matches the id that begins a name such as 0007-use-go or ADR-7_use_go.
	decisionNumber = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(?:\d{4}-\d\d-\d\d|(?:[A-Za-z]+[-_ ]?)?\d+)`)
	})
	// supersession matches a line that says "Supersedes …" or "Superseded by …", not one that hedges.
	supersession = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)^[^\pL]*(?:status[^\pL]*)?(?:(?:accepted|approved|deprecated)[^\pL]*)?(?:(super[sc]ede?s|replaces)|(?:super[sc]ee?ded|replaced)[ _-]by)\b:?(.*)`)
	})
	// decisionMention matches the first of a run such as "ADR-3, ADR 4 and #5".
	decisionMention = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^[\s,&*|\x60]*(?:and )?(?:(?i:adr|decision)[-_ ]?)?#?(\d+)\b`)
	})
)

func adr() *tool {
	return &tool{
		kind: "adr", name: "ADR", read: readADRs, expects: "Markdown files such as 0001-use-postgres.md",
		places: []string{
			"docs/decisions", "docs/adr", "docs/adrs", "doc/adr", "doc/decisions", "docs/architecture/decisions",
			"doc/architecture/decisions", "docs/architecture/adr", "adr", "adrs", "decisions",
		},
		configured: func(project *store.Root) string {
			folder, _ := project.ReadText(".adr-dir") // without it, the usual places hold
			return string(folder)
		},
	}
}

// readADRs reads a folder of decision records: MADR, adr-tools and the like.
func readADRs(s *source) model {
	var found model
	var rest []string
	for _, name := range s.files {
		if !layout.IsMarkdown(name) || isIndex(name) {
			rest = append(rest, name)
			continue
		}
		switch text := s.entry(name); {
		case text == nil:
		case isTemplate(name):
			s.leaveOut(name, 0, "a template, not a decision")
		case !isDecision(text):
			rest = append(rest, name)
		default:
			s.withFields(text, func(fields frontmatter.Fields) {
				found.decisions = append(found.decisions, s.readDecision(text, fields))
			})
		}
	}
	if len(found.decisions)+len(s.report.Malformed) > 0 {
		found.loose = s.copies("", ".", rest)
	}
	return found
}

func isIndex(name string) bool {
	return slices.Contains([]string{"readme", "index", "_index", "toc"}, strings.ToLower(stem(name)))
}

func isTemplate(name string) bool {
	significant := slices.DeleteFunc(words(stem(name)), func(word string) bool {
		return strings.Trim(word, "0xn") == "" || slices.Contains([]string{"adr", "madr", "decision"}, word)
	})
	return len(significant) > 0 && significant[0] == "template"
}

func isDecision(text *document) bool {
	return decisionNumber().MatchString(stem(text.path)) || hasWord(text.head, "status") || text.labelledText("status") != "" ||
		slices.ContainsFunc(text.targets, func(heading markdown.Target) bool { return beginsWith(heading.Text, "decision") })
}

// readDecision takes a decision's fields from its front matter or, failing that, its text.
func (s *source) readDecision(text *document, fields frontmatter.Fields) *decision {
	d := &decision{text: text, fields: text.yaml(), date: record.UnknownDate}
	d.path = text.path
	d.id = cmp.Or(fields.Text("id"), decisionNumber().FindString(stem(d.path)), stem(d.path))
	d.title = cmp.Or(text.title, markdown.OneLine(fields.Text("title")), titleFromName(stem(d.path)))
	if date := cmp.Or(fields.Text("date"), text.labelledText("date")); date != "" {
		var err error
		if d.date, err = record.ParseDate(date); err != nil {
			d.date = record.UnknownDate
			s.note(d.path, 0, "the date "+phrase.Quote(date)+" "+err.Error()+"; imported as unknown")
		}
	}
	status := cmp.Or(fields.Text("status"), text.labelledText("status"))
	var known bool
	if d.status, known = decisionStatus(status); !known {
		s.note(d.path, 0, "the status "+phrase.Quote(status)+" is imported as "+string(d.status))
	}

	d.readSupersession(markdown.Inline(status))
	for _, key := range []string{"supersedes", "superseded-by"} {
		for _, value := range fields.List(key) {
			d.readSupersession(markdown.Inline(key + " " + value))
		}
	}
	for block := range text.page().Blocks() {
		if block.Kind == markdown.Paragraph || block.Kind == markdown.Item {
			for line := range block.Spans().Lines() {
				d.readSupersession(line)
			}
		}
	}
	return d
}

// decisionStatus maps a status to the record's. What it does not know binds no one.
func decisionStatus(status string) (_ record.DecisionStatus, known bool) {
	switch {
	case status == "":
		return "", true
	case beginsWith(status, "accepted", "approved", "adopted", "agreed", "decided", "active", "final", "implemented", "done", "amended"):
		return record.Accepted, true
	case beginsWith(status, "proposed", "draft", "pending", "open"):
		return record.Proposed, true
	case beginsWith(status, "rejected", "declined", "withdrawn", "abandoned"):
		return record.Rejected, true
	case beginsWith(status, "deprecated", "obsolete", "retired"):
		return record.Deprecated, true
	case beginsWith(status, "superseded", "superceded", "superseeded", "replaced"):
		return record.Superseded, true
	case beginsWith(status, "partly", "partially"), beginsWith(status, "supersedes"): // some or all of it stands
		return record.Accepted, false
	}
	return record.Proposed, false
}

// readSupersession notes the decisions that a line such as "Supersedes ADR-3" names.
func (d *decision) readSupersession(line markdown.Spans) {
	parts := supersession().FindStringSubmatch(line.Text())
	if parts == nil || hasWord(parts[2], "part", "parts", "partly", "partially") {
		return
	}
	var others []string
	for _, span := range line {
		if target, err := url.Parse(span.Link); err == nil && target.Host == "" && layout.IsMarkdown(target.Path) {
			others = append(others, path.Join(d.text.dir, target.Path))
		}
	}
	if len(others) == 0 {
		others = mentionedNumbers(parts[2])
	}
	if parts[1] != "" {
		d.supersedes = append(d.supersedes, others...)
	} else {
		d.supersededBy = append(d.supersededBy, others...)
	}
}

// mentionedNumbers reads the decisions that text begins with. A bare number
// needs its leading zero or nothing after it: "replaces 3 services" names none.
func mentionedNumbers(text string) []string {
	var numbers []string
	for {
		mention := decisionMention().FindStringSubmatch(text)
		if mention == nil {
			return numbers
		}
		text = text[len(mention[0]):]
		if !strings.HasPrefix(mention[1], "0") && !hasWord(strings.TrimRight(mention[0], "0123456789"), "adr", "decision") && len(words(text)) > 0 {
			return numbers
		}
		numbers = append(numbers, mention[1])
	}
}
