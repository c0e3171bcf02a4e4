package checks

import (
	"runtime"
	"runtime/debug"

	"github.com/coldstart/coldstart/hermetic"
)

const module = "github.com/coldstart/coldstart"

// version is set in a release by
//
//	-ldflags "-X github.com/coldstart/coldstart/checks.version=v1.2.3"
var version string

// Revision names the code that is running: its module version if the build
// records a true one, and otherwise "devel+" and an identity of the binary.
func Revision() string {
	if version != "" {
		return version
	}
	if info, ok := debug.ReadBuildInfo(); ok {
		if v := moduleVersion(info); v != "" {
			return v
		}
	}
	if build := hermetic.Build(); build != "" {
		return "devel+" + build
	}
	return "devel"
}

// Environment names the system and the Go release that the code is running on.
func Environment() string { return runtime.GOOS + "/" + runtime.GOARCH + " " + runtime.Version() }

// moduleVersion finds Coldstart in a build: as the main module, or as a
// dependency of a user's Magefile, whose own VCS settings say nothing of ours.
func moduleVersion(info *debug.BuildInfo) string {
	for _, m := range append([]*debug.Module{&info.Main}, info.Deps...) {
		// Under a replace directive, the version names code that was not built.
		if m.Path == module && m.Replace == nil && m.Version != "(devel)" {
			return m.Version
		}
	}
	return ""
}
