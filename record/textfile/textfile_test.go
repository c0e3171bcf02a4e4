package textfile_test

import (
	"strings"
	"testing"

	"github.com/coldstart/coldstart/record/recordtest"
	"github.com/coldstart/coldstart/record/textfile"
)

func TestDecode_ReadsTextHoweverItIsSaved(t *testing.T) {
	for _, raw := range []string{"a\nb\n", "a\r\nb\r\n", "a\rb\r", "\uFEFFa\r\nb\n"} {
		text, err := textfile.Decode("a.md", []byte(raw))
		recordtest.Must(t, err)
		recordtest.Equal(t, string(text), "a\nb\n")
	}
	_, err := textfile.Decode("a.md", []byte("a\ncaf\xe9"))
	recordtest.WantProblem(t, err, 2, "not UTF-8")
}

func TestConflictLine_NeedsBothMarkers(t *testing.T) {
	recordtest.Equal(t, textfile.ConflictLine([]byte("a\n<<<<<<< ours\nb\n=======\n>>>>>>> theirs\n")), 2)
	recordtest.Equal(t, textfile.ConflictLine([]byte("<<<<<<< opens a conflict\n")), 0)
}

func TestEditor_KeepsLineEndsAndTheByteOrderMark(t *testing.T) {
	editor := textfile.NewEditor([]byte("\uFEFFa\r\nb\r\nc"))
	editor.Set(1, "A")
	editor.Remove(2)
	editor.InsertAfter(2, "d")
	recordtest.Equal(t, string(editor.Bytes()), "\uFEFFA\r\nc\r\nd\r\n")
}

func TestEncodeJSON_JoinsAListThatFits(t *testing.T) {
	wide := strings.Repeat("語", 35)
	file, err := textfile.EncodeJSON(map[string][]string{"a": {"<b>", "[", "]"}, "b": {}, "c": {wide}})
	recordtest.Must(t, err)
	want := "{\n  \"a\": [\"<b>\", \"[\", \"]\"],\n  \"b\": [],\n  \"c\": [\n    \"" + wide + "\"\n  ]\n}\n"
	recordtest.Equal(t, string(file), want)
}
