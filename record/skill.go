package record

import (
	"github.com/coldstart/coldstart/record/frontmatter"
	"github.com/coldstart/coldstart/record/problem"
)

// A Skill is the SKILL.md of one capability. What hosts accept is dock-shape's business.
type Skill struct {
	problem.Source
	Folder  string // the name under dock/
	Header  frontmatter.Fields
	Name    string
	Summary string // the description, which hosts always load
	Body    string
	Content []byte // the whole file, decoded
}

// ParseSkill reads the decoded text of a SKILL.md.
func ParseSkill(name, folder string, text []byte) *Skill {
	skill := &Skill{Source: problem.Source{Path: name}, Folder: folder}
	skill.parse(frontmatter.SplitAuthored(&skill.Source, text), text)
	return skill
}

func (s *Skill) parse(document frontmatter.Document, text []byte) {
	s.Content, s.Header = append([]byte{}, text...), document.Fields
	if document.RequireHeader("start the file with `name` and `description` between two `---` lines") {
		document.Require("name", "description")
		s.Name, s.Summary, s.Body = document.Text("name"), document.Text("description"), string(document.Body)
	}
}
