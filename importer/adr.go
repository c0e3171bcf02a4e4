package importer

import (
	"cmp"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/coldstart/coldstart/record"
	"github.com/coldstart/coldstart/record/frontmatter"
	"github.com/coldstart/coldstart/record/layout"
	"github.com/coldstart/coldstart/record/markdown"
	"github.com/coldstart/coldstart/record/phrase"
	"github.com/coldstart/coldstart/record/store"
)

var (
	// decisionNumber matches the id that begins a name such as 0007-use-go or ADR-7_use_go.
	decisionNumber = pattern(`^(?:\d{4}-\d\d-\d\d|(?:[A-Za-z]+[-_ ]?)?\d+)`)
	// supersession matches a line that says "Supersedes …" or "Superseded by …", not one that hedges.
	supersession = pattern(`(?i)^[^\pL]*(?:status[^\pL]*)?(?:(?:accepted|approved|deprecated)[^\pL]*)?` +
		`(?:(super[sc]ede?s|replaces)|(?:super[sc]ee?ded|replaced)[ _-]by)\b:?(.*)`)
	// statusLabel matches a line that labels a status, in the languages and forms that labelled cannot read too.
	statusLabel = pattern(`(?im)^[^\pL\n]*(?:(?:decision |adr )?status\b|` +
		`(?:state|statut|[ée]tat|estado|stato|` +
		`статус|状态|狀態|状態|ステータス|상태)[ *_]*(?:[:：|]|$))`)
	// decisionMention matches the first of a run such as "ADR-3, ADR 4 and #5".
	decisionMention = pattern(`^[\s,&*|\x60]*(?:and )?(?:(?i:adr|decision)[-_ ]?)?#?(\d+)\b`)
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
		switch text := s.nonEmptyDocument(name); {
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
		found.loose = s.readCopies("", ".", rest)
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
	return decisionNumber().MatchString(stem(text.path)) || hasWord(text.head, "status") ||
		text.labelledText("status") != "" ||
		slices.ContainsFunc(text.targets, func(heading markdown.Target) bool {
			return beginsWith(heading.Text, "decision")
		})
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
	var status []string
	if stated := struckOut().ReplaceAllString(fields.Text("status"), ""); stated != "" {
		status = append(status, stated)
	}
	for _, line := range text.labelled("status") {
		status = append(status, strings.Trim(line.Text(), "|*` "))
	}
	for _, line := range status {
		d.readSupersession(markdown.Inline(line))
	}
	for _, key := range []string{"supersedes", "superseded-by"} {
		for _, value := range fields.List(key) {
			d.readSupersession(markdown.Inline(key + " " + value))
		}
	}
	for block := range text.current().Blocks() {
		if block.Kind == markdown.Paragraph || block.Kind == markdown.Item {
			for line := range block.Spans().Lines() {
				d.readSupersession(line)
			}
		}
	}
	// A record with no status at all is one that was taken; one whose status cannot be read is not.
	if len(status) > 0 || statusLabel().MatchString(text.head+text.body) {
		var certain bool
		if d.status, certain = decisionStatus(status); !certain {
			s.note(d.path, 0,
				"the status "+phrase.Quote(strings.Join(status, "; "))+" is imported as "+string(d.status))
		}
	}
	if d.supersededBy != nil && cmp.Or(d.status, record.Accepted) == record.Accepted {
		d.status = record.Superseded
	}
	return d
}

// readSupersession notes the decisions that a line such as "Supersedes ADR-3" names.
func (d *decision) readSupersession(line markdown.Spans) {
	parts := supersession().FindStringSubmatch(line.Text())
	if parts == nil || saysInPart(parts[2]) {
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
		isLabelled := hasWord(strings.TrimRight(mention[0], "0123456789"), "adr", "decision")
		if !strings.HasPrefix(mention[1], "0") && !isLabelled && len(words(text)) > 0 {
			return numbers
		}
		numbers = append(numbers, mention[1])
	}
}
