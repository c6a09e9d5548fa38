package policy

import "math"

// A step jumps to another step, or to one of these ends.
const (
	holds int32 = -1
	fails int32 = -2
)

// step is one test in a program. A missing fact is NaN, which fails every test.
type step struct {
	low, high float64 // the fact in slot lies between these, inclusive
	sum       *Linear // if set, the test is on its sign instead
	slot      Slot
	minus     Slot // if not negative, the interval is for slot's fact minus this one
	yes, no   int32
	signs     Signs
}

// program is conditions flattened into jumps, which spares evaluation any recursion or indirect call.
type program []step

func (p program) run(next int32, values []float64, arithmetic *Arithmetic) bool {
	for next >= 0 {
		s := &p[next]
		var passed bool
		if s.sum != nil {
			passed = arithmetic.sign(s.sum, values)&s.signs != 0
		} else {
			value := values[s.slot]
			if s.minus >= 0 {
				value -= values[s.minus]
			}
			passed = value >= s.low && value <= s.high
		}
		if next = s.no; passed {
			next = s.yes
		}
	}
	return next == holds
}

// add compiles a condition that goes on to yes or no, and returns where it starts.
func (p *program) add(c *Condition, yes, no int32) int32 {
	switch c.Op {
	case All:
		for i := len(c.Args) - 1; i >= 0; i-- {
			yes = p.add(c.Args[i], yes, no)
		}
		return yes
	case Any:
		for i := len(c.Args) - 1; i >= 0; i-- {
			no = p.add(c.Args[i], yes, no)
		}
		return no
	case Not:
		return p.add(c.Args[0], no, yes)
	case Missing:
		return p.push(step{low: math.Inf(-1), high: math.Inf(1), slot: c.Slot, minus: -1, yes: no, no: yes})
	case Is:
		return p.push(step{low: float64(c.Member), high: float64(c.Member), slot: c.Slot, minus: -1, yes: yes, no: no})
	default:
		return p.addComparison(c.Sum, c.Signs, yes, no)
	}
}

// addComparison uses plain floats where they are exact: for a fact against a threshold or against another fact.
func (p *program) addComparison(sum *Linear, signs Signs, yes, no int32) int32 {
	s := step{minus: -1, yes: yes, no: no}
	switch terms := sum.Terms; {
	case len(terms) == 1 && terms[0].is(1):
		s.slot = terms[0].Slot
	case len(terms) == 2 && terms[0].is(1) && terms[1].is(-1) && sum.Constant.Sign() == 0:
		s.slot, s.minus = terms[0].Slot, terms[1].Slot
	default:
		return p.push(step{sum: sum, signs: signs, yes: yes, no: no})
	}
	if signs == Negative|Positive {
		return p.addComparison(sum, Negative, yes, p.addComparison(sum, Positive, yes, no))
	}
	s.low, s.high = -sum.constant, -sum.constant
	if signs&Zero == 0 {
		s.low, s.high = math.Nextafter(s.low, math.Inf(1)), math.Nextafter(s.high, math.Inf(-1))
	}
	if signs&Negative != 0 {
		s.low = math.Inf(-1)
	}
	if signs&Positive != 0 {
		s.high = math.Inf(1)
	}
	return p.push(s)
}

func (p *program) push(s step) int32 {
	*p = append(*p, s)
	return int32(len(*p) - 1)
}
