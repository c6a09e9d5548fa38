//go:build z3 || ros

package verify

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"motionshield/config"
	"motionshield/pkg/policy"
)

func BenchmarkStockPolicy(b *testing.B) {
	for _, name := range config.Policies() {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				p, err := policy.Load(name)
				require.NoError(b, err)
				report, err := Prove(p, Options{})
				require.NoError(b, err)
				require.True(b, report.Passed)
			}
		})
	}
}

// Each shape loads another proof. The tangles are full of flaws, and every one is explained.
func Benchmark500Rules(b *testing.B) {
	random := rand.New(rand.NewPCG(1, 1))
	verdict := func(i int) string {
		return []string{"deny", "allow", "approval_required", fmt.Sprintf("allow_with_constraints, cap: {speed: 0.%03d}", i)}[i%4]
	}
	test := func(left string) string {
		return fmt.Sprintf("%s %c %d.%d", left, "<>"[random.IntN(2)], random.IntN(10), random.IntN(10))
	}
	fact := func() string { return fmt.Sprint("f", random.IntN(12)) }
	const rest = "  - {name: lost, when: missing(f0), then: deny}\n  - {name: rest, then: allow}\n"
	for _, shape := range []struct {
		name            string
		facts, optional int
		rule            func(i int) string
		tail            string
	}{
		{"bands", 1, 1, func(i int) string { return fmt.Sprintf("f0 >= %d && f0 < %d, then: %s", i, i+1, verdict(i)) }, rest},
		{"staircase", 1, 1, func(i int) string {
			return fmt.Sprintf("f0 < %d && speed > 0.%03d, then: allow_with_constraints, cap: {speed: 0.%03d}", i+1, i, i)
		}, rest},
		{"a_fact_each", 500, 500, func(i int) string { return fmt.Sprintf("missing(f%d) || f%d < 1, then: deny", i, i) }, rest},
		{"tangle", 12, 4, func(i int) string {
			return fmt.Sprintf("%s && %s && %s, then: %s", test(fact()), test(fact()), test(fact()), verdict(i))
		}, ""},
		{"tangle_of_sums", 12, 4, func(i int) string {
			return fmt.Sprintf("%s && %s && %s, then: %s", test(fact()), test(fact()+" + 0.5 * "+fact()), test(fact()), verdict(i))
		}, ""},
	} {
		var text strings.Builder
		text.WriteString("facts:\n")
		for i := range shape.facts {
			fmt.Fprintf(&text, "  f%d: {type: number, min: 0, optional: %t}\n", i, i < shape.optional)
		}
		text.WriteString("rules:\n")
		for i := range 500 {
			fmt.Fprintf(&text, "  - {name: r%d, on: drive, when: %s}\n", i, shape.rule(i))
		}
		text.WriteString(strings.ReplaceAll(shape.tail, "then:", "on: drive, then:"))
		b.Run(shape.name, func(b *testing.B) {
			for b.Loop() {
				p, err := policy.Parse(shape.name, []byte(text.String()))
				require.NoError(b, err)
				report, err := Prove(p, Options{})
				require.NoError(b, err)
				require.Empty(b, report.Undecided)
				b.ReportMetric(float64(len(report.Findings)), "findings")
			}
		})
	}
}
