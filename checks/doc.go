// Package checks verifies a tree against a roster of classes, and returns a
// receipt that says exactly what was and was not shown.
//
// A class is one value in one file: its prose, the function that judges, and a
// self-test that plants defects for that function to name. Finding a defect and
// failing to judge travel separately: a finding is exit 1, while an error, a
// panic or a timeout is exit 2 and leaves the rest of the roster running.
//
// The classes themselves, and their roster, are in the package classes.
// They judge the facts of a loaded tree, and do not parse, print, or write
// to the tree that they judge.
package checks
