// Package record reads and edits the files under .coldstart/: the config, the
// registry, the pointer, plan cards, close records, decisions, rules and the dock.
//
// There are two ways in. A [Root] reads one file at a time, for verbs that must
// not slow down as the record grows. [Load] parses every file once, in parallel,
// into a [Tree] of facts. Both use the same parsers, and neither reads or writes
// outside the root, whatever paths and links the record holds.
//
// Malformed content is never an empty value: it is a [Problem] that names the
// file, the line and a remedy. Any other error means that Coldstart could not do
// its work. Tracked files are written only through a [Writer], which holds the
// lock and replaces each file atomically; edits change their own lines and keep
// the rest, line ends and byte order mark included.
//
// The package does not judge how files relate. The pointer, above all, is a
// saved claim that can be stale: it may name work that is finished or gone.
package record
