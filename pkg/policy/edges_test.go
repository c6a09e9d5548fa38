package policy_test

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"motionshield/internal/testfile"
	"motionshield/pkg/policy"
)

func TestEveryComparisonInEveryShape(t *testing.T) {
	for shape, sides := range map[string]func(a, speed float64) (float64, float64){
		"a %s 1":         func(a, _ float64) (float64, float64) { return a, 1 },
		"1 %s a":         func(a, _ float64) (float64, float64) { return 1, a },
		"-3 * a %s -4":   func(a, _ float64) (float64, float64) { return -3 * a, -4 },
		"a %s speed":     func(a, speed float64) (float64, float64) { return a, speed },
		"a + speed %s 0": func(a, speed float64) (float64, float64) { return a + speed, 0 },
		"a - speed %s 1": func(a, speed float64) (float64, float64) { return a - speed, 1 },
	} {
		for _, operator := range []string{"<", "<=", "==", "!=", ">=", ">"} {
			condition := fmt.Sprintf(shape, operator)
			p := mustCompile(t, withCondition(condition))
			for a := -2.0; a <= 3; a++ {
				left, right := sides(a, 1)
				want := map[string]bool{"<": left < right, "<=": left <= right, "==": left == right, "!=": left != right, ">=": left >= right, ">": left > right}
				assert.Equal(t, want[operator], holds(p, given{"a": a, "speed": 1}), "%s at %v", condition, a)
			}
		}
	}
}

func TestNoPartOfAConditionIsDropped(t *testing.T) {
	p := mustCompile(t, withCondition("a > 1\n|| b > 1"))
	assert.True(t, holds(p, given{"b": 2}))
	for text, want := range map[string]string{
		withCondition("a > 1; b > 1"):                               "cannot read",
		withCondition(`"Cell" == zone`):                             "zone is one of",
		withCondition("cell == zone"):                               "goes in quotes",
		"rules:\n  - when: ! false\n    name: r\n    then: allow\n": "starts with ! in quotes",
	} {
		_, err := compile(text)
		assert.ErrorContains(t, err, want)
	}
}

func TestOneSumLeavesNothingForTheNext(t *testing.T) {
	p, limit := capOf(t, "a + b - 0.8")
	var arithmetic policy.Arithmetic
	for range 2 {
		assert.Equal(t, "0", fmt.Sprint(arithmetic.Max(limit, valuesOf(p, given{"a": 0.1, "b": 0.7}))))
		assert.Equal(t, -1e-9, arithmetic.Max(limit, valuesOf(p, given{"a": 0.8, "b": -1e-30})))
	}
}

func TestTheRangesOfValuesAndCaps(t *testing.T) {
	p := mustCompile(t, someFacts+`  speed: {type: number, min: -1}
rules: [{name: r, then: allow_with_constraints, cap: {speed: 0}}]
invariants: [{name: i, must: allow_with_constraints, cap: {speed: 0}}]`)
	fact := func(name string) *policy.Fact {
		slot, _ := p.Slot(name)
		return &p.Facts[slot]
	}
	assert.True(t, fact("zone").Valid(2))
	assert.False(t, fact("zone").Valid(3))
	assert.Zero(t, fact("speed").LowestCap, "a negative cap would reverse the motion")
	assert.Equal(t, -math.MaxFloat64, fact("a").LowestCap)
}

func TestABoundFactServesAnyAction(t *testing.T) {
	p := mustCompile(t, "facts: {clearance: {type: number, "+bound+"}}\n"+`rules:
  - {name: a, on: [drive, lift], require: clearance > 1}
  - {name: b, on: drive, require: clearance > speed}`)
	speed, _ := p.Slot("speed")
	clearance, _ := p.Slot("clearance")
	assert.Empty(t, p.Unenforceable())
	assert.Equal(t, []policy.Slot{speed, clearance}, p.Action("drive").Uses)
	assert.Equal(t, []policy.Slot{clearance}, p.Action("drive").Bound)

	for _, key := range []string{"topic: /t,", "message: std_msgs/msg/Float64,", "field: data,"} {
		_, err := compile("facts: {x: {type: number, " + strings.Replace(bound, key, "", 1) + "}}")
		assert.ErrorContains(t, err, "go together", key)
	}
}

func TestComparingEnumsCountsTowardsTheSizeLimit(t *testing.T) {
	_, err := compile("facts: {x: {type: enum, values: [" + repeated(250, "v%d,") + "]}}\n" +
		"rules: [{name: r, then: deny, when: " + strings.Repeat("x==x||", 400) + "true}]")
	assert.ErrorContains(t, err, "at most 100000 operators")
}

func TestAFileIsIncludedOnceUnderAnySpelling(t *testing.T) {
	dir := testfile.Folder(t, map[string]string{"a.yaml": "rules: [{name: r, then: deny}]"})
	t.Chdir(dir)
	require.NoError(t, os.WriteFile("main.yaml", []byte("include: [a.yaml, "+filepath.Join(dir, "a.yaml")+"]"), 0o600))
	p, err := policy.Load("main.yaml")
	require.NoError(t, err)
	assert.Len(t, p.Rules, 1)
}

// Pins hold a digest of this text, so a change to it would make every pinned policy look changed.
func TestCanonicalConditionsAndCapsKeepTheirSpelling(t *testing.T) {
	p := mustCompile(t, someFacts+"rules: [{name: r, when: 1 > 2 * a, then: allow_with_constraints, cap: {speed: 21 * a - b + range}}]")
	assert.Equal(t, "a < 0.5", p.Text(p.Rules[0].When))
	assert.Equal(t, "21 * a - b + range", p.SumText(p.Rules[0].Caps[0].Max))
	canonical := string(p.Canonical())
	assert.Contains(t, canonical, `"speed":`, "the engine's, and used")
	assert.Contains(t, canonical, `"door":`, "declared, and unused")
	assert.NotContains(t, canonical, `"clearance":`, "the engine's, and unused")
}

func TestADifferenceIsComparedInDecimals(t *testing.T) {
	p := mustCompile(t, withCondition("a - b >= 0.2"))
	assert.True(t, holds(p, given{"a": 0.3, "b": 0.1}), "in floats the difference is 0.19999999999999998")
	assert.False(t, holds(p, given{"a": math.Nextafter(0.3, 0), "b": 0.1}))
}
