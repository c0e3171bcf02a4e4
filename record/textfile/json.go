package textfile

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"

	"github.com/rivo/uniseg"
)

// EncodeJSON returns a value as a JSON file that Prettier leaves alone: indented,
// with each list of plain values on one line if it fits there.
func EncodeJSON[T any](value T) ([]byte, error) {
	var indented bytes.Buffer
	encoder := json.NewEncoder(&indented)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(value); err != nil {
		return nil, err
	}
	var file []byte
	for lines := slices.Collect(strings.Lines(indented.String())); len(lines) > 0; {
		line, used := joinList(lines)
		file, lines = append(file, line...), lines[used:]
	}
	return file, nil
}

// joinList returns the first line or, if that opens a short list of plain
// values, the whole list as one line. It also says how many lines that used.
func joinList(lines []string) (line string, used int) {
	const lineWidth = 80
	if !strings.HasSuffix(lines[0], "[\n") {
		return lines[0], 1
	}
	var items []string
	for _, line := range lines[1:] {
		item := strings.TrimSpace(line)
		if strings.HasSuffix(item, "{") || strings.HasSuffix(item, "[") {
			break
		}
		if item[0] == ']' {
			joined := strings.TrimSuffix(lines[0], "\n") + strings.Join(items, " ") + item
			if uniseg.StringWidth(joined) > lineWidth {
				break
			}
			return joined + "\n", len(items) + 2
		}
		items = append(items, item)
	}
	return lines[0], 1
}
