// Package importer brings another tool's plans into the record.
//
// One small reader per tool (speckit.go, openspec.go, backlog.go, beads.go and
// adr.go) turns a source folder into the shared model of model.go. The one writer
// then matches the model against what earlier runs imported (ledger.go), names
// what is new (names.go), lays out cards and decisions (card.go, decision.go),
// rewrites their links (links.go) and commits it all under the lock (write.go).
//
// It never writes to the source, never changes a file that is in the record, and
// never makes a command check out of what it reads. It does not keep two tools in
// step, and it does not print.
package importer
