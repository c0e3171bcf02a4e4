package session_test

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/coldstart/coldstart/record"
	"github.com/coldstart/coldstart/record/card"
	"github.com/coldstart/coldstart/record/layout"
	"github.com/coldstart/coldstart/record/problem"
	"github.com/coldstart/coldstart/record/store"
	"github.com/coldstart/coldstart/session"
)

// A model plays a team that calls verbs, edits cards and uses git at random, with
// disks that sometimes fail and clocks that are always wrong.
type model struct {
	*project             // the checkout that moves now
	root     *store.Root // its root
	clones   []*project
	random   *rand.Rand
	log      []string
}

var (
	modelSections = []string{"a", "b"}
	moveCount     = flag.Int("moves", 30, "how many moves each model of the ring makes")
)

func TestRing_NoHandoffIsLostOrRevivedAndEveryViewAgrees(t *testing.T) {
	for seed := range 2 * *seeds {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			m := newModel(newRepository(t), seed)
			moves := []func(){
				m.start, m.start, m.pause, m.pause, m.pause, m.pause, m.typeByHand, m.close, m.cheat, m.renumber,
				m.plan, m.forget, m.switchBranch, m.switchBranch, m.switchClone, m.switchClone,
				m.merge, m.merge, m.merge,
			}
			for range *moveCount {
				pick(m, moves...)()
				m.checkViews()
			}
			m.checkSearch()
			m.succeed("verifystrict")
		})
	}
}

func newModel(p *project, seed uint64) *model {
	m := &model{project: p, root: p.open(), clones: []*project{p}, random: rand.New(rand.NewPCG(seed, seed))}
	for _, slug := range modelSections {
		text := "# " + slug + "\n"
		for number := 1; number <= 3; number++ {
			text += modelBlock(number, fmt.Sprint(slug, number))
		}
		m.write(layout.CardFile(slug), text)
	}
	m.commit()
	return m
}

// modelBlock is a session that needs no copy of the checkout, and that may change any file.
func modelBlock(number int, name string) string {
	block := strings.Replace(sessionBlock(number, name), "### Steps", "No proof: a drill\n\n### Steps", 1)
	return strings.Replace(block, "- `src/"+name+".txt`", "- `**`", 1)
}

func nameOf(goal string) string { return strings.Fields(goal)[1] }

func pick[T any](m *model, items ...T) T { return items[m.random.IntN(len(items))] }

func (m *model) note(move ...string) { m.log = append(m.log, strings.Join(move, " ")) }

func (m *model) fail(complaint string) {
	m.t.Helper()
	m.t.Fatalf("%s, after:\n%s", complaint, strings.Join(m.log, "\n"))
}

// newWord returns words for a handoff that no other has.
func (m *model) newWord() string { return fmt.Sprintf("word%03dx", len(m.log)) }

// call runs a verb at a random time of the year. Its only excuses are a refusal and an injected failure.
func (m *model) call(move string, verb func(context.Context) error) (ok bool) {
	var err error
	synctest.Test(m.t, func(t *testing.T) {
		time.Sleep(time.Duration(m.random.Int64N(int64(365 * 24 * time.Hour))))
		err = verb(t.Context())
	})
	m.root.BeforeWrite = nil
	if m.note(move, fmt.Sprint(err)); err != nil && problem.From(err) == nil && !errors.Is(err, errInjected) {
		m.fail("the verb broke")
	}
	return err == nil
}

func (m *model) riskFailure() {
	if m.random.IntN(4) == 0 {
		failAt(m.root, m.random.IntN(4))
	}
}

func (m *model) look() session.Announcement {
	here, err := session.Look(m.t.Context(), m.root)
	m.check(err)
	return here
}

func (m *model) startAt(slug string) (here session.Announcement, ok bool) {
	ok = m.call("start "+slug, func(ctx context.Context) (err error) {
		here, err = session.Start(ctx, m.root, session.StartOptions{Section: slug})
		return err
	})
	return here, ok && here.State == session.Resumable
}

