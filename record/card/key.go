package card

import (
	"strings"

	"github.com/coldstart/coldstart/record/store"
)

// A Key knows a session by its goal and by its steps, whatever its number. It is
// a short hash of each, so it publishes neither.
type Key string

// Key returns the session's key.
func (s *Session) Key() Key {
	short := func(text string) string {
		if text == "" {
			return ""
		}
		return store.Digest([]byte(text))[:6]
	}
	return Key(short(s.Goal) + "-" + short(strings.Join(s.stepTexts(), "\n")))
}

// Likeness counts the halves, goal and steps, in which two keys agree.
func (k Key) Likeness(other Key) int {
	goal, steps, _ := strings.Cut(string(k), "-")
	otherGoal, otherSteps, _ := strings.Cut(string(other), "-")
	likeness := 0
	if goal != "" && goal == otherGoal {
		likeness++
	}
	if steps != "" && steps == otherSteps {
		likeness++
	}
	return likeness
}

// Find returns the session that once had a key and a number: the one most like
// the key or, if none is like it, the one that has the number now. It may be nil.
func (c *Card) Find(key Key, number int) *Session {
	var best *Session
	if number != 0 {
		best = c.Session(number)
	}
	if best != nil && len(c.Sessions) == 1 {
		return best
	}
	most := 0
	if best != nil && key != "" {
		most = key.Likeness(best.Key())
	}
	for _, session := range c.Sessions {
		if key == "" || most == 2 {
			break
		}
		if likeness := key.Likeness(session.Key()); likeness > most {
			best, most = session, likeness
		}
	}
	return best
}
