//go:build z3 || ros

package verify

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"motionshield/pkg/policy"
)

const driveFreely = "rules: [{name: free, on: [drive], then: allow}]\n"

func TestDroppingANarrowedEngineFactWidens(t *testing.T) {
	for declaration, region := range map[string]string{
		"speed: {type: number, min: 0, max: 0.5}":   "speed is over 0.5 m/s",
		"clearance: {type: number, min: 0.3}":       "clearance is under 0.3 m",
		"speed: {type: number, unit: m/s, min: 0}":  "",
		"speed: {type: number, unit: km/h, max: 1}": "",
	} {
		old := parse(t, "facts: {"+declaration+"}\n"+driveFreely)
		var want []string
		if region != "" {
			want = []string{"widens [free]: " + region}
		}
		assert.Equal(t, want, findings(t, parse(t, driveFreely), Options{Against: old}), declaration)
	}
}

func TestAnotherSourceOfAFactIsNoted(t *testing.T) {
	const door = `facts: {shut: {type: bool, topic: /door, message: std_msgs/msg/Bool, field: data, max_age: 0.5}}
rules: [{name: free, on: [drive], then: allow}, {name: door, on: [drive], require: shut}]
invariants: [{name: stays, when: "!shut", must: deny}]
`
	notes := func(text string) []string {
		report, err := Prove(parse(t, text), Options{Against: parse(t, door)})
		require.NoError(t, err)
		return report.Notes
	}
	assert.Empty(t, notes(door))
	assert.Regexp(t, "shut came from .*500ms old, and now .*1m0s old", notes(strings.Replace(door, "0.5", "60", 1)))
}

// widenings runs only the comparison.
func widenings(t testing.TB, s solver, current, old *policy.Policy) []Finding {
	v, before, err := newProver(s, current, Options{Against: old})
	require.NoError(t, err)
	v.preferQuiet()
	v.widens(before)
	require.NoError(t, s.undecided())
	return v.report.Findings
}

// measuredSolver notes the most tests in any one question since the last preference.
type measuredSolver struct {
	solver
	largest int
}

func (s *measuredSolver) prefer(at point) {
	s.largest = 0
	s.solver.prefer(at)
}

func (s *measuredSolver) measure(f formula) {
	tests := 0
	rewrite(f, func(atom formula) formula { tests++; return atom })
	s.largest = max(s.largest, tests)
}

func (s *measuredSolver) assuming(f formula, ask func()) {
	s.measure(f)
	s.solver.assuming(f, ask)
}

func (s *measuredSolver) find(f formula) (point, bool) {
	s.measure(f)
	return s.solver.find(f)
}

func TestLargePoliciesAreComparedInSmallQuestions(t *testing.T) {
	const rules = 100
	for _, s := range shapes() {
		if strings.HasPrefix(s.name, "tangle") || s.name == "a_fact_each" { // each of its facts has a range to compare
			continue
		}
		for _, e := range []edit{{name: "looser", slack: 0.05}, {name: "tighter", slack: -0.05, all: true, reworded: true}} {
			t.Run(s.name+"/"+e.name, func(t *testing.T) {
				z3, err := newSolver()
				require.NoError(t, err)
				old, current := e.of(t, s, rules)
				measured := &measuredSolver{solver: z3}
				found := widenings(t, measured, current, old)
				assert.Equal(t, e.slack > 0, len(found) > 0)
				for _, f := range found {
					confirm(t, current, old, f)
				}
				if e.slack < 0 {
					assert.Less(t, measured.largest, rules)
				}
			})
		}
	}
}
