// Package proof decides whether a session is done.
//
// A session's first start saves a [Baseline]: the agreed terms, and the checkout as
// it was. A [Judgment] compares the present with that. It finds the changes that
// are the session's own, has package trial run the checks with and without them,
// and returns the evidence, or every reason to refuse. It writes nothing that is
// committed, and never touches the user's files, index or branches.
package proof
