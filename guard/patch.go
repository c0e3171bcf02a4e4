package guard

import (
	"strconv"
	"strings"
)

// patch follows a patch in the apply_patch format. A line of a file's content
// begins with a space, + or -, so it is never taken for a header.
func (s *shell) patch(text string) {
	inUpdate := false
	for line := range strings.Lines(text) {
		if !inUpdate {
			line = strings.TrimSpace(line) // hosts forgive an indented header where no context line can be
		}
		header, file, _ := strings.Cut(line, ":")
		switch header {
		case "*** Add File", "*** Delete File", "*** Update File", "*** Move to":
			s.write(literal(strings.TrimSpace(file)))
			inUpdate = header == "*** Update File" || header == "*** Move to"
		}
	}
}

// diff follows a unified diff that is given to patch or git apply.
func (s *shell) diff(o options, text string) {
	if o.has("--dry-run") {
		return
	}
	strip, _ := strconv.Atoi(o.flags["-p"].text) // without a number, names stay whole
	patcher := s.within(o.values("-d"))
	var previous string
	for line := range strings.Lines(text) {
		if strings.HasPrefix(previous, "--- ") && strings.HasPrefix(line, "+++ ") {
			name := diffName(line)
			if name == "/dev/null" {
				name = diffName(previous)
			}
			parts := strings.SplitN(name, "/", max(strip, 0)+1)
			patcher.write(literal(parts[len(parts)-1]))
		}
		previous = line
	}
}

// diffName returns the name in a "---" or "+++" line, without any timestamp.
func diffName(line string) string {
	name, _, _ := strings.Cut(line[len("+++ "):], "\t")
	return strings.TrimSpace(name)
}
