package layout

import "path"

// FiredMark names the mark that says when a host's hook last ran.
func FiredMark(host string) string { return path.Join("hooks/fired", host) }
