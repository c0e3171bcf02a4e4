package record

// A Skill is the SKILL.md of one capability. What hosts accept is dock-shape's business.
type Skill struct {
	Source
	Folder  string // the name under dock/
	Header  Fields
	Name    string
	Summary string // the description, which hosts always load
	Body    string
	Content []byte // the whole file, decoded
}

// ParseSkill reads the decoded text of a SKILL.md.
func ParseSkill(name, folder string, text []byte) *Skill {
	skill := &Skill{Source: Source{Path: name}, Folder: folder}
	skill.parse(splitAuthored(&skill.Source, text), text)
	return skill
}

func (s *Skill) parse(document Document, text []byte) {
	s.Content, s.Header = append([]byte{}, text...), document.Fields
	if document.requireHeader("start the file with `name` and `description` between two `---` lines") {
		document.require("name", "description")
		s.Name, s.Summary, s.Body = document.Text("name"), document.Text("description"), string(document.Body)
	}
}
