package verify

import (
	"cmp"
	"fmt"
	"math/big"
	"slices"
	"strings"

	"motionshield/pkg/policy"
)

// words says a region in plain language.
func (s *space) words(r region) string {
	var phrases []string
	first := func(test formula) policy.Slot {
		if test.Op == policy.Not {
			test = test.Args[0]
		}
		return slotsOf(test)[0]
	}
	lowerBoundFirst := func(a, b formula) int { return cmp.Or(cmp.Compare(first(a), first(b)), cmp.Compare(b.Signs, a.Signs)) }
	for _, test := range slices.SortedStableFunc(slices.Values(s.positive(r)), lowerBoundFirst) {
		phrases = append(phrases, s.phrase(test))
	}
	return cmp.Or(strings.Join(phrases, " and "), "the facts have any values")
}

func (s *space) phrase(test formula) string {
	verb := "is"
	if test.Op == policy.Not {
		test, verb = test.Args[0], "is not"
	}
	if test.Op == policy.Compare {
		relation := [...]string{"", "under ", "", "at most ", "over ", "", "at least "}[test.Signs]
		left := &policy.Linear{Terms: test.Sum.Terms, Constant: new(big.Rat)}
		phrase := fmt.Sprintf("%s is %s%s", s.SumText(left), relation, s.SumText(number(new(big.Rat).Neg(test.Sum.Constant))))
		if len(left.Terms) == 1 {
			phrase += " " + s.Facts[left.Terms[0].Slot].Unit
		}
		return strings.TrimSpace(phrase)
	}
	fact := &s.Facts[test.Slot]
	if test.Op == policy.Missing {
		return fact.Name + " " + verb + " missing"
	}
	return fmt.Sprintf("%s %s %v", fact.Name, verb, fact.Show(float64(test.Member)))
}

// positive says "zone is open_floor" where a region rules out every other value.
func (s *space) positive(r region) region {
	excluded := map[policy.Slot][]int{}
	for _, test := range r {
		if test.Op == policy.Not && test.Args[0].Op == policy.Is {
			excluded[test.Args[0].Slot] = append(excluded[test.Args[0].Slot], test.Args[0].Member)
		}
	}
	for slot, members := range excluded {
		if fact := &s.Facts[slot]; !fact.Optional && len(members) == int(fact.Highest) {
			left := 0
			for slices.Contains(members, left) {
				left++
			}
			r = tightest(append(slices.Clone(r), is(slot, left)))
		}
	}
	return r
}
