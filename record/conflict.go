package record

import (
	"slices"
	"strings"

	"github.com/pmezard/go-difflib/difflib"

	"github.com/coldstart/coldstart/record/layout"
	"github.com/coldstart/coldstart/record/problem"
	"github.com/coldstart/coldstart/record/textfile"
)

// PointerSides reads the two pointers of a PROGRESS.md that holds an unfinished
// merge. Git has already blended the lines that did not conflict, so a side may
// mix both branches' fields. Each comes with the same text below its header: every
// line that either branch had there.
func PointerSides(raw []byte) (ours, theirs *Pointer, err error) {
	editor := textfile.NewEditor(raw)
	var sides [2][]string
	const both, first, base, second = 0, 1, 2, 3
	in := both
	for _, line := range editor.All() {
		switch {
		case in == both && strings.HasPrefix(line, "<<<<<<<"):
			in = first
		case in == first && strings.HasPrefix(line, "|||||||"):
			in = base
		case (in == first || in == base) && strings.TrimSpace(line) == "=======":
			in = second
		case in == second && strings.HasPrefix(line, ">>>>>>>"):
			in = both
		case in == both:
			sides[0], sides[1] = append(sides[0], line), append(sides[1], line)
		case in == first:
			sides[0] = append(sides[0], line)
		case in == second:
			sides[1] = append(sides[1], line)
		}
	}
	ourHeader, ourBody := cutHeader(sides[0])
	theirHeader, theirBody := cutHeader(sides[1])
	body := strings.Join(unionOfLines(ourBody, theirBody), "")
	ours, err = ParsePointer([]byte(strings.Join(keepTheirAdditions(ourHeader, theirHeader), "") + body))
	if err == nil {
		theirs, err = ParsePointer([]byte(strings.Join(theirHeader, "") + body))
	}
	if err != nil || in != both {
		return nil, nil, problem.Refuse(layout.PointerFile, textfile.ConflictLine(textfile.Normalize(raw)), "the merge left a header that does not parse on one side",
			"keep one branch's file with `git checkout --ours "+layout.PointerFile+"`; the other's handoff is in its close records")
	}
	return ours, theirs, nil
}

// cutHeader splits lines after the second `---`. Where both branches added the
// same key, in different places, git keeps it twice; the first stays.
func cutHeader(lines []string) (header, body []string) {
	fences, seen, repeated := 0, make(map[string]bool), false
	for i, line := range lines {
		if strings.TrimSpace(line) == "---" {
			if fences, repeated = fences+1, false; fences == 2 {
				return append(header, line), lines[i+1:]
			}
		} else if key, ok := topLevelKey(line); ok {
			repeated, seen[key] = seen[key], true
		}
		if !repeated {
			header = append(header, line)
		}
	}
	return header, nil
}

func topLevelKey(line string) (key string, ok bool) {
	key, _, ok = strings.Cut(line, ":")
	return strings.ToLower(key), ok && key != "" && !strings.ContainsAny(key[:1], " \t#-")
}

// keepTheirAdditions adds to our header the comments and the keys of the user's
// own that only theirs has.
func keepTheirAdditions(ours, theirs []string) []string {
	if len(ours) < 2 {
		return ours
	}
	have := make(map[string]bool)
	for _, line := range ours {
		have[line] = true
		if key, ok := topLevelKey(line); ok {
			have[key] = true
		}
	}
	merged, wanted := append([]string{}, ours[:len(ours)-1]...), false
	for _, line := range theirs[:max(len(theirs)-1, 0)] {
		if key, ok := topLevelKey(line); ok {
			wanted = !have[key] && !slices.Contains(pointerKeys, key)
		}
		if isComment := strings.HasPrefix(line, "#"); isComment && !have[line] || !isComment && wanted {
			merged = append(merged, line)
		}
	}
	return append(merged, ours[len(ours)-1])
}

// unionOfLines returns the lines that two texts share, once, and where they
// differ, ours and then theirs.
func unionOfLines(ours, theirs []string) []string {
	var lines []string
	for _, op := range difflib.NewMatcher(ours, theirs).GetOpCodes() {
		lines = append(lines, ours[op.I1:op.I2]...)
		if op.Tag != 'e' {
			lines = append(lines, theirs[op.J1:op.J2]...)
		}
	}
	return lines
}
