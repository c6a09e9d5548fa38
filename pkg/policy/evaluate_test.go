package policy_test

import (
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"motionshield/config"
	"motionshield/pkg/facts"
	"motionshield/pkg/policy"
)

const someFacts = `facts:
  a: {type: number, optional: true}
  b: {type: number, optional: true}
  range: {type: number, min: 0, max: 5}
  door: {type: bool, optional: true}
  gate: {type: bool}
  zone: {type: enum, values: [open, cell, shut], optional: true}
  next: {type: enum, values: [shut, open, lift]}
`

func testEngine() facts.Catalog {
	drive := []string{"drive"}
	return facts.Catalog{Actions: []string{"drive", "lift"}, Facts: []facts.Fact{
		{Name: "speed", Declaration: facts.Declaration{Type: facts.Number, Unit: "m/s", Min: new(0.0)}, Cappable: true, Actions: drive},
		{Name: "clearance", Declaration: facts.Declaration{Type: facts.Number, Unit: "m"}, Actions: drive},
		{Name: "floor", Declaration: facts.Declaration{Type: facts.Enum, Values: []string{"dry", "wet"}}, Actions: drive},
	}}
}

func compile(text string) (*policy.Policy, error) {
	return policy.Compile(config.File{Name: "test", Text: []byte(text)}, testEngine())
}

func mustCompile(t testing.TB, text string) *policy.Policy {
	p, err := compile(text)
	require.NoError(t, err)
	return p
}

func withCondition(condition string) string {
	return someFacts + "rules:\n  - name: r\n    then: deny\n    when: " + strconv.Quote(condition) + "\n"
}

type given = map[string]float64

func valuesOf(p *policy.Policy, known given) []float64 {
	values := slices.Repeat([]float64{math.NaN()}, len(p.Facts))
	for name, value := range known {
		slot, _ := p.Slot(name)
		values[slot] = value
	}
	return values
}

func holds(p *policy.Policy, known given) bool {
	return len(p.Action("drive").Match(nil, valuesOf(p, known), &policy.Arithmetic{})) > 0
}

