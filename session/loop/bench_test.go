package loop_test

import (
	"fmt"
	"testing"
)

// BenchmarkRun times whole runs of the binary over eight independent sections, whose checks are instant.
func BenchmarkRun(b *testing.B) {
	const sections = 8
	for _, bench := range []struct{ name, wait, jobs string }{
		{"instant-agent", "", "1"},
		{"5s-agent-4-jobs", "sleep 5; ", "4"},
	} {
		b.Run(bench.name, func(b *testing.B) {
			for b.Loop() {
				b.StopTimer()
				p := newProject(b)
				for i := range sections {
					p.plan(fmt.Sprint("s", i))
				}
				p.commit()
				b.StartTimer()
				if r := p.run(bench.wait+"work", "--jobs", bench.jobs); r.Merged != sections {
					b.Fatalf("%+v\n%s", r.Result, r.stderr)
				}
			}
			b.ReportMetric(b.Elapsed().Seconds()/float64(b.N*sections), "s/session")
		})
	}
}
