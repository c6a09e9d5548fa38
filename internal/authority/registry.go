package authority

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"motionshield/internal/profile"
)

// Limits on delegation.
const (
	maxDelegates = 32 // under one of the profile's principals
	maxDepth     = 4
	maxLifetime  = 24 * time.Hour
)

// Hash is how a token is stored. Tokens are random, so an unsalted hash gives nothing away.
func Hash(token string) string {
	sum := sha256.Sum256([]byte(token))
	return hex.EncodeToString(sum[:])
}

// Registry turns a topic or a token into a Grant.
type Registry struct {
	named   map[string]*Grant
	byHash  map[string]*Grant
	expires map[string]time.Time // of the profile's tokens, by hash
}

// NewRegistry holds a profile's principals.
func NewRegistry(principals []profile.Principal) *Registry {
	r := &Registry{map[string]*Grant{}, map[string]*Grant{}, map[string]time.Time{}}
	for _, p := range principals {
		grant := Grant{
			Name: p.Name, Scopes: p.Scopes, Caps: Caps{p.MaxSpeed, p.MaxTurnRate, p.MaxForce}, Supervised: p.Supervised,
			expires: never, account: &account{budget: p.Budget.Duration(), period: p.BudgetPeriod.Duration()},
		}
		r.named[p.Name] = &grant
		if p.TokenSHA256 != "" {
			r.byHash[p.TokenSHA256], r.expires[p.TokenSHA256] = new(grant), p.Expires // it expires apart, and shares the account
		}
	}
	return r
}

// Named is the grant of a principal known by the channel it speaks on, or nil.
func (r *Registry) Named(name string) *Grant { return r.named[name] }

// Authenticate finds a token's grant. The wall time serves only to read the expiry dates in the profile.
func (r *Registry) Authenticate(token string, wall time.Time, now time.Duration) (*Grant, error) {
	hash := Hash(token)
	grant := r.byHash[hash]
	if grant == nil || token == "" {
		return nil, errors.New("the token is missing or unknown")
	}
	if date, dated := r.expires[hash]; dated {
		// Setting the wall clock back must not revive a token, so its end only ever comes nearer.
		grant.expires = min(grant.expires, now+min(date.Sub(wall), never/2))
	}
	if grant.Expired(now) {
		return nil, errors.New("the token has expired")
	}
	return grant, nil
}

// Terms are what a principal hands on. A cap left at zero is the parent's.
type Terms struct {
	Name   string   `json:"name" jsonschema:"what the record calls the delegate"`
	Scopes []string `json:"scopes" jsonschema:"some of your own"`
	Caps
	Budget   float64 `json:"budget" jsonschema:"seconds of motion, taken from yours as they are used"`
	Lifetime float64 `json:"lifetime" jsonschema:"seconds until the grant expires"`
}

// Narrow makes the grant that the terms describe, unless it would be wider than its parent in any way.
func (r *Registry) Narrow(parent *Grant, terms Terms, now time.Duration) (*Grant, error) {
	maps.DeleteFunc(r.byHash, func(_ string, g *Grant) bool { return g.Delegated() && g.Expired(now) })
	name := parent.Name + "/" + terms.Name
	if err := r.roomFor(parent, name); err != nil {
		return nil, err
	}
	if !profile.PrincipalName.MatchString(terms.Name) {
		return nil, errors.New("the name must be 1 to 40 letters, digits, dots, dashes or underscores")
	}
	if i := slices.IndexFunc(terms.Scopes, func(scope string) bool { return !parent.Allows(scope) }); i >= 0 {
		return nil, fmt.Errorf("%s does not hold the scope %.40q", parent.Name, terms.Scopes[i])
	}
	caps := Caps{cmp.Or(terms.Speed, parent.Caps.Speed), cmp.Or(terms.TurnRate, parent.Caps.TurnRate), cmp.Or(terms.Force, parent.Caps.Force)}
	left, _ := parent.Lasts(now)
	for _, term := range []struct {
		name        string
		asked, held float64
	}{
		{"max_speed", caps.Speed, Highest(parent.Caps.Speed)},
		{"max_turn_rate", caps.TurnRate, Highest(parent.Caps.TurnRate)},
		{"max_force", caps.Force, Highest(parent.Caps.Force)},
		{"budget", terms.Budget, parent.BudgetLeft(now).Seconds()},
		{"lifetime", terms.Lifetime, min(left, maxLifetime).Seconds()},
	} {
		if !(term.asked >= 0 && term.asked <= term.held) {
			return nil, fmt.Errorf("%s is %g, but %s can give only 0 to %.6g", term.name, term.asked, parent.Name, term.held)
		}
	}
	return &Grant{
		Name: name, Scopes: slices.Compact(slices.Sorted(slices.Values(terms.Scopes))), Caps: caps, Supervised: parent.Supervised,
		parent: parent, expires: now + profile.Seconds(terms.Lifetime).Duration(),
		account: &account{budget: profile.Seconds(terms.Budget).Duration(), period: never},
	}, nil
}

func (r *Registry) roomFor(parent *Grant, name string) error {
	delegates := 0
	for _, g := range r.byHash {
		if g.Name == name {
			return fmt.Errorf("%s already exists", name)
		}
		if g.Delegated() && g.Root() == parent.Root() {
			delegates++
		}
	}
	if delegates >= maxDelegates || strings.Count(parent.Name, "/") >= maxDepth {
		return fmt.Errorf("a principal has at most %d delegates at a time, %d deep", maxDelegates, maxDepth)
	}
	return nil
}

// Issue makes a token stand for a narrowed grant.
func (r *Registry) Issue(grant *Grant, token string) { r.byHash[Hash(token)] = grant }
