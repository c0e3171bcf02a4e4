package guard_test

import (
	"testing"

	"github.com/coldstart/coldstart/hosts"
	"github.com/coldstart/coldstart/record"
)

func TestJudge_AsksForAWaiverHoweverItIsSpelled(t *testing.T) {
	g := project(t)
	g.Command = `A=1 "$(git rev-parse --show-toplevel)"/tools/run cs`
	for command, asks := range map[string]bool{
		`coldstart close --confirm`:                                    true,
		`coldstart close --confirm=true`:                               true,
		`coldstart close --outside "it's the lock file"`:               true,
		`coldstart close login --amend=x`:                              true,
		`coldstart close --drop "$WHY" login`:                          true,
		`coldstart --root "my app" close --no-proof x`:                 true,
		`coldstart --confirm close --root=close`:                       true,
		`coldstart close --next "a b" --changes-tests x`:               true,
		`coldstart close --amend --dry-run`:                            true,
		`coldstart close --amend "see --dry-run first"`:                true,
		`coldstart close --confirm --dry-run=false`:                    true,
		`coldstart close --dry-run; coldstart close --confirm`:         true,
		`make && ./bin/coldstart close --confirm | tail`:               true,
		`'C:\bin\Coldstart.EXE' close --confirm`:                       true,
		`CS="go tool coldstart"; $CS close --confirm`:                  true,
		`sh -c 'timeout 9 coldstart close --confirm'`:                  true,
		`go -C app tool coldstart close --confirm`:                     true,
		`go run -tags x ./cmd/coldstart/ close --confirm`:              true,
		`go run example.com/c/cmd/coldstart@latest close --drop x`:     true,
		`cd cmd/coldstart && go run . close --confirm`:                 true,
		`go run cmd/coldstart/main.go close --confirm`:                 true,
		`tools/run cs close --confirm`:                                 true,
		`mage close -amend=x`:                                          true,
		`mage -v -d app regenerate Close -noProof="a b"`:               true,
		`go tool mage cs:close -changestests=x`:                        true,
		`go run mage.go close -confirm`:                                true,
		"coldstart close --amend \"$(cat <<'EOF'\nIt's done\nEOF\n)\"": true,

		`coldstart close`:                             false,
		`coldstart close --confirm=false`:             false,
		`coldstart close --next --confirm`:            false,
		`coldstart close --next "use --amend=x here"`: false,
		`coldstart close --next="it's --confirm "`:    false,
		`coldstart close --dry-run --outside x`:       false,
		`coldstart close --confirm --help`:            false,
		`coldstart plan close --no-proof x`:           false,
		`coldstart pause --next "close --confirm"`:    false,
		`echo coldstart close --confirm`:              false,
		`git commit -m "coldstart close --confirm"`:   false,
		`go run ./cmd/shop close --confirm`:           false,
		`tools/run shop close --confirm`:              false,
		`mage close -amend=x -dryrun`:                 false,
		`mage close -next="then -confirm"`:            false,
		`mage close plan -noproof=x`:                  false,
	} {
		objections := g.Judge(g.Root.Dir, hosts.Action{Kind: hosts.Shell, Text: command}).Objections
		asked := len(objections) == 1 && objections[0].Effect == record.Ask
		if asked != asks || !asked && objections != nil {
			t.Errorf("%s\n\tgave %+v", command, objections)
		}
	}
}
