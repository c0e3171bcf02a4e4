package cli

import (
	"io"
	"testing"

	"github.com/coldstart/coldstart/record"
)

func TestSpell_GivesWhatMageAccepts(t *testing.T) {
	a := &app{
		Invocation: Invocation{Mage: "mage cs:"}, out: &output{to: io.Discard},
		config: record.Config{Command: "go tool coldstart"},
	}
	for line, want := range map[string]string{
		`regenerate`:                           `mage cs:regenerate`,
		`close --dry-run --outside WHY`:        `mage cs:close -dryrun -outside=WHY`,
		`pause --next "--force is gone"`:       `mage cs:pause -next="--force is gone"`,
		`pause --next --odd`:                   `mage cs:pause -next=--odd`,
		`verify --only rules-fire --root a-b`:  `mage cs:verify -only=rules-fire -root=a-b`,
		`verify --only=map-drift`:              `mage cs:verify -only=map-drift`,
		`start 'a b'`:                          `mage cs:start -section='a b'`,
		`plan --one-job=why "Fix the sign-in"`: `mage cs:plan -onejob=why -title="Fix the sign-in"`,
		`verifystrict --format json`:           `mage cs:verify -strict -format=json`,

		// What no target can do is left to the binary.
		`regenerate --format json`: `go tool coldstart regenerate --format json`,
		`close --help`:             `go tool coldstart close --help`,
		`look --hard`:              `go tool coldstart look --hard`,
		`look here`:                `go tool coldstart look here`,
		`classes links`:            `go tool coldstart classes links`,
		`plan "unclosed`:           `go tool coldstart plan "unclosed`,
	} {
		if got := a.spell("run `coldstart " + line + "` now"); got != "run `"+want+"` now" {
			t.Errorf("%s is spelled: %s\nwant %s", line, got, want)
		}
	}
}

func TestVerbs_AreDeclaredUnderTheirOwnNames(t *testing.T) {
	for _, declared := range new(app).verbs() {
		if name := declared.make().Name(); name != declared.name {
			t.Errorf("%s is declared as %s", name, declared.name)
		}
	}
}
