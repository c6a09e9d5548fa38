package profile

import (
	"net/netip"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Scopes lists what a principal can be entitled to. Each is the name of an agent tool.
func Scopes() []string {
	return []string{"state", "audit", "drive", "go_to", "move_joint", "move_tool", "grasp", "release", "approve", "delegate"}
}

// Agents turns on the agent tools, and says who may use which.
type Agents struct {
	Listen          string      `yaml:"listen,omitempty"` // a loopback address for MCP over HTTP; off if empty
	Input           string      `yaml:"input,omitempty"`  // the one of `inputs` that agents drive through
	ApprovalTimeout Seconds     `yaml:"approval_timeout"`
	Principals      []Principal `yaml:"principals"`
}

// UnmarshalYAML fills in defaults.
func (a *Agents) UnmarshalYAML(decode func(any) error) error {
	type plain Agents
	*a = Agents{ApprovalTimeout: 120}
	return decode((*plain)(a))
}

// Principal is someone who may propose. A cap of zero is no cap.
type Principal struct {
	Name         string   `yaml:"name"`
	Scopes       []string `yaml:"scopes,flow"`
	MaxSpeed     float64  `yaml:"max_speed,omitempty"`
	MaxTurnRate  float64  `yaml:"max_turn_rate,omitempty"` // rad/s, of the base or of a joint
	MaxForce     float64  `yaml:"max_force,omitempty"`     // N
	Budget       Seconds  `yaml:"budget"`                  // of motion in each period
	BudgetPeriod Seconds  `yaml:"budget_period"`
	Supervised   bool     `yaml:"supervised,omitempty"` // a fact for the policy; the stock one then asks for approval
	Topic        string   `yaml:"topic,omitempty"`      // std_msgs/String; whoever publishes here is this principal
	TokenSHA256  string   `yaml:"token_sha256,omitempty"`
	TokenExpires string   `yaml:"token_expires,omitempty"`

	// Expires is TokenExpires as a time.
	Expires time.Time `yaml:"-" json:"-"`
}

// UnmarshalYAML fills in defaults.
func (p *Principal) UnmarshalYAML(decode func(any) error) error {
	type plain Principal
	*p = Principal{Budget: 600, BudgetPeriod: 3600}
	return decode((*plain)(p))
}

func (a *Agents) has(name string) bool {
	return slices.ContainsFunc(a.Principals, func(p Principal) bool { return p.Name == name })
}

func (a *Agents) check(c checker, p *Profile) {
	if address, err := netip.ParseAddrPort(a.Listen); a.Listen != "" && (err != nil || !address.Addr().IsLoopback()) {
		c.at("listen").fail("is %q; it must be a loopback address and port, such as 127.0.0.1:8765", a.Listen)
	}
	if p.Base != nil && a.Input == "" && len(p.Inputs) == 1 {
		a.Input = p.Inputs[0].Name
	}
	if p.Base != nil && !slices.ContainsFunc(p.Inputs, func(in Input) bool { return in.Name == a.Input }) {
		c.at("input").fail("must name the one of the profile's inputs that agents drive through")
	}
	c.at("approval_timeout").seconds(a.ApprovalTimeout, 1, 3600)
	c.at("principals").count(len(a.Principals), 64)
	names, credentials := map[string]bool{}, map[string]bool{}
	for i := range a.Principals {
		c.item("principals", i).at("name").unique(a.Principals[i].Name, names)
		a.Principals[i].check(c.item("principals", i), credentials)
	}
}

var (
	sha256Hex = regexp.MustCompile(`^[0-9a-f]{64}$`)
	// PrincipalName keeps names fit for a log line, and leaves "/" to join a delegate to its parent.
	PrincipalName = regexp.MustCompile(`^[\w.-]{1,40}$`)
)

func (p *Principal) check(c checker, credentials map[string]bool) {
	if !PrincipalName.MatchString(p.Name) {
		c.at("name").fail("must be 1 to 40 letters, digits, dots, dashes or underscores")
	}
	for i := range p.Scopes {
		c.at("scopes", strconv.Itoa(i)).choice(&p.Scopes[i], Scopes()...)
	}
	c.at("max_speed").optional(p.MaxSpeed, 0.001, 10)
	c.at("max_turn_rate").optional(p.MaxTurnRate, 0.001, 20)
	c.at("max_force").optional(p.MaxForce, 0.001, 10000)
	c.at("budget_period").seconds(p.BudgetPeriod, 1, 1e7)
	c.at("budget").seconds(p.Budget, 0, 1e7)
	if p.Topic != "" {
		c.at("topic").topic(p.Topic)
		c.at("topic").unique(p.Topic, credentials)
	}
	if p.TokenSHA256 == "" && p.TokenExpires == "" {
		return
	}
	if p.TokenSHA256 = strings.ToLower(p.TokenSHA256); !sha256Hex.MatchString(p.TokenSHA256) {
		c.at("token_sha256").fail("must be the 64 hex digits of a token's SHA-256; `shield token` makes one")
	} else {
		c.at("token_sha256").unique(p.TokenSHA256, credentials)
	}
	var err error
	if p.Expires, err = time.Parse(time.RFC3339, p.TokenExpires); err != nil {
		c.at("token_expires").fail("must be a time with its zone, such as 2030-01-31T18:00:00Z; every token expires")
	}
}
