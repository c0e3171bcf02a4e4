package hosts

import (
	"cmp"
	"path"
	"strings"
)

// adaptToWindows mends what a payload leaves unsaid on Windows.
func (h Host) adaptToWindows(call *Call) {
	call.Dir = WindowsPath("", call.Dir)
	for i, action := range call.Actions {
		// Claude and Copilot have a tool for each shell. The others' one tool runs PowerShell, whatever its name.
		if action.Kind == Shell && h.Name != Claude && h.Name != Copilot {
			call.Actions[i].Kind = PowerShell
		}
	}
}

// WindowsPath returns the absolute Windows path that a name means in dir, or "" if that is unknown, as it is for a
// relative name when dir is empty. The name may have either slash, and its drive may be spelled as Git Bash
// (/c/src), Cygwin, WSL or a file URL (/C:/src) does. It gives the same answer on every system.
func WindowsPath(dir, name string) string {
	volume, rest := cutVolume(name)
	dirVolume, dirRest := cutVolume(dir)
	if !strings.HasPrefix(rest, "/") {
		if volume != "" && volume != dirVolume {
			return "" // C:file, in that drive's own working folder
		}
		rest = dirRest + "/" + rest
	} else if volume == "" && strings.HasPrefix(name, "/") {
		return "" // such as /dev/null or /tmp, which Git Bash keeps outside any project
	}
	if volume = cmp.Or(volume, dirVolume); volume == "" {
		return ""
	}
	return strings.ReplaceAll(volume+path.Clean(rest), "/", `\`)
}

// cutVolume splits a path, which it gives forward slashes, after its drive (C:) or share (//server/share).
func cutVolume(name string) (volume, rest string) {
	mayBeMounted := strings.HasPrefix(name, "/")
	name = strings.ReplaceAll(name, `\`, "/")
	name = strings.TrimPrefix(strings.Replace(name, "//?/UNC/", "//", 1), "//?/")
	if share, ok := strings.CutPrefix(name, "//"); ok {
		server, rest, _ := strings.Cut(share, "/")
		share, rest, _ = strings.Cut(rest, "/")
		return "//" + server + "/" + share, "/" + rest
	}
	if len(name) >= 2 && name[1] == ':' && isDrive(name[:1]) {
		return strings.ToUpper(name[:2]), name[2:]
	}
	for _, mount := range []string{"/cygdrive/", "/mnt/", "/"} {
		below, mounted := strings.CutPrefix(name, mount)
		drive, rest, _ := strings.Cut(below, "/")
		if drive = strings.TrimSuffix(drive, ":"); mayBeMounted && mounted && isDrive(drive) {
			return strings.ToUpper(drive) + ":", "/" + rest
		}
	}
	return "", name
}

func isDrive(letter string) bool {
	return len(letter) == 1 && ('a' <= letter[0] && letter[0] <= 'z' || 'A' <= letter[0] && letter[0] <= 'Z')
}