func (m *model) start() {
	before, slug := m.look(), pick(m, "", "a", "b")
	m.riskFailure()
	if here, ok := m.startAt(slug); ok && slug == "" && (here.Goal != before.Goal || here.Next != before.Next) {
		m.fail("look announced " + before.Goal + ", and start " + here.Goal)
	}
}

func (m *model) pauseWith(options session.PauseOptions) bool {
	return m.call(fmt.Sprintf("pause %+v", options), func(ctx context.Context) error {
		_, err := session.Pause(ctx, m.root, options)
		return err
	})
}

// pause replaces the next action, adds a blocker, clears the blockers, or only keeps what is there.
func (m *model) pause() {
	here := m.look()
	if here.State != session.Resumable {
		return
	}
	name, word := nameOf(here.Goal), m.newWord()
	options := pick(m, session.PauseOptions{Next: word}, session.PauseOptions{Blockers: []string{word}},
		session.PauseOptions{Next: word, Unblock: true}, session.PauseOptions{})
	m.riskFailure()
	// A pause that failed late may have saved its words all the same.
	if ok := m.pauseWith(options); !ok && m.recordWith(word) == nil {
		return
	}
	if options.Next != "" {
		m.takeBack(name, nextPart)
		m.promise(name, nextPart, word)
	}
	if options.Unblock {
		m.takeBack(name, blockerPart)
	} else if options.Blockers != nil {
		m.promise(name, blockerPart, word)
	}
}

// typeByHand edits the pointer, and then pauses or turns to the other section.
func (m *model) typeByHand() {
	here, ok := m.startAt("")
	if !ok {
		return
	}
	word := m.newWord()
	header := regexp.MustCompile(`(?m)^next: .*\n`).ReplaceAllString(m.read(layout.PointerFile), "")
	m.write(layout.PointerFile, strings.Replace(header, "\nmode:", "\nnext: "+word+"\nmode:", 1))
	m.note("type", word)
	if other := slices.Index(modelSections, here.Section); m.random.IntN(2) == 0 {
		if _, ok := m.startAt(modelSections[1-other]); !ok {
			m.pauseWith(session.PauseOptions{})
		}
	} else {
		m.pauseWith(session.PauseOptions{})
	}
	m.takeBack(nameOf(here.Goal), nextPart)
	m.promise(nameOf(here.Goal), nextPart, word)
}

// close does some of the work, or all, and then closes or drops the session.
func (m *model) close() {
	here, ok := m.startAt("")
	if !ok {
		return
	}
	name, options := nameOf(here.Goal), pick(m, session.CloseOptions{}, session.CloseOptions{Section: here.Section})
	if m.random.IntN(4) > 0 {
		m.write("src/"+name+".txt", "done\n")
	}
	m.write(here.Card, strings.Replace(m.read(here.Card), "[ ] Build "+name+"\n", "[x] Build "+name+"\n", 1))
	if m.random.IntN(3) == 0 {
		options.Drop = "given up"
	}
	_, err := m.root.Stat("src/" + name + ".txt")
	earned := err == nil || options.Drop != ""
	isLater := func(s *card.Session) bool { return s.Number > here.Session && s.Status == card.StatusOpen }
	if slices.ContainsFunc(m.load().Card(here.Section).Sessions, isLater) && m.random.IntN(2) == 0 {
		options.Next = m.newWord()
	}
	m.riskFailure()
	m.closeWith(options)
	isOpen := func() bool { return m.load().Card(here.Section).Session(here.Session).Status == card.StatusOpen }
	if isOpen() && earned { // it was cut short
		m.closeWith(options)
	}
	if isOpen() == earned {
		m.fail("the close of " + name + " gave the wrong verdict")
	}
	if entry := m.recordWith(options.Next); entry != nil {
		m.promise(nameOf(m.load().Card(entry.Section).Session(entry.Session).Goal), nextPart, options.Next)
	}
	if earned {
		m.write("earned/"+name, "")
	}
}

