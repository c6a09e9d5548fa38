//go:build z3 || ros

package verify

import (
	"math/big"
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

// fortieths is by slot. The slots follow the facts' names: door, mode, x, y.
func (in *input) fortieths() []int { return []int{in.door * 40, in.mode * 40, in.x, in.y} }

func (in *input) Measure(_ *perception.WorldState, e *gate.Evidence) {
	for slot, value := range in.fortieths() {
		if value >= 0 {
			e.Set(policy.Slot(slot), float64(value)/40, "", 0)
		}
	}
}

func (s sketch) compile(t *testing.T) *policy.Policy {
	p, err := policy.Compile(config.File{Name: "random", Text: []byte(s.yaml())}, facts.Catalog{Actions: []string{"drive", "lift"}})
	require.NoError(t, err, s.yaml())
	return p
}

func (in *input) point() point {
	at := make(point, 5) // the last is the prover's own
	for slot, value := range in.fortieths() {
		if value >= 0 {
			at[slot] = big.NewRat(int64(value), 40)
		}
	}
	return at
}

// edited has some rules replaced, renamed, dropped or added.
func (s sketch) edited(random *rand.Rand) (next sketch) {
	for _, rule := range s.rules {
		switch random.IntN(8) {
		case 0:
			continue
		case 1:
			rule = randomRule(random, rule.name)
		case 2:
			rule.when = randomTest(random, 1)
		case 3:
			rule.name += "_renamed"
		case 4:
			if rule.obliges = !rule.obliges; rule.cap != nil {
				rule.addCap(random)
			}
		}
		next.rules = append(next.rules, rule)
	}
	next.rules = append(next.rules, randomRule(random, "added"))
	return next
}

func TestTheRegionsOfAComparisonHoldExactlyTheLooserInputs(t *testing.T) {
	const pairs = 200
	s, err := newSolver()
	require.NoError(t, err)
	inputs, widened := slices.DeleteFunc(grid(), func(in input) bool { return in.action != "drive" }), 0
	for seed := range uint64(pairs) {
		random := rand.New(rand.NewPCG(seed, 1))
		old := randomSketch(random)
		current := old.edited(random)
		if seed%2 == 0 {
			old, current = current, old
		}
		v, before, err := newProver(s, current.compile(t), Options{Against: old.compile(t)})
		require.NoError(t, err)
		var regions []formula
		for _, found := range v.looser(before.outcome("drive"), v.outcome(v.policy.Action("drive")), policy.Constant(true), len(inputs)) {
			regions = append(regions, allOf(found.where...))
		}
		require.NoError(t, s.undecided())
		for _, in := range inputs {
			if want := current.at(in).looserThan(old.at(in)); want != in.point().holds(anyOf(regions...)) {
				require.Failf(t, "the regions differ", "seed %d at %+v: looser is %t\n%s\nagainst\n%s", seed, in, want, current.yaml(), old.yaml())
			}
		}
		widened += min(len(regions), 1)
	}
	require.InDelta(t, pairs/2, widened, pairs*0.3)
}

func TestEvaluatorSolverAndBruteForceAgreeOnRandomPolicies(t *testing.T) {
	const policies = 1000
	s, err := newSolver()
	require.NoError(t, err)
	inputs, flawed := grid(), map[Kind]int{}
	for seed := range uint64(policies) {
		random := rand.New(rand.NewPCG(seed, 0))
		current := randomSketch(random)
		p, old := current.compile(t), current
		var before *policy.Policy
		if seed%4 == 0 { // comparing takes as long as all the other proofs
			old = sketch{rules: slices.Clone(current.rules)}
			old.rules[0] = randomRule(random, "changed")
			before = old.compile(t)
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
