package verify

import (
	"math"

	"motionshield/pkg/policy"
)

// bound is a range, a little too wide, outside which a fact makes some condition false. Testing bounds clears most
// rules at a small part of the cost of evaluating them exactly.
type bound struct {
	slot      policy.Slot
	low, high float64
}

// boundsOf appends a bound for each test of one fact that the formula cannot hold without.
func boundsOf(bounds []bound, f formula) []bound {
	switch {
	case f.Op == policy.All || f.Op == policy.Any && len(f.Args) == 1:
		for _, arg := range f.Args {
			bounds = boundsOf(bounds, arg)
		}
	case f.Op == policy.Is:
		bounds = append(bounds, bound{f.Slot, float64(f.Member), float64(f.Member)})
	case f.Op == policy.Compare && len(f.Sum.Terms) == 1 && f.Sum.Terms[0].Factor.Sign() > 0:
		threshold := -roughly(f.Sum.Constant) / roughly(f.Sum.Terms[0].Factor)
		b, slack := bound{f.Sum.Terms[0].Slot, math.Inf(-1), math.Inf(1)}, math.Abs(threshold)*doubt
		if f.Signs&policy.Negative == 0 {
			b.low = threshold - slack
		}
		if f.Signs&policy.Positive == 0 {
			b.high = threshold + slack
		}
		bounds = append(bounds, b)
	}
	return bounds
}

// apartFrom reports that two rulings plainly never match one input.
func (r *ruling) apartFrom(other *ruling) bool {
	for _, a := range r.bounds {
		for _, b := range other.bounds {
			if a.slot == b.slot && (a.high < b.low || b.high < a.low) {
				return true
			}
		}
	}
	return false
}

// excludes reports that the ruling plainly does not match the values of a point.
func (r *ruling) excludes(values []float64) bool {
	for _, b := range r.bounds {
		if values[b.slot] < b.low || values[b.slot] > b.high {
			return true
		}
	}
	return false
}

// roughly gives NaN for a missing fact, which no bound rules out.
func (p point) roughly() []float64 {
	values := make([]float64, len(p))
	for slot, value := range p {
		if values[slot] = math.NaN(); value != nil {
			values[slot] = roughly(value)
		}
	}
	return values
}
