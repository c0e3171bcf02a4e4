package hosts

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strings"
)

// Wiring that a formatter has been over, or that was written for a format 1 record, still works.
// It is no fault, though regenerating replaces it.

// SameWords reports whether two versions of a Markdown file differ only in spacing, and in how we title our block.
func SameWords(a, b []byte) bool { return slices.Equal(wordsBesideTitle(a), wordsBesideTitle(b)) }

func wordsBesideTitle(text []byte) []string {
	before, block, _ := strings.Cut(string(text), blockBegin)
	block = strings.TrimLeft(block, "# \r\n")
	if title, rest, _ := strings.Cut(block, "\n"); strings.TrimSpace(title) == defaultTitle {
		block = rest
	}
	return strings.Fields(before + block)
}

// HasFormat1Block reports whether an instruction file was last wired for a format 1 record.
// No blank line followed the marker then.
func HasFormat1Block(present []byte) bool {
	block := BlockIn(present)
	return block != "" && !strings.HasPrefix(block, blockBegin+"\n\n")
}

// format1Plugin is the SHA-256 of that plugin's code, from its export on.
const format1Plugin = "49babf2b4761c7d12945232792fc1185c214e9930c94346316c540bc1ae10d47"

// cutFormat1Plugin reports whether a file has that plugin's code, and returns what comes before it.
func cutFormat1Plugin(present []byte) (head []byte, ok bool) {
	head, code, _ := bytes.Cut(withLineEnd(present, "\n"), []byte("\nexport const Coldstart"))
	sum := sha256.Sum256(code)
	return head, hex.EncodeToString(sum[:]) == format1Plugin
}

// HasFormat1Hooks reports whether the host's HookFile runs the command as it did for a format 1 record,
// which had no forms for Windows.
func (h Host) HasFormat1Hooks(present []byte, command string) bool {
	if h.Name == OpenCode {
		head, ok := cutFormat1Plugin(present)
		return ok && bytes.Contains(head, slices.Concat([]byte("command = "), marshal(command)))
	}
	doc, err := parseDocument(present)
	return err == nil && h.Name != Cursor && h.hasHandlers(h.installed(doc), func(event Event, in installed) bool {
		return in.command == h.format1Command(event, command, noteToKeep(in.keep))
	})
}

// format1Command is hookCommand as it was for a format 1 record.
func (h Host) format1Command(event Event, command, note string) string {
	return h.call(event, command) + h.fallback(event) + h.comments(event, command, note)
}
