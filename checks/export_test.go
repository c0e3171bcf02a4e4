package checks

var (
	ClassTimeout = &classTimeout
	Neuter       = neuter
	TryNamed     = tryNamed
)
