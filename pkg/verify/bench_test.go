//go:build z3 || ros

package verify

import (
	"fmt"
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

func Benchmark500Rules(b *testing.B) {
	for _, s := range shapes() {
		b.Run(s.name, func(b *testing.B) {
			p := s.policy(b, 500, false, everywhere(0))
			for b.Loop() {
				report, err := Prove(p, Options{})
				require.NoError(b, err)
				require.Empty(b, report.Undecided)
				b.ReportMetric(float64(len(report.Findings)), "findings")
			}
		})
	}
}

// BenchmarkComparison times what --against adds to the other proofs.
func BenchmarkComparison(b *testing.B) {
	for _, s := range shapes() {
		for _, e := range edits() {
			for _, rules := range []int{190, 1900} {
				b.Run(fmt.Sprintf("%s/%s/%d", s.name, e.name, rules), func(b *testing.B) {
					old, current := e.of(b, s, rules)
					for b.Loop() {
						solver, err := newSolver()
						require.NoError(b, err)
						b.ReportMetric(float64(len(widenings(b, solver, current, old))), "findings")
					}
				})
			}
		}
	}
}
