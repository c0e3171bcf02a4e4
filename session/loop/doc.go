// Package loop works through the committed plan with nobody watching.
//
// For each session it calls [session.Start], an agent, and [session.Close]. The agent
// cannot sway the verdict, because only its files outlive its attempt:
//
//  1. When the agent has ended, its files are read into a commit, less what
//     package keep rules out. The worktree is deleted, with all that git knew of it.
//  2. A new worktree is made at the session's base. The session is started there,
//     the commit's changes are laid over it, and the session is closed.
//  3. What was judged is what is committed, and merged into the run's branch.
//
// So no baseline, index, branch or ignored file that an agent could reach is used.
// Every step is saved in a journal before the next undoes anything, and a run that
// was killed is recovered by the next one.
//
// The package is not a sandbox. It never changes the user's checkout, and pushes nothing.
package loop
