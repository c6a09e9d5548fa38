//go:build z3 || ros

package verify

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
)

// This file writes random policies and decides them by brute force, in whole numbers and with no code of the product.
//
// Numbers count fortieths. Facts run from 0 to 0.3, and every comparison is a line x = c, y = c or x ± y = c with c a
// multiple of 0.1. The grid of fortieths has a point in every corner, edge and face that such lines make, so trying
// the grid is trying every real input. It includes 0.1 + 0.2 against 0.3, which floats get wrong.
const (
	tenth  = 4
	top    = 3 * tenth
	absent = -1 << 20
)

type input struct {
	action           string
	x, y, door, mode int // y and door may be absent
}

func grid() (inputs []input) {
	for _, action := range []string{"drive", "lift"} {
		for x := range top + 1 {
			for y := -1; y <= top; y++ {
				for choice := range 9 {
					in := input{action, x, y, []int{absent, 0, 1}[choice%3], choice / 3}
					if y < 0 {
						in.y = absent
					}
					inputs = append(inputs, in)
				}
			}
		}
	}
	return inputs
}

func spell(fortieths int) string { return fmt.Sprint(float64(fortieths) / 40) }

type test struct {
	text  string
	holds func(input) bool
}

func pick[T any](random *rand.Rand, from ...T) T { return from[random.IntN(len(from))] }

func randomComparison(random *rand.Rand) test {
	c, op := tenth*random.IntN(4), pick(random, "<", "<=", ">", ">=", "==", "!=", "<", ">")
	form := pick(random, []struct {
		text string
		x, y int // the text means x*X + y*Y op c
	}{
		{"x " + op + " " + spell(c), 1, 0},
		{"y " + op + " " + spell(c), 0, 1},
		{"3 * x " + op + " " + spell(3*c), 1, 0},
		{"-" + spell(7*c) + " " + op + " y * -7", 0, 1},
		{"x + y " + op + " " + spell(c), 1, 1},
		{"x " + op + " y + " + spell(c), 1, -1},
		{"0.1 * (y - x) " + op + " 0.1 * " + spell(c), -1, 1},
	}...)
	return test{form.text, func(in input) bool {
		d := form.x*in.x + form.y*in.y - c
		return (form.y == 0 || in.y != absent) &&
			(d < 0 && (op[0] == '<' || op == "!=") || d > 0 && (op[0] == '>' || op == "!=") || d == 0 && op[1:] == "=" && op != "!=")
	}}
}

func randomTest(random *rand.Rand, depth int) test {
	if depth > 0 && random.IntN(3) > 0 {
		a, b := randomTest(random, depth-1), randomTest(random, depth-1)
		and := test{"(" + a.text + " && " + b.text + ")", func(in input) bool { return a.holds(in) && b.holds(in) }}
		return pick(random, and, and,
			test{"(" + a.text + " || " + b.text + ")", func(in input) bool { return a.holds(in) || b.holds(in) }},
			test{"!(" + a.text + ")", func(in input) bool { return !a.holds(in) }})
	}
	if random.IntN(5) < 3 {
		return randomComparison(random)
	}
	mode := random.IntN(3)
	return pick(random,
		test{"door", func(in input) bool { return in.door == 1 }},
		test{"door != true", func(in input) bool { return in.door == 0 }},
		test{"missing(door)", func(in input) bool { return in.door == absent }},
		test{"missing(y)", func(in input) bool { return in.y == absent }},
		test{fmt.Sprintf(`mode == "m%d"`, mode), func(in input) bool { return in.mode == mode }},
		test{fmt.Sprintf(`"m%d" != mode`, mode), func(in input) bool { return in.mode != mode }})
}

// A clause is a rule or an invariant. Its cap, if any, is on x.
type clause struct {
	name, on string
	when     test
	require  bool
	verdict  int // 0 for deny to 3 for allow; -1 in an invariant that only caps
	capText  string
	cap      func(input) int
	obliges  bool
}

func (c *clause) appliesTo(action string) bool { return c.on == "" || c.on == action }
func (c *clause) matches(in input) bool {
	return c.appliesTo(in.action) && c.when.holds(in) != c.require
}

func randomClause(random *rand.Rand, name string) clause {
	return clause{name: name, on: pick(random, "", "", "", "drive", "drive", "lift"), when: randomTest(random, 2), verdict: random.IntN(4)}
}

func (c *clause) addCap(random *rand.Rand) {
	constant, offset := tenth*random.IntN(4), tenth*(random.IntN(3)-1)
	c.capText, c.cap = spell(constant), func(input) int { return constant }
	if random.IntN(3) == 0 {
		c.capText, c.cap = "y + "+spell(offset), func(in input) int { return in.y + offset }
	}
}

func randomRule(random *rand.Rand, name string) clause {
	c := randomClause(random, name)
	if c.verdict == 2 || c.verdict == 1 && random.IntN(3) == 0 {
		c.addCap(random)
	}
	c.require, c.obliges = c.verdict == 0 && random.IntN(3) == 0, random.IntN(6) == 0
	return c
}

type sketch struct{ rules, invariants []clause }

