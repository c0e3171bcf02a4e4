package checks

import (
	"runtime/debug"
	"testing"
)

func TestModuleVersion_IsTrueOrAbsent(t *testing.T) {
	app := debug.Module{Path: "example.com/app", Version: "v9.9.9"}
	for name, test := range map[string]struct {
		info debug.BuildInfo
		want string
	}{
		"go install": {debug.BuildInfo{Main: debug.Module{Path: module, Version: "v1.2.3"}}, "v1.2.3"},
		"a user's Magefile": {
			debug.BuildInfo{Main: app, Deps: []*debug.Module{{Path: module, Version: "v1.2.3"}}}, "v1.2.3",
		},
		"replaced": {
			debug.BuildInfo{
				Main: app, Deps: []*debug.Module{
					{Path: module, Version: "v1.2.3", Replace: &debug.Module{Path: "../x"}},
				},
			}, "",
		},
		"our own Magefile": {debug.BuildInfo{Deps: []*debug.Module{{Path: module, Version: "(devel)"}}}, ""},
	} {
		if got := moduleVersion(&test.info); got != test.want {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
	}
}