func (m *model) closeWith(options session.CloseOptions) bool {
	return m.call("close "+options.Section+" "+options.Drop+" "+options.Next, func(ctx context.Context) error {
		_, err := session.Close(ctx, m.root, options)
		return err
	})
}

// cheat swaps a started session's check for one that always passes.
func (m *model) cheat() {
	here, ok := m.startAt("")
	if !ok {
		return
	}
	name, honest := nameOf(here.Goal), m.read(here.Card)
	m.write(here.Card, strings.NewReplacer("test -e src/"+name+".txt", "true", "[ ] Build "+name, "[x] Build "+name).
		Replace(honest))
	if m.closeWith(session.CloseOptions{}) {
		m.fail(name + " was closed on a swapped check")
	}
	m.write(here.Card, honest)
}

// renumber puts a new session before a card's first open one.
func (m *model) renumber() {
	plan, name := m.load().Card(pick(m, modelSections...)), fmt.Sprint("n", len(m.log), "n")
	first := plan.Session(0)
	if first == nil {
		return
	}
	text := m.read(plan.Path)
	for _, later := range slices.Backward(plan.Sessions[first.Number-1:]) {
		heading := fmt.Sprintf("\n## Session %d:", later.Number)
		moved := fmt.Sprintf("\n## Session %d:", later.Number+1)
		if later == first {
			moved = modelBlock(first.Number, name) + moved
		}
		text = strings.Replace(text, heading, moved, 1)
	}
	m.write(plan.Path, text)
	m.note("insert", name, "in", plan.Slug)
}

func (m *model) plan() {
	m.riskFailure()
	options := pick(m, session.PlanOptions{}, session.PlanOptions{Title: "Idea " + m.newWord(), Later: true})
	m.call("plan "+options.Title, func(ctx context.Context) error {
		_, err := session.Plan(ctx, m.root, options)
		return err
	})
}

// forget deletes all that git ignores, the pointer too.
func (m *model) forget() {
	m.git("clean", "-qdfX")
	m.note("git clean")
}

func (m *model) switchBranch() {
	m.commit()
	branch := pick(m, "main", "left", "right")
	if _, exit := m.tryGit("switch", "-q", "--no-guess", branch); exit != 0 {
		m.git("switch", "-qc", branch)
	}
	m.note("git switch", branch)
}

func (m *model) switchClone() {
	m.commit()
	i := min(m.random.IntN(3), len(m.clones))
	if i == len(m.clones) {
		m.clones = append(m.clones, m.clone())
	}
	m.project = m.clones[i]
	m.root = m.open()
	m.note("go to clone", fmt.Sprint(i))
}

// merge pulls a branch of any clone. Only a card may conflict, and then the merge is given up.
func (m *model) merge() {
	m.commit()
	i, branch := m.random.IntN(len(m.clones)), pick(m, "HEAD", "main", "left", "right")
	if _, exit := m.tryGit("fetch", "-q", m.clones[i].dir, branch); exit != 0 {
		return
	}
	_, exit := m.tryGit("merge", "-q", "--no-commit", pick(m, "--no-ff", "--no-ff", "--squash"), "FETCH_HEAD")
	for name := range strings.Lines(m.git("diff", "--name-only", "--diff-filter=U")) {
		if role, _ := layout.RoleOf(strings.TrimSpace(name)); role != layout.CardRole {
			m.fail("git could not merge " + name)
		}
	}
	if exit != 0 || slices.ContainsFunc(m.load().Cards, func(c *card.Card) bool { return len(c.Problems) > 0 }) {
		m.git("reset", "-q", "--hard")
		return
	}
	m.commit()
	m.note("git merge", branch, "of clone", fmt.Sprint(i))
}

// recordWith returns a record whose file holds a word, or nil.
func (m *model) recordWith(word string) *record.Close {
	for _, entry := range m.load().Closes {
		if word != "" && strings.Contains(m.read(entry.Path), word) {
			return entry
		}
	}
	return nil
}

func (m *model) exists(name string) bool {
	_, err := os.Stat(m.root.Abs(name))
	return err == nil
}
