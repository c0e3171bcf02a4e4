package classes

import "github.com/coldstart/coldstart/checks"

// harnessConfig makes the smallest record a harness root.
const harnessConfig = "format: 1\nshape: harness\n"

// The smallest record's one card, as the self-tests name it.
const (
	testCard    = checks.ActiveCard
	testSession = checks.ActiveText
)
