package proof_test

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

var seeds = flag.Int("seeds", 6, "how many random histories to try")

// Each route is a script in which EDIT changes one line of a file outside Changes.
var (
	ownRoutes = []string{
		"EDIT",
		"EDIT; save",
		"save; EDIT; git commit -qa --amend --allow-empty --no-edit",
		"EDIT; git stash -q; git stash pop -q",
		"EDIT; save; git pull -q --rebase; git push -q",
		"EDIT; coldstart pause; coldstart start",
		"save; git worktree add -q ../bSTEP; (cd ../bSTEP; EDIT; save); git merge -q bSTEP",
		"save; git worktree add -q ../bSTEP; (cd ../bSTEP; EDIT; save); git cherry-pick bSTEP",
		"save; git pull -q --rebase; git push -q; git worktree add -q ../bSTEP\n" +
			"(cd ../bSTEP; EDIT; save; git push -q origin bSTEP); mate git merge --squash origin/bSTEP; git pull -q",
		"coldstart pause; save; git pull -q --rebase; git push -q; git clone -q ../server ../cSTEP\n" +
			"(cd ../cSTEP; coldstart start job; EDIT; coldstart pause; save; git push -q)\n" +
			"git pull -q; coldstart start",
	}
	theirRoutes = []string{
		"mate EDIT",
		"mate EDIT; save; git pull -q --no-rebase",
		"mate EDIT; git pull -q --rebase --autostash",
		"mate EDIT; save; git fetch -q; git rebase -q origin/main",
		"mate EDIT; coldstart pause; save; git pull -q --no-rebase; coldstart start",
		"coldstart pause; mate EDIT; coldstart start; save; git pull -q --no-rebase",
	}
)

func TestBlame_FallsOnExactlyTheSessionsOwnEdits(t *testing.T) {
	t.Parallel()
	const files, steps, apart = 4, 7, 10
	for seed := range *seeds {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			random := rand.New(rand.NewPCG(uint64(seed), 0))
			script := []string{"project; for n in 0 1 2 3; do lines >out/$n; done; plan; save; share; coldstart start"}
			own := make(map[string]bool)
			var undo []string
			for step := range steps {
				file, line, routes := fmt.Sprint("out/", random.IntN(files)), 1+step*apart, theirRoutes
				if random.IntN(2) == 0 {
					own[file], routes = true, ownRoutes
					undo = append(undo, fmt.Sprintf("swap %s '%ds/ marked//'", file, line))
				}
				fill := strings.NewReplacer("EDIT", fmt.Sprint("mark ", file, " ", line), "STEP", fmt.Sprint(step))
				script = append(script, fill.Replace(routes[random.IntN(len(routes))]))
			}
			// Undoing its own lines must clear the session, though the teammate's stay in the same files.
			blamed := "blamed " + strings.Join(slices.Sorted(maps.Keys(own)), " ")
			play(t, strings.Join(slices.Concat(script, []string{blamed}, undo, []string{"blamed"}), "\n"))
		})
	}
}
