package verify

import (
	"math"
	"math/big"
	"slices"

	"motionshield/pkg/gate"
	"motionshield/pkg/policy"
)

// nearest is the finite float closest to a value.
func nearest(value *big.Rat) float64 {
	rounded, _ := value.Float64()
	return min(max(rounded, -math.MaxFloat64), math.MaxFloat64)
}

// unspellable is the first fact whose value no line of JSON can give, such as a third, or -1.
func (v *prover) unspellable(at point) int {
	return slices.IndexFunc(at[:v.bound], func(value *big.Rat) bool {
		if value == nil || shortDecimal(value) {
			return false
		}
		return policy.Exact(nearest(value)).Cmp(value) != 0
	})
}

// shortDecimal is true of numbers under a billion with at most six places. A float keeps all of 15 digits.
func shortDecimal(n *big.Rat) bool {
	return math.Abs(roughly(n)) < 1e9 && 1_000_000%n.Denom().Int64() == 0
}

// example finds an input where the formula holds, in decimals if it can.
func (v *prover) example(f formula) (point, bool) {
	at, found := v.solver.find(f)
	for moved := found; moved; {
		slot := v.unspellable(at)
		if slot < 0 {
			break
		}
		moved = false
		for _, decimal := range decimalsNear(at[slot]) {
			pinned := allOf(f, compare(policy.Slot(slot).Sum(), policy.Zero, number(decimal)))
			if next, possible := v.solver.find(pinned); possible {
				at, f, moved = next, pinned, true
				break
			}
		}
	}
	return at, found
}

// decimalsNear gives values on both sides, the shortest first.
func decimalsNear(value *big.Rat) (decimals []*big.Rat) {
	centre := nearest(value)
	candidates := []float64{}
	for _, places := range []int{0, 1, 2, 3, 6, 9, 12} {
		scale := math.Pow10(places)
		candidates = append(candidates, math.Floor(centre*scale)/scale, math.Ceil(centre*scale)/scale)
	}
	for _, candidate := range append(candidates, centre, math.Nextafter(centre, math.Inf(1)), math.Nextafter(centre, math.Inf(-1))) {
		if !math.IsInf(candidate, 0) {
			decimals = append(decimals, policy.Exact(candidate))
		}
	}
	return decimals
}

// caseOf writes some of a point's facts as a line for `shield check`.
func (v *prover) caseOf(action string, at point, slots []policy.Slot) gate.Case {
	c := gate.Case{Action: action, Facts: map[string]any{}}
	for _, slot := range slots {
		if fact := &v.space.Facts[slot]; at[slot] != nil {
			c.Facts[fact.Name] = fact.Show(nearest(at[slot]))
		}
	}
	return c
}

// witnessed completes a finding with the facts that the policy declares or the action needs, and any others.
func (v *prover) witnessed(f Finding, a *policy.Action, at point, others ...policy.Slot) Finding {
	f.Witness = v.caseOf(a.Name, at, slices.Concat(declared(v.policy), a.Uses, others))
	f.Rounded = v.unspellable(at) >= 0
	return f
}