func randomSketch(random *rand.Rand) (s sketch) {
	for i := range 1 + random.IntN(5) {
		s.rules = append(s.rules, randomRule(random, fmt.Sprint("r", i)))
	}
	if random.IntN(2) == 0 {
		s.rules = append(s.rules, clause{name: "rest", when: test{"true", func(input) bool { return true }}, verdict: 3})
	}
	invariant := randomClause(random, "i")
	if random.IntN(2) == 0 { // one that has a fair chance of holding
		invariant.when, invariant.on, invariant.verdict = s.rules[0].when, s.rules[0].on, s.rules[0].verdict
	}
	if random.IntN(3) == 0 {
		invariant.verdict = -1
		invariant.addCap(random)
	}
	return sketch{s.rules, []clause{invariant}}
}

func verdictName(verdict int) string {
	return []string{"deny", "approval_required", "allow_with_constraints", "allow"}[verdict]
}

func (s sketch) yaml() string {
	text := `facts:
  x: {type: number, min: 0, max: 0.3}
  y: {type: number, min: 0, max: 0.3, optional: true}
  door: {type: bool, optional: true}
  mode: {type: enum, values: [m0, m1, m2]}
`
	write := func(heading, verdictKey string, clauses []clause) {
		text += heading + ":\n"
		for _, c := range clauses {
			keys := []string{"name: " + c.name, "when: '" + c.when.text + "'"}
			if c.require {
				keys[1] = "require: '" + c.when.text + "'"
			} else if c.verdict >= 0 {
				keys = append(keys, verdictKey+": "+verdictName(c.verdict))
			}
			if c.on != "" {
				keys = append(keys, "on: ["+c.on+"]")
			}
			if c.cap != nil {
				keys = append(keys, "cap: {x: "+c.capText+"}")
			}
			if c.obliges {
				keys = append(keys, "obligations: [honk]")
			}
			text += "  - {" + strings.Join(keys, ", ") + "}\n"
		}
	}
	write("rules", "then", s.rules)
	write("invariants", "must", s.invariants)
	return text
}

const uncapped = 1 << 20

type result struct {
	verdict, cap     int
	matched, obliged bool
}

func (s sketch) matching(in input) (set uint) {
	for i := range s.rules {
		if s.rules[i].matches(in) {
			set |= 1 << i
		}
	}
	return set
}

func (s sketch) decide(in input, set uint) result {
	r, denialObliges := result{verdict: 3, cap: uncapped, matched: set != 0}, false
	for i := range s.rules {
		if c := &s.rules[i]; set>>i&1 == 1 {
			r.verdict, r.obliged = min(r.verdict, c.verdict), r.obliged || c.obliges
			denialObliges = denialObliges || c.obliges && c.verdict == 0
			if c.cap != nil {
				r.cap = min(r.cap, c.cap(in))
			}
		}
	}
	if r.verdict == 0 || r.cap < 0 || !r.matched {
		return result{0, uncapped, r.matched, denialObliges}
	}
	return r
}

func (s sketch) at(in input) result { return s.decide(in, s.matching(in)) }

func (r result) looserThan(other result) bool {
	return r.verdict > other.verdict || r.verdict > 0 && (r.cap > other.cap || other.obliged && !r.obliged)
}

// flaws names every finding that the proofs should make.
func (s sketch) flaws(inputs []input, old sketch) map[string]bool {
	found, invariant := map[string]bool{}, s.invariants[0]
	note := func(flaw string, present bool) {
		if present {
			found[flaw] = true
		}
	}
	named := func(action string) bool {
		return !slices.ContainsFunc(s.rules, func(c clause) bool { return c.on != "" }) ||
			slices.ContainsFunc(s.rules, func(c clause) bool { return c.on == action })
	}
	var fires, matters uint
	sets, excludes := map[uint]bool{}, false
	for _, in := range inputs {
		if !named(in.action) && invariant.on != in.action && !slices.ContainsFunc(s.rules, func(c clause) bool { return c.on == "" && c.verdict > 0 }) {
			continue
		}
		set := s.matching(in)
		r, noY, noDoor := s.decide(in, set), in, in
		noY.y, noDoor.door, sets[set], fires = absent, absent, true, fires|set
		note("gap", !r.matched && named(in.action))
		note("fails_open y", s.at(noY).looserThan(r))
		note("fails_open door", s.at(noDoor).looserThan(r))
		note("widens", r.looserThan(old.at(in)))
		for i := range s.rules {
			if (set&^matters)>>i&1 == 1 && s.decide(in, set&^(1<<i)) != r {
				matters |= 1 << i
			}
		}
		if invariant.matches(in) && (invariant.cap == nil || in.x > invariant.cap(in)) {
			excludes = true
			note("invariant i", invariant.cap == nil && r.verdict != invariant.verdict || invariant.cap != nil && r.verdict > 0 && r.cap > invariant.cap(in))
		}
	}
	note("vacuous i", !excludes)
	for i, a := range s.rules {
		note("dead "+a.name, matters>>i&1 == 0)
		note("vacuous "+a.name, a.require && fires>>i&1 == 0)
		for j, b := range s.rules {
			for set := range sets {
				note("overlap "+a.name+" "+b.name, a.verdict < b.verdict && set>>i&1 == 1 && set>>j&1 == 1)
			}
		}
	}
	return found
}
