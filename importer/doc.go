// Package importer brings another tool's plans into the record.
//
// One small reader a tool (speckit.go, beads.go and so on) turns a source
// (open.go, source.go) into the shared model of model.go. The one writer then matches
// the model against what earlier runs imported (ledger.go), names what is new
// (place.go), lays out cards and decisions (card.go), relates them (relate.go),
// rewrites their links (links.go) and writes it all under the lock (write.go).
//
// It never writes to the source, never changes a file that is in the record, and
// copies nothing that git ignores unless the user names it. A check is a command only
// where the source has a field for one. It does not keep two tools in step, and it
// does not print.
package importer