func TestConditions(t *testing.T) {
	up := func(v float64) float64 { return math.Nextafter(v, math.Inf(1)) }
	down := func(v float64) float64 { return math.Nextafter(v, math.Inf(-1)) }
	for condition, c := range map[string]struct{ yes, no []given }{
		"a < 0.5":                     {[]given{{"a": down(0.5)}}, []given{{"a": 0.5}, {}}},
		"a <= 0.5":                    {[]given{{"a": 0.5}}, []given{{"a": up(0.5)}, {}}},
		"0.5 < a":                     {[]given{{"a": up(0.5)}}, []given{{"a": 0.5}, {}}},
		"a >= 5e-1":                   {[]given{{"a": 0.5}}, []given{{"a": down(0.5)}, {}}},
		"a == 0":                      {[]given{{"a": math.Copysign(0, -1)}}, []given{{"a": up(0)}, {}}},
		"a != 1":                      {[]given{{"a": up(1)}, {"a": down(1)}}, []given{{"a": 1}, {}}},
		"!(a < 1)":                    {[]given{{"a": 1}, {}}, []given{{"a": 0}}},
		"a<-1 || a--1 > +3":           {[]given{{"a": -2}, {"a": 2.5}}, []given{{"a": -1}, {"a": 2}}},
		"a + b == 0.3":                {[]given{{"a": 0.1, "b": 0.2}, {"a": 1.3, "b": -1}}, []given{{"a": 0.1, "b": up(0.2)}, {"a": 0.3, "b": 5e-324}, {"a": 0.3}}},
		"a + b > 0.3":                 {[]given{{"a": 1e308, "b": 1e308}, {"a": 1, "b": 0}}, []given{{"a": 1e308, "b": -1e308}, {"a": 0, "b": 0}}},
		"a > b":                       {[]given{{"a": up(1), "b": 1}, {"a": 1e308, "b": -1e308}}, []given{{"a": 1, "b": 1}, {"a": 1}}},
		"3 * a <= 0.3":                {[]given{{"a": 0.1}}, []given{{"a": up(0.1)}}},
		"a * 3 < 1":                   {[]given{{"a": 1.0 / 3}}, []given{{"a": up(1.0 / 3)}}},
		"3 * a == 1 || b > 0":         {[]given{{"b": 1}}, []given{{"a": 1.0 / 3}}},
		"3 * a != 1":                  {[]given{{"a": 1.0 / 3}}, []given{{}}},
		"2 * (a - 1) - a > -a + 1":    {[]given{{"a": 1.6}}, []given{{"a": 1.5}}},
		"a - a == 0":                  {[]given{{"a": 7}}, []given{{}}},
		"range > 010 - 9 &&\n 1 < 2":  {[]given{{"range": 1.5}}, []given{{"range": 1}}},
		"missing((a)) && true":        {[]given{{}}, []given{{"a": 0}}},
		"door || false":               {[]given{{"door": 1}}, []given{{"door": 0}, {}}},
		"!door":                       {[]given{{"door": 0}, {}}, []given{{"door": 1}}},
		"door == false":               {[]given{{"door": 0}}, []given{{"door": 1}, {}}},
		"door != gate":                {[]given{{"door": 0, "gate": 1}}, []given{{"door": 1, "gate": 1}, {"gate": 1}}},
		"'cell' == zone":              {[]given{{"zone": 1}}, []given{{"zone": 0}, {}}},
		`zone != "cell"`:              {[]given{{"zone": 2}}, []given{{"zone": 1}, {}}},
		"zone == next":                {[]given{{"zone": 0, "next": 1}, {"zone": 2, "next": 0}}, []given{{"zone": 0, "next": 0}}},
		"gate || door && a > 1":       {[]given{{"gate": 1}}, []given{{"door": 1}}},
		"(gate || door) && (a) > (1)": {[]given{{"gate": 1, "a": 2}}, []given{{"gate": 1}}},
	} {
		t.Run(condition, func(t *testing.T) {
			written := mustCompile(t, withCondition(condition))
			for _, p := range []*policy.Policy{written, mustCompile(t, withCondition(written.Text(written.Rules[0].When)))} {
				for _, known := range c.yes {
					assert.True(t, holds(p, known), "%v", known)
				}
				for _, known := range c.no {
					assert.False(t, holds(p, known), "%v", known)
				}
			}
		})
	}
}

func capOf(t *testing.T, expression string) (*policy.Policy, *policy.Linear) {
	p := mustCompile(t, someFacts+"rules: [{name: r, then: allow_with_constraints, cap: {speed: '"+expression+"'}}]")
	return p, p.Rules[0].Caps[0].Max
}

func TestCaps(t *testing.T) {
	for _, c := range []struct {
		expression string
		a, want    float64
	}{
		{"0.25", 0, 0.25}, {"a", 1.0 / 3, 1.0 / 3}, {"0.5 * a - 0.15", 0.8, 0.25}, {"a + 0.2", 0.1, 0.3},
		{"2 * a", 1.0 / 3, 0.666666666}, {"a - 0.5", 0.5, 0}, {"2 * a", math.Nextafter(0.1, 0), 0.199999999},
	} {
		p, limit := capOf(t, c.expression)
		got := new(policy.Arithmetic).Max(limit, valuesOf(p, given{"a": c.a}))
		assert.Equal(t, fmt.Sprint(c.want), fmt.Sprint(got), c.expression)
	}
	p, limit := capOf(t, "4 * a")
	for _, known := range []given{{}, {"a": 1e308}} {
		assert.True(t, math.IsNaN(new(policy.Arithmetic).Max(limit, valuesOf(p, known))))
	}
}

