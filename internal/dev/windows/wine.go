package windows

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

const linker = "x86_64-w64-mingw32-ld"

// A wine is one Windows installation, with all its files and its home in a folder.
type wine struct {
	dir string
	env []string
}

func newWine(dir, gitDir string) (wine, error) {
	for _, program := range []string{"wine", "wineserver", linker} {
		if _, err := exec.LookPath(program); err != nil {
			return wine{}, fmt.Errorf("%w; on Debian, install wine, wine64 and binutils-mingw-w64-x86-64", err)
		}
	}
	w := wine{dir, []string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + dir, "TMPDIR=" + dir, "LANG=C.UTF-8",
		"WINEPREFIX=" + filepath.Join(dir, "prefix"), "WINEDEBUG=-all",
		"WINEDLLOVERRIDES=mscoree,mshtml,winemenubuilder.exe=d", // else it downloads Mono and Gecko, and makes menus
	}}
	if gitDir == "" {
		return w, nil
	}
	gitDir, err := filepath.Abs(gitDir)
	if err == nil {
		_, err = os.Stat(filepath.Join(gitDir, "git.exe"))
	}
	w.env = append(w.env, "WINEPATH="+windowsPath(gitDir))
	return w, err
}

// windowsPath returns what programs in Wine call an absolute path of this machine.
func windowsPath(name string) string { return "Z:" + strings.ReplaceAll(name, "/", `\`) }

func (w wine) command(ctx context.Context, program string, args ...string) *exec.Cmd {
	command := exec.CommandContext(ctx, program, args...)
	command.Env, command.WaitDelay = w.env, time.Second
	return command
}

// randomLibrary defines a library that Go needs and Wine 8 lacks. Its one function is another's under a new name.
const randomLibrary = `LIBRARY bcryptprimitives.dll
EXPORTS
ProcessPrng = advapi32.SystemFunction036
`

// boot installs Windows.
func (w wine) boot(ctx context.Context) error {
	if err := runQuietly(w.command(ctx, "wine", "wineboot", "--init")); err != nil {
		return err
	}
	definition := filepath.Join(w.dir, "random.def")
	if err := os.WriteFile(definition, []byte(randomLibrary), 0o600); err != nil {
		return err
	}
	library := filepath.Join(w.dir, "prefix/drive_c/windows/system32/bcryptprimitives.dll")
	return runQuietly(w.command(ctx, linker, "--shared", "--entry=0", "-o", library, definition))
}

// stop ends every program of this installation, and no other's.
func (w wine) stop(ctx context.Context) error {
	_ = w.command(ctx, "wineserver", "--kill").Run() // it fails if all have ended already
	return runQuietly(w.command(ctx, "wineserver", "--wait"))
}
