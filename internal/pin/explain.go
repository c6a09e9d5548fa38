package pin

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"motionshield/config"
	"motionshield/internal/digest"
	"motionshield/pkg/policy"
)

const maxDifferences = 10

// explain says how a pin differs from what is present, and what to do. Unedited is true of a profile whose own text
// says what it said when it was pinned.
func explain(pinned, present Pin, pol *policy.Policy, unedited bool) string {
	switch keyed := digest.Keyed(pinned.Digest); {
	case keyed && !digest.Keyed(present.Digest):
		return "the pin was made with a key, and none is given"
	case !keyed && digest.Keyed(present.Digest):
		return "a key is given, and the pin was made without one"
	}
	var differences, stock []string
	if pinned.Settings[policySetting] != present.Settings[policySetting] {
		differences, stock = policyDifferences(pinned.Parts, present.Parts, pol)
	}
	for _, name := range differing(pinned.Settings, present.Settings) {
		was, is := pinned.Settings[name], present.Settings[name]
		if newDefault := unedited && was == ""; name != policySetting && !newDefault {
			differences = append(differences, fmt.Sprintf("%s was %s and is %s", name, cmp.Or(was, "unset"), cmp.Or(is, "unset")))
		}
	}
	if len(differences) == 0 {
		return "the key is another, or the pin was edited"
	}
	if more := len(differences) - maxDifferences; more > 0 {
		differences = append(differences[:maxDifferences], fmt.Sprintf("and %d more", more))
	}
	advice := "Review the change, then pin again with `shield pin`."
	if len(stock) > 0 {
		advice = fmt.Sprintf("An upgrade can change a stock policy (here %s): see the changelog. %s", strings.Join(stock, ", "), advice)
	} else if unedited {
		advice = "The profile itself is as it was pinned. " + advice
	}
	return strings.Join(differences, "; ") + ". " + advice
}

// policyDifferences names the parts that have changed, and the stock policies that may be the cause.
func policyDifferences(pinned, present map[string]string, pol *policy.Policy) (differences, stock []string) {
	places, everyStock := map[string]policy.Position{}, map[string]bool{}
	for _, part := range pol.Parts() {
		if places[partName(part)] = part.At; isStock(part.At) {
			everyStock[part.At.File] = true
		}
	}
	names, suspects := differing(pinned, present), map[string]bool{}
	if len(pinned) == 0 || len(names) == 0 {
		return []string{"the policy has changed"}, slices.Sorted(maps.Keys(everyStock))
	}
	for _, name := range names {
		change := " has changed"
		if pinned[name] == "" {
			change = " is new"
		} else if present[name] == "" {
			change = " is gone"
		}
		at := places[name]
		if at.Line != 0 {
			change += " (" + at.String() + ")"
		} else if present[name] == "" && !strings.HasPrefix(name, "fact ") { // it may have been in any of them
			maps.Copy(suspects, everyStock)
		}
		if differences = append(differences, name+change); isStock(at) {
			suspects[at.File] = true
		}
	}
	return differences, slices.Sorted(maps.Keys(suspects))
}

func isStock(at policy.Position) bool { return at.Line != 0 && config.IsStock(at.File) }

// differing lists the names that have another value in the two maps, or are in only one.
func differing(a, b map[string]string) []string {
	names := slices.AppendSeq(slices.Collect(maps.Keys(a)), maps.Keys(b))
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool { return a[name] == b[name] })
}