func TestSumsAgreeWithRationalsNearTheirThresholds(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	rational := func(v float64) *big.Rat {
		r, _ := new(big.Rat).SetString(fmt.Sprint(v))
		return r
	}
	sums := 100
	if testing.Short() {
		sums = 20
	}
	for range sums {
		f, g, k := float64(random.IntN(2000)-1000)/100, float64(1+random.IntN(1000))/1000, float64(random.IntN(1000))/10
		sum := fmt.Sprintf("%v * a + %v * b - %v", f, g, k)
		p, above := mustCompile(t, withCondition(sum+" >= 0")), mustCompile(t, withCondition(sum+" > 0"))
		_, limit := capOf(t, sum)
		for range 100 {
			a := float64(random.IntN(100)) * math.Pow10(random.IntN(24)-12)
			b := (k-f*a)/g + []float64{0, 0, 1e-15, -1e-15, random.Float64()}[random.IntN(5)]
			exact := new(big.Rat).Mul(rational(f), rational(a))
			exact.Add(exact, new(big.Rat).Mul(rational(g), rational(b))).Sub(exact, rational(k))
			known := given{"a": a, "b": b}
			require.Equal(t, exact.Sign() >= 0, holds(p, known), "%s at %v", sum, known)
			require.Equal(t, exact.Sign() > 0, holds(above, known), "%s at %v", sum, known)
			short, _ := exact.Sub(exact, rational(new(policy.Arithmetic).Max(limit, valuesOf(p, known)))).Float64()
			require.True(t, short >= 0 && short <= 1e-9+1e-14*math.Abs(f*a), "the cap %s is %v short at %v", sum, short, known)
		}
	}
}

func TestExactArithmeticDoesNotAllocate(t *testing.T) {
	p := mustCompile(t, withCondition("a + b >= 0.3"))
	_, limit := capOf(t, "a + b")
	values, arithmetic, matched := valuesOf(p, given{"a": 0.3, "b": 1e-200}), &policy.Arithmetic{}, make([]*policy.Rule, 1)
	assert.Zero(t, testing.AllocsPerRun(20, func() {
		matched = p.Action("drive").Match(matched[:0], values, arithmetic)
		arithmetic.Max(limit, values)
	}))
	assert.Len(t, matched, 1)
}

// Whatever compiles can be written out, read back, and means the same.
func FuzzCondition(f *testing.F) {
	for _, seed := range []string{"a + 2*b <= 0.3 || !door", `zone != "cell" && missing(a)`, "3*a != 1", "range<-1e9", "(((", "'"} {
		f.Add(seed, 0.1, 0.1)
	}
	f.Fuzz(func(t *testing.T, condition string, a, b float64) {
		p, err := compile(withCondition(condition))
		if err != nil || math.IsInf(a, 0) || math.IsInf(b, 0) {
			return
		}
		text := p.Text(p.Rules[0].When)
		again, err := compile(withCondition(text))
		if err != nil {
			require.Regexp(t, "at most 4096 characters|too large or too fine", err.Error())
			return
		}
		known := given{"a": a, "b": b, "range": 1, "gate": 1, "zone": 1, "next": 0}
		if !regexp.MustCompile(`\d{8}`).MatchString(text) { // a longer constant may be rounded when it is read back
			require.Equal(t, holds(p, known), holds(again, known), text)
		}
	})
}

func FuzzPolicy(f *testing.F) {
	stock, err := config.Policy("horismos", "")
	require.NoError(f, err)
	f.Add(string(stock.Text))
	f.Add(withCondition("a > 1") + "    cap: &c {speed: *c}\n")
	f.Fuzz(func(t *testing.T, text string) {
		if strings.Contains(text, "include") { // that would read this machine's files
			return
		}
		p, err := compile(text)
		if err != nil {
			require.Contains(t, err.Error(), "test")
			return
		}
		p.Unenforceable()
		require.NotEmpty(t, p.Canonical())
		for _, action := range p.Actions {
			action.Match(nil, make([]float64, len(p.Facts)), &policy.Arithmetic{})
		}
	})
}
