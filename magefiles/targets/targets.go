// Package targets is Coldstart's verbs as Mage targets. One line in a Magefile adds them:
//
//	// mage:import
//	_ "github.com/coldstart/coldstart/magefiles/targets"
//
// Each runs the same code as the binary, and keeps its exit codes. VerifyStrict,
// Regenerate and Inventory take no flags, so that mg.Deps accepts them.
package targets

import "context"

// Init makes a record in this project, and wires its agent hosts.
func Init(ctx context.Context, hosts *string, upgrade, dryRun *bool, root, format *string) error {
	return call("init").text("hosts", hosts).toggle("upgrade", upgrade).toggle("dry-run", dryRun).
		common(root, format).run(ctx)
}

// Start takes up the planned work, and says what it is.
func Start(ctx context.Context, section *string, ready *bool, from, root, format *string) error {
	return call("start").toggle("ready", ready).text("from", from).
		common(root, format).argument("section", section).run(ctx)
}

// Look says where work stands, and changes nothing.
func Look(ctx context.Context, root, format *string) error {
	return call("look").common(root, format).run(ctx)
}

// Inventory shows the handoff, the always-loaded text, the dock, the rules and the record.
func Inventory(ctx context.Context) error {
	return call("inventory").run(ctx)
}

// Show tells what happened: each session's verdict, checks, changes and exceptions.
func Show(ctx context.Context, section, since, root, format *string) error {
	return call("show").text("since", since).common(root, format).argument("section", section).run(ctx)
}

// Plan begins planning, with a new card if given a title.
func Plan(ctx context.Context, title, goal, oneJob, read, step, change, check, manual, needs *string,
	noProof, changesTests *string, later *bool, about, root, format *string,
) error {
	return call("plan").text("goal", goal).text("one-job", oneJob).text("read", read).text("step", step).
		text("change", change).text("check", check).text("manual", manual).text("needs", needs).
		text("no-proof", noProof).text("changes-tests", changesTests).toggle("later", later).text("about", about).
		common(root, format).argument("title", title).run(ctx)
}

// Note files what was learned, for later sessions.
func Note(ctx context.Context, text, path, root, format *string) error {
	return call("note").text("path", path).common(root, format).argument("text", text).run(ctx)
}

// Pause saves progress without marking the session done.
func Pause(ctx context.Context, section, next, blocker, read *string, unblock *bool, root, format *string) error {
	return call("pause").text("next", next).text("blocker", blocker).text("read", read).toggle("unblock", unblock).
		common(root, format).argument("section", section).run(ctx)
}

// Close ends the session, on evidence.
func Close(ctx context.Context, section, next *string, confirm *bool,
	outside, amend, noProof, changesTests, drop *string, dryRun *bool, root, format *string,
) error {
	return call("close").text("next", next).toggle("confirm", confirm).text("outside", outside).text("amend", amend).
		text("no-proof", noProof).text("changes-tests", changesTests).text("drop", drop).toggle("dry-run", dryRun).
		common(root, format).argument("section", section).run(ctx)
}

// Run has an agent work through the plan, and judges it.
//
//nolint:gocritic // for is a keyword, and Mage takes a flag in any letter case
func Run(ctx context.Context, section, agent, agentArg, agentCommand, jobs, attempts, For, maxCost *string,
	attemptTime, silence, rateWait *string, dryRun *bool, root, format *string,
) error {
	return call("run").text("agent", agent).text("agent-arg", agentArg).text("agent-command", agentCommand).
		text("jobs", jobs).text("attempts", attempts).text("for", For).text("max-cost", maxCost).
		text("attempt-time", attemptTime).text("silence", silence).text("rate-wait", rateWait).
		toggle("dry-run", dryRun).common(root, format).argument("section", section).run(ctx)
}

// Verify checks the record, and prints a receipt.
func Verify(ctx context.Context, only *string, strict *bool, root, format *string) error {
	return call("verify").text("only", only).toggle("strict", strict).common(root, format).run(ctx)
}

// VerifyStrict is Verify with warnings as errors, and with proof that each check can fail.
func VerifyStrict(ctx context.Context) error {
	return call("verifystrict").run(ctx)
}

// Audit runs the checks of finished work again; with since, it proves the work of a branch.
func Audit(ctx context.Context, since *string, strict *bool, root, format *string) error {
	return call("audit").text("since", since).toggle("strict", strict).common(root, format).run(ctx)
}

// Regenerate brings the generated files up to date.
func Regenerate(ctx context.Context) error {
	return call("regenerate").run(ctx)
}
