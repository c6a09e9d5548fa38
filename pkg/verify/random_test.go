//go:build z3 || ros

package verify

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"motionshield/config"
	"motionshield/pkg/facts"
	"motionshield/pkg/gate"
	"motionshield/pkg/perception"
	"motionshield/pkg/policy"
)

func (in *input) Action() string { return in.action }

// The slots follow the facts' names: door, mode, x, y.
func (in *input) Measure(_ *perception.WorldState, e *gate.Evidence) {
	for slot, value := range []int{in.door * 40, in.mode * 40, in.x, in.y} {
		if value >= 0 {
			e.Set(policy.Slot(slot), float64(value)/40, "", 0)
		}
	}
}

func TestEvaluatorSolverAndBruteForceAgreeOnRandomPolicies(t *testing.T) {
	const policies = 1000
	s, err := newSolver()
	require.NoError(t, err)
	compile := func(from sketch) *policy.Policy {
		p, err := policy.Compile(config.File{Name: "random", Text: []byte(from.yaml())}, facts.Catalog{Actions: []string{"drive", "lift"}})
		require.NoError(t, err, from.yaml())
		return p
	}
	inputs, flawed := grid(), map[Kind]int{}
	for seed := range uint64(policies) {
		random := rand.New(rand.NewPCG(seed, 0))
		current := randomSketch(random)
		p, old := compile(current), current
		var before *policy.Policy
		if seed%4 == 0 { // comparing takes as long as all the other proofs
			old = sketch{rules: slices.Clone(current.rules)}
			old.rules[0] = randomRule(random, "changed")
			before = compile(old)
		}

		g, decision := gate.New(p), gate.Decision{}
		for i := range inputs {
			g.Decide(&inputs[i], nil, &decision)
			want := current.at(inputs[i])
			limit, capped := decision.Cap(g.Slot("x"))
			if int(decision.Verdict) != want.verdict || capped != (want.cap != uncapped) || capped && limit != float64(want.cap)/40 ||
				decision.Obliges("honk") != want.obliged {
				require.Failf(t, "the evaluator differs", "seed %d at %+v: want %+v, got %+v\n%s", seed, inputs[i], want, decision.Packet(), current.yaml())
			}
		}

		report, err := prove(s, p, Options{Against: before})
		require.NoError(t, err)
		require.Empty(t, report.Undecided)
		found, kinds := map[string]bool{}, map[Kind]bool{}
		for _, f := range report.Findings {
			found[flawOf(f)], kinds[f.Kind] = true, true
			require.False(t, f.Rounded, "seed %d", seed)
			confirm(t, p, before, f)
		}
		require.Equal(t, current.flaws(inputs, old), found, "seed %d\n%s\nagainst\n%s", seed, current.yaml(), old.yaml())
		for kind := range kinds {
			flawed[kind]++
		}
	}
	t.Log("policies with each kind of finding:", flawed)
	for _, kind := range []Kind{Gap, Overlap, Dead, Vacuous, FailsOpen, Invariant, Widens} {
		require.InDelta(t, policies/2, flawed[kind], policies*0.47, "%s must be seen both to pass and to fail", kind)
	}
}

func flawOf(f Finding) string {
	switch f.Kind {
	case Gap, Widens:
		return string(f.Kind)
	case FailsOpen:
		return "fails_open " + strings.Fields(f.Summary)[1]
	case Overlap:
		return "overlap " + strings.Join(f.Rules, " ")
	default:
		return string(f.Kind) + " " + f.Rules[0]
	}
}
