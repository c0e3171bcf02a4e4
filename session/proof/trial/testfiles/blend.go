package testfiles

import (
	"bytes"
	"path"
	"slices"

	"github.com/tailscale/hujson"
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

// splitMixedFile classifies the change to a file that holds both code and tests.
func (s *Classified) splitMixedFile(name string, blend blender) {
	was, is := s.start.read(name), s.now.read(name)
	oldCode, oldTests := blend(was, is), blend(is, was)
	switch isRust := language(name) == "rs"; {
	case bytes.Equal(oldTests, blend(is, is)):
		s.Code = append(s.Code, Undo{Path: name})
	case isRust && was == nil: // tests alone would be no module
		s.Code, s.Tests = append(s.Code, Undo{Path: name}), append(s.Tests, Undo{name, oldTests})
	case isRust && is == nil:
		if s.Code = append(s.Code, Undo{name, oldCode}); !s.testsMoved(was) {
			s.Lost = append(s.Lost, name)
		}
	case bytes.Equal(bytes.TrimSpace(oldCode), bytes.TrimSpace(is)):
		s.Tests = append(s.Tests, Undo{Path: name})
	default:
		s.Code, s.Tests = append(s.Code, Undo{name, oldCode}), append(s.Tests, Undo{name, oldTests})
	}
}

// splice puts the test parts of one version in the places of another's, and any that
// are left over at the end. So a file keeps its layout, which a formatter may be checking.
func splice[Part any](code, tests []Part, isTest func(Part) bool) (blended []Part) {
	tests = slices.DeleteFunc(slices.Clone(tests), func(part Part) bool { return !isTest(part) })
	for _, part := range code {
		if !isTest(part) {
			blended = append(blended, part)
		} else if len(tests) > 0 {
			blended, tests = append(blended, tests[0]), tests[1:]
		}
	}
	return append(blended, tests...)
}

// runnerKey matches the keys of package.json that say how checks run.
var runnerKey = oneOf(`scripts config jest mocha ava tap vitest nyc c8 eslintConfig eslintIgnore standard xo`)

func blendPackageJSON(code, tests []byte) []byte {
	parse := func(content []byte) (hujson.Value, *hujson.Object) {
		if content == nil {
			content = []byte("{}")
		}
		value, err := hujson.Parse(withoutBOM(content))
		if object, ok := value.Value.(*hujson.Object); ok && err == nil {
			return value, object
		}
		return value, nil
	}
	file, blended := parse(code)
	_, settings := parse(tests)
	if blended == nil || settings == nil {
		return code // fixing a broken file is work
	}
	blended.Members = splice(blended.Members, settings.Members, func(member hujson.ObjectMember) bool {
		key, _ := member.Name.Value.(hujson.Literal)
		return runnerKey().MatchString(key.String())
	})
	if last := len(blended.Members) - 1; last >= 0 {
		blended.Members[last].Value.AfterExtra = nil // or it would get a comma
	}
	return file.Pack()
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
	type table struct {
		name  string
		lines []byte
	}
	split := func(content []byte) []table {
		tables := []table{{}}
		for line := range bytes.Lines(withoutBOM(content)) {
			if header := tableHeader().FindSubmatch(line); header != nil {
				tables = append(tables, table{name: string(header[1])})
			}
			last := &tables[len(tables)-1]
			if last.lines = append(last.lines, line...); !bytes.HasSuffix(line, []byte("\n")) {
				last.lines = append(last.lines, '\n')
			}
		}
		return tables
	}
	return func(code, tests []byte) []byte {
		blended := []byte{}
		for _, t := range splice(split(code), split(tests), func(t table) bool { return isForTests(t.name) }) {
			blended = append(blended, t.lines...)
		}
		return blended
	}
}
