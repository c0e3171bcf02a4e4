// Package hardening holds only tests, which run the real binary while things go
// wrong around it: kills, a full disk, missing permissions, hostile links and
// input at the limits. They need Linux.
//
// By default each takes a seeded sample. For the whole of each:
//
//	go test ./internal/hardening -full -v
//
// They do not test what a verb does when all is well, and they time nothing.
package hardening
