package hosts_test

import (
	"testing"

	"github.com/coldstart/coldstart/hosts"
)

func TestWindowsPath_ReadsEverySpelling(t *testing.T) {
	for _, c := range []struct{ dir, name, want string }{
		{`C:\p`, `src\a.go`, `C:\p\src\a.go`},
		{`C:\p\src`, `../.env`, `C:\p\.env`},
		{`C:\p`, `.`, `C:\p`},
		{`C:\p`, `d:/q/./a`, `D:\q\a`},
		{`C:\p`, `/c/p/.env`, `C:\p\.env`},
		{`C:\p`, `/d`, `D:\`},
		{`C:\p`, `/cygdrive/c/p`, `C:\p`},
		{`C:\p`, `/mnt/c/p`, `C:\p`},
		{``, `/c:/p`, `C:\p`},
		{``, `\\?\C:\p\a`, `C:\p\a`},
		{`C:\p`, `\q\a`, `C:\q\a`},
		{`C:\p`, `c:a`, `C:\p\a`},
		{`/c/p`, `..\..\..\a`, `C:\a`},
		{`\\server\share\p`, `..\..\a`, `\\server\share\a`},
		{``, `\\?\UNC\server\share\a`, `\\server\share\a`},
		{`C:\p`, `d:a`, ``},
		{`C:\p`, `/dev/null`, ``},
		{`C:\p`, `/tmp/a`, ``},
		{``, `a`, ``},
		{``, ``, ``},
	} {
		if got := hosts.WindowsPath(c.dir, c.name); got != c.want {
			t.Errorf("WindowsPath(%q, %q) = %q, want %q", c.dir, c.name, got, c.want)
		}
	}
}
