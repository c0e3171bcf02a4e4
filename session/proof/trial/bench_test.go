package trial_test

import (
	"fmt"
	"testing"

	"github.com/coldstart/coldstart/record/recordtest"
	"github.com/coldstart/coldstart/session/proof/trial"
)

// BenchmarkRun times all four runs of a check that costs nothing, once the copy exists.
func BenchmarkRun(b *testing.B) {
	for _, count := range []int{50, 50_000} {
		b.Run(fmt.Sprint(count, " files"), func(b *testing.B) {
			p := begin(b, "")
			files := recordtest.Files{}
			for i := range count {
				files[fmt.Sprintf("src/%d/%d/file%d.txt", i/1000, i/20, i)] = fmt.Sprintln(i)
			}
			recordtest.Put(b, p.dir, files)
			p.sh("git add -A; git -c gc.auto=0 commit -qm files; git repack -qad")
			p.open(".")
			p.sh(fix + ": >word_test.sh")
			p.expect(p.try("test -f src/word"), "proved")
			in := p.input("test -f src/word")
			for b.Loop() {
				result, err := trial.Run(b.Context(), in)
				must(b, err)
				p.expect(result, "proved")
			}
		})
	}
}
