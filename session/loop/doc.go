// Package loop works through the committed plan with nobody watching.
//
// It is the ring around an agent: [session.Start], an attempt, [session.Close]. The
// judge stays outside the agent, because nothing of an attempt outlives it but files:
//
//  1. When the agent has ended, its files are read into a commit, less what
//     package keep rules out. The worktree is deleted, with all that git knew of it.
//  2. A new worktree is made at the session's base. The session is started there,
//     the commit's changes are laid over it, and the session is closed.
//  3. What was judged is what is committed, and merged into the run's branch.
//
// So no baseline, index, branch or ignored file that an agent could reach has a say.
// Every step is saved in a journal before the next undoes anything, and a run that
// was killed is put in order by the next one.
//
// The package is not a sandbox. It never changes the user's checkout, and pushes nothing.
package loop
