package importer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/coldstart/coldstart/record/frontmatter"
	"github.com/coldstart/coldstart/record/layout"
	"github.com/coldstart/coldstart/record/markdown"
	"github.com/coldstart/coldstart/record/phrase"
	"github.com/coldstart/coldstart/record/problem"
	"github.com/coldstart/coldstart/record/store"
)

// maxSourceBytes bounds a source, all of which is held in memory.
const maxSourceBytes = 1 << 30

// A source is the folder being imported. Names are relative to it, and only a tool's
// settings are read outside it. Each file that a reader does not take is reported.
type source struct {
	tool    *tool
	root    *store.Root
	project *store.Root
	report  *Report
	now     time.Time

	shown  string // the folder, as messages name it
	origin string // the folder, as the record names it: never a path of this machine
	only   string // the one file to read, if the source is a file

	files     []string // the regular files, sorted
	ignored   []string // the files that git ignores, sorted; they are not among files
	documents map[string]*document
	size      int64
}

// read runs the tool's reader.
func (s *source) read(ctx context.Context) (model, error) {
	found := s.tool.read(s)
	for _, task := range found.works {
		task.digest = digest(task.title, string(task.status), task.fields, task.plan.body)
	}
	for _, decision := range found.decisions {
		decision.digest = digest(decision.text.head, decision.text.body)
	}
	switch {
	case s.size > maxSourceBytes:
		return model{}, problem.Refuse(s.shown, 0,
			fmt.Sprintf("the folder holds more than the limit of %d GiB", maxSourceBytes>>30),
			"move its large assets elsewhere")
	case len(found.works)+len(found.decisions)+len(found.loose)+len(s.report.Malformed) > 0:
		return found, ctx.Err()
	case len(s.ignored) > 0:
		return model{}, problem.Refuse(s.report.Source, 0,
			"nothing is imported, since a copy would be committed and git ignores "+phrase.List(s.ignored, 3)+" here",
			"to import a folder or file all the same, name it: `coldstart import "+s.tool.kind+" PATH`")
	}
	return model{}, problem.Refuse(s.report.Source, 0, "there is nothing of "+s.tool.name+" to import here",
		"name a folder that holds "+s.tool.expects)
}

func (s *source) show(name string) string { return path.Join(s.shown, name) }

func (s *source) stamp(kind string, item *item) stamp {
	return stamp{kind, markdown.OneLine(item.id), markdown.OneLine(path.Join(s.origin, item.path)), item.digest}
}

func (s *source) leaveOut(name string, line int, why string) {
	s.report.LeftOut = append(s.report.LeftOut, Remark{s.show(name), line, why})
}

func (s *source) note(name string, line int, message string) {
	s.report.Notes = append(s.report.Notes, Remark{s.show(name), line, message})
}

// malformed reports a file that cannot be imported as it is.
func (s *source) malformed(name string, err error) {
	problems := problem.From(err)
	if problems == nil {
		if failed, ok := errors.AsType[*fs.PathError](err); ok {
			err = failed.Err
		}
		problems = problem.List{{Message: "it cannot be read: " + err.Error(), Fix: "make it readable"}}
	}
	problem := problems[0]
	problem.Path = s.show(name)
	s.report.Malformed = append(s.report.Malformed, problem)
}

// readFile reads a file, or reports it and returns false.
func (s *source) readFile(name string, limit int64) ([]byte, bool) {
	if s.size > maxSourceBytes {
		return nil, false
	}
	raw, err := s.root.ReadUpTo(name, limit)
	if err != nil {
		s.malformed(name, err)
	}
	s.size += int64(len(raw))
	return raw, err == nil
}

// document reads a Markdown file, or reports it and returns nil.
func (s *source) document(name string) *document {
	if known, ok := s.documents[name]; ok {
		return known
	}
	s.documents[name] = nil
	raw, ok := s.readFile(name, store.MaxTextBytes)
	if !ok {
		return nil
	}
	parsed, err := parseDocument(name, raw)
	if err != nil {
		s.malformed(name, err)
	}
	s.documents[name] = parsed
	return parsed
}

// withoutSettings leaves out the tool's own configuration.
func (s *source) withoutSettings(names []string) []string {
	return slices.DeleteFunc(names, func(name string) bool {
		settings := slices.Contains([]string{"config.yaml", "config.yml", "config.json"}, path.Base(name)) &&
			(path.Dir(name) == "." || strings.HasPrefix(name, "workstreams/"))
		if settings {
			s.leaveOut(name, 0, s.tool.name+"'s own settings")
		}
		return settings
	})
}

// nonEmptyDocument reads a file that is one task or decision, or reports it and returns nil.
func (s *source) nonEmptyDocument(name string) *document {
	text := s.document(name)
	if text != nil && strings.TrimSpace(text.head+text.body) == "" {
		s.leaveOut(name, 0, "empty")
		return nil
	}
	return text
}

// withFields hands a document's front matter, which may be absent, to read, and
// reports the values that could not be read. If it is malformed, read is not called.
func (s *source) withFields(text *document, read func(frontmatter.Fields)) {
	values := &problem.Source{}
	// Without a head, the body may begin with front matter that never ends.
	fields := frontmatter.Split(values, quoteMentions([]byte(cmp.Or(text.head, text.body)))).Fields
	if err := values.Problems.Err(); err != nil {
		s.malformed(text.path, err)
		return
	}
	read(fields)
	for _, problem := range values.Problems {
		s.note(text.path, problem.Line, problem.Message+"; the field is kept as text only")
	}
}

// readCopies reads the files, all below folder, that are to be copied. Owner is the
// id of the work that they belong to, if any.
func (s *source) readCopies(owner, folder string, names []string) []*file {
	var files []*file
	for _, name := range names {
		copied := &file{name: strings.TrimPrefix(name, folder+"/")}
		copied.id, copied.path = path.Join(owner, copied.name), name
		if layout.IsMarkdown(name) {
			if copied.text = s.document(name); copied.text == nil {
				continue
			}
			copied.digest = digest(copied.text.head, copied.text.body)
		} else {
			if info, err := s.root.Stat(name); err == nil && info.Size() > store.MaxTextBytes {
				s.leaveOut(name, 0, fmt.Sprintf("larger than the limit of %d MiB", store.MaxTextBytes>>20))
				continue
			}
			content, ok := s.readFile(name, store.MaxTextBytes)
			if !ok {
				continue
			}
			copied.content, copied.digest = append([]byte{}, content...), digest(string(content))
		}
		files = append(files, copied)
	}
	return files
}

// digestMark begins a digest of words. Earlier versions took one of bytes, which no longer compares.
const digestMark = "w"

// digest tells whether an item has changed in the source. Of text it takes only the
// letters and digits, apart from the numbers of a list, since a formatter may change the rest.
func digest(parts ...string) string {
	text := strings.Join(parts, "\n")
	if strings.Contains(text, "\x00") || !utf8.ValidString(text) {
		return digestMark + store.Digest([]byte(text))
	}
	var kept []byte
	for word := range strings.FieldsSeq(text) {
		if rest := strings.TrimLeft(word, "0123456789"); rest == "." || rest == ")" {
			continue
		}
		for _, r := range word {
			if unicode.IsLetter(r) || unicode.IsDigit(r) {
				kept = utf8.AppendRune(kept, unicode.ToLower(r))
			}
		}
	}
	return digestMark + store.Digest(kept)
}
