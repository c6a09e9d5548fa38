package gate_test

import (
	"fmt"
	"testing"

	"motionshield/pkg/gate"
	"motionshield/pkg/perception"
)

// A whole decision under 15 rules: stating the facts, checking their ranges, the rules and the caps.
func BenchmarkFifteenRules(b *testing.B) {
	text := rules
	for i := range 5 {
		text += fmt.Sprintf("  - {name: a%d, on: drive, when: speed > 0.%d && person < 0.1%d || floor == 'icy', then: deny}\n", i, i, i)
		text += fmt.Sprintf("  - {name: b%d, on: drive, when: lit && person + 2 * speed < 1.%d, then: approval_required}\n", i, i)
	}
	crowd := "facts:\n"
	crowded := text
	for i := range 1000 {
		crowd += fmt.Sprintf("  f%d: {type: number}\n", i)
		crowded += fmt.Sprintf("  - {name: f%d, on: lift, when: f%d > 1, then: deny}\n", i, i)
	}
	for _, c := range []struct {
		name, policy string
		proposal     *proposal
	}{
		{"allowed", text, drive(set(person, 3))},
		{"capped", text, drive(set(person, 0.7123456789123), limit(speed, 0.5))},
		{"cap_needs_exact_arithmetic", text, drive(set(person, 0.7))},
		{"beside_1000_facts_of_another_action", crowd + crowded, drive(set(person, 3))},
	} {
		b.Run(c.name, func(b *testing.B) {
			g, world, d := newGate(b, c.policy), &perception.WorldState{}, &gate.Decision{}
			b.ReportAllocs()
			for b.Loop() {
				g.Decide(c.proposal, world, d)
			}
		})
	}
}
