package testfiles

import (
	"bytes"
	"encoding/json"
	"maps"
	"path"
	"strings"
)

// A blender joins the code of one version of a file with the tests, or the
// runner's settings, of another. Either may be nil.
type blender func(code, tests []byte) []byte

func blenderFor(name string) blender {
	switch base := path.Base(name); {
	case base == "package.json":
		return blendPackageJSON
	case base == "pyproject.toml":
		return blendTables(func(table string) bool { return !packagingTable().MatchString(table) })
	case base == "setup.cfg":
		return blendTables(func(table string) bool { return !setupTable().MatchString(table) })
	case base == "Cargo.toml":
		return blendTables(cargoTestTable().MatchString)
	case language(name) == "rs":
		return blendRust
	}
	return nil
}

// divide sorts the change to a file that holds both code and tests.
func (s *Sorted) divide(name string, blend blender) {
	was, is := s.start.read(name), s.now.read(name)
	oldCode, oldTests, present := blend(was, is), blend(is, was), blend(is, is)
	codeChanged := !bytes.Equal(oldCode, present) || (was == nil) != (is == nil) && language(name) == "rs"
	switch {
	case bytes.Equal(oldTests, present):
		s.Code = append(s.Code, Undo{Path: name})
	case !codeChanged:
		s.Tests = append(s.Tests, Undo{Path: name})
	case language(name) == "rs" && was == nil: // tests alone would be no module
		s.Code, s.Tests = append(s.Code, Undo{Path: name}), append(s.Tests, Undo{name, oldTests})
	case language(name) == "rs" && is == nil:
		if s.Code = append(s.Code, Undo{name, oldCode}); !s.testsMoved(was) {
			s.Lost = append(s.Lost, name)
		}
	default:
		s.Code, s.Tests = append(s.Code, Undo{name, oldCode}), append(s.Tests, Undo{name, oldTests})
	}
}

// runnerKey matches the keys of package.json that say how checks run.
var runnerKey = oneOf(`scripts config jest mocha ava tap vitest nyc c8 eslintConfig eslintIgnore standard xo`)

func blendPackageJSON(code, tests []byte) []byte {
	blended, settings := map[string]json.RawMessage{}, map[string]json.RawMessage{}
	if code != nil && json.Unmarshal(withoutBOM(code), &blended) != nil || blended == nil {
		return code // mending a broken file is work
	}
	if tests != nil && json.Unmarshal(withoutBOM(tests), &settings) != nil {
		return blendPackageJSON(code, code)
	}
	maps.DeleteFunc(blended, func(key string, _ json.RawMessage) bool { return runnerKey().MatchString(key) })
	maps.DeleteFunc(settings, func(key string, _ json.RawMessage) bool { return !runnerKey().MatchString(key) })
	maps.Copy(blended, settings)
	content, _ := json.MarshalIndent(blended, "", "  ") // it was JSON a moment ago
	return append(content, '\n')
}

var (
	tableHeader = pattern(`^\s*\[\[?\s*([\w.:"' *-]+?)\s*\]\]?\s*([#;].*)?\s*$`)

	packagingTable = oneOf(`(project|build-system|dependency-groups)(\..*)?
		tool\.(setuptools\w*|poetry|flit|pdm|uv|maturin|scikit-build|hatch\.(build|version|metadata))(\..*)?`)
	setupTable     = oneOf(`metadata options(\..*)? bdist.* egg_info`)
	cargoTestTable = oneOf(`test profile\.test.* (workspace\.)?lints.*`)
)

// blendTables blends TOML and INI files, a table at a time. What stands above the
// first table belongs to the one named "".
func blendTables(isForTests func(table string) bool) blender {
	split := func(content []byte, wanted bool) (head, tables string) {
		var parts [2]strings.Builder
		table, part := "", 0
		for line := range strings.Lines(string(withoutBOM(content))) {
			if header := tableHeader().FindStringSubmatch(line); header != nil {
				table, part = header[1], 1
			}
			if text := strings.TrimSpace(line); isForTests(table) == wanted && text != "" && text[0] != '#' {
				parts[part].WriteString(strings.TrimRight(line, "\r\n") + "\n")
			}
		}
		return parts[0].String(), parts[1].String()
	}
	return func(code, tests []byte) []byte {
		codeHead, codeTables := split(code, false)
		testHead, testTables := split(tests, true)
		return []byte(codeHead + testHead + codeTables + testTables + "\n")
	}
}
