package audit

import "github.com/coldstart/coldstart/checks"

// A class is one kind of finding. It indexes a report's Classes.
type class int

// The classes. An audit of the whole project has only the first two.
const (
	recordsClass class = iota
	checksClass
	exceptionsClass
	termsClass
	proofClass
	coverageClass
)

func describeClasses(ofBranch bool) []checks.Result {
	all := []checks.Result{
		recordsClass: {
			Name: "audit-records", Summary: "Finished sessions have their records, and none was edited or removed",
			Doc: "A session that says `Status: done` needs a close record that fits its card. Records are only ever " +
				"added. One may move with its section, or be reformatted; any other change is an error.",
		},
		checksClass: {
			Name: "audit-checks", Summary: "The checks of done sessions pass",
			Doc: "Each distinct command runs once on the checkout. If a later session has outdated a check, " +
				"`Retired: why` in the earlier session's block excuses it. Imported work is not run.",
		},
		exceptionsClass: {
			Name: "audit-exceptions", Summary: "Each waiver, and each departure from the plan, is listed",
			Doc: "These are for a reviewer to judge: waivers, drops, imported work, retired checks, and a config " +
				"that asks less than the base's. They are warnings, and errors under `--strict`.",
		},
		termsClass: {
			Name: "audit-terms", Summary: "Sessions were closed on the terms that the base holds",
			Doc: "A goal, step, check or later session that was removed or reworded needs the waiver `--amend`. " +
				"So does a new line `No proof` or `Changes tests`. A file outside Changes needs `--outside`.",
		},
		proofClass: {
			Name: "audit-proof", Summary: "The work is in the tree, and the checks depend on it",
			Doc: "In a copy, one check must fail without the session's work, and all must pass with the earlier " +
				"tests. If a record says `proved` and the copy cannot tell, the audit gives no verdict.",
		},
		coverageClass: {
			Name: "audit-coverage", Summary: "Each changed file is committed, and belongs to a done session",
			Doc: "No check covers a file that is outside every session that became done on the branch. " +
				"Such files are warnings, and errors under `--strict`.",
		},
	}
	if ofBranch {
		return all
	}
	return all[:exceptionsClass]
}
