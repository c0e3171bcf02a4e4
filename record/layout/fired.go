package layout

import "path"

// FiredMark names the local file whose time says when a host's hook last ran.
func FiredMark(host string) string { return path.Join("hooks/fired", host) }
