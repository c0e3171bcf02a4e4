// Package record is the model of the files under .coldstart/: the config, the
// registry, the pointer, close records, decisions, notes, rules and the dock.
// Plan cards have a package of their own.
//
// There are two ways in. The Read functions take one file at a time, for verbs
// that must not slow down as the record grows. [Load] parses every file once, in
// parallel, into a [Tree]. Both use the same parsers.
//
// Malformed content is never an empty value: it is a problem that names the
// file, the line and a remedy. Any other error means that Coldstart could not do
// its work. The package does not say what the close records add up to.
package record
