package hosts_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/coldstart/coldstart/hosts"
)

func TestHeadless_GrantsOnlyWhatItIsGiven(t *testing.T) {
	t.Parallel()
	grant := hosts.Grant{Commands: []string{"make test", "x),Bash(rm", "* x"}}
	for _, name := range hosts.HeadlessNames() {
		host, err := hosts.LookupHeadless(strings.ToUpper(name))
		if err != nil {
			t.Fatal(err)
		}
		args, env := host.Call(grant)
		call := strings.ToLower(strings.Join(slices.Concat(args, env), " "))
		for _, word := range []string{"danger", "bypass", "yolo", "allow-all", "--auto", "(rm", "* x", "(*"} {
			if strings.Contains(call, word) {
				t.Errorf("%s is called with %q: %s", name, word, call)
			}
		}
		if !strings.Contains(call, "make") && !strings.Contains(call, "--sandbox workspace-write") {
			t.Errorf("%s may not run the check: %s", name, call)
		}
	}
}
