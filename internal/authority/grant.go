// Package authority knows who may ask for what: principals, their grants and budgets, and what awaits approval.
// It reads no clock; times are monotonic and are handed in.
package authority

import (
	"cmp"
	"math"
	"slices"
	"time"
)

const never = time.Duration(math.MaxInt64)

// Caps bound a proposal. Zero is no cap.
type Caps struct {
	Speed    float64 `json:"max_speed,omitempty" jsonschema:"m/s"`
	TurnRate float64 `json:"max_turn_rate,omitempty" jsonschema:"rad/s"`
	Force    float64 `json:"max_force,omitempty" jsonschema:"N"`
}

// Highest is a cap as a bound to compare with.
func Highest(limit float64) float64 { return cmp.Or(limit, math.MaxFloat64) }

// Grant is a principal's standing authority, from the profile or delegated by another principal.
type Grant struct {
	Name       string
	Scopes     []string
	Caps       Caps
	Supervised bool

	parent  *Grant
	expires time.Duration
	*account
}

type account struct{ budget, period, spent, periodBegan time.Duration }

// Allows reports whether the scope is among the grant's.
func (g *Grant) Allows(scope string) bool { return slices.Contains(g.Scopes, scope) }

// Delegated reports whether another principal made the grant.
func (g *Grant) Delegated() bool { return g.parent != nil }

// Root is the profile's principal that the grant descends from.
func (g *Grant) Root() string {
	if g.parent == nil {
		return g.Name
	}
	return g.parent.Root()
}

// Lasts is how long the grant has to run; expires is false if it has no end.
func (g *Grant) Lasts(now time.Duration) (left time.Duration, expires bool) {
	return g.expires - now, g.expires != never
}

// Expired reports whether the grant, or one that it descends from, has run out.
func (g *Grant) Expired(now time.Duration) bool {
	return now >= g.expires || g.parent != nil && g.parent.Expired(now)
}

// BudgetLeft is how long the principal may still keep the robot moving. A delegate spends its parent's time too.
func (g *Grant) BudgetLeft(now time.Duration) time.Duration {
	left := g.budget
	if now-g.periodBegan < g.period {
		left = max(g.budget-g.spent, 0)
	}
	if g.parent != nil {
		return min(left, g.parent.BudgetLeft(now))
	}
	return left
}

// Spend charges motion to the grant and to all that it descends from. A period begins with its first motion.
func (g *Grant) Spend(now, motion time.Duration) {
	for ; g != nil; g = g.parent {
		if g.spent == 0 || now-g.periodBegan >= g.period {
			g.spent, g.periodBegan = 0, now
		}
		g.spent += motion
	}
}
