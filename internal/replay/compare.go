package replay

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"motionshield/pkg/policy"
)

// Outputs nearer than this, in m/s or rad/s, are the same to a robot.
const sameSpeed = 0.001

// Comparison lists the proposals to which another profile gives a different verdict or output.
type Comparison struct {
	Profile   string                 `json:"profile"`
	Decisions map[policy.Verdict]int `json:"decisions"`
	Changed   int                    `json:"changed"`
	Changes   []*Change              `json:"changes"`

	open *Change
}

// Change is a run of proposals that change in the same way. Its motions are from the first.
type Change struct {
	Start     float64 `json:"start"`
	End       float64 `json:"end"`
	Proposals int     `json:"proposals"`
	Proposed  Motion  `json:"proposed"`
	From      Outcome `json:"from"`
	To        Outcome `json:"to"` // under the other profile
}

// Outcome is what one profile makes of a proposal.
type Outcome struct {
	Decision   policy.Verdict `json:"decision"`
	Violations []string       `json:"violations"`
	Admitted   Motion         `json:"admitted"`
}

// String gives the verdict, its rules and the output.
func (o Outcome) String() string {
	if len(o.Violations) == 0 {
		return fmt.Sprintf("%s, %s", o.Decision, o.Admitted)
	}
	return fmt.Sprintf("%s (%s), %s", o.Decision, strings.Join(o.Violations, ", "), o.Admitted)
}

func (o Outcome) like(other Outcome) bool {
	return o.Decision == other.Decision && slices.Equal(o.Violations, other.Violations)
}

// answer is a profile's outcome for one message. A profile that does not take the message as a proposal admits nothing.
type answer struct {
	Outcome
	proposed Motion
	given    bool
}

func (c *Comparison) add(now time.Duration, from, to answer) {
	if !from.given && !to.given {
		return
	}
	a, b := from.Admitted, to.Admitted
	if from.Decision == to.Decision &&
		max(math.Abs(a.Speed-b.Speed), math.Abs(a.TurnRate-b.TurnRate), math.Abs(a.JointSpeed-b.JointSpeed)) < sameSpeed {
		c.open = nil
		return
	}
	if c.open == nil || !c.open.From.like(from.Outcome) || !c.open.To.like(to.Outcome) {
		c.open = &Change{Start: now.Seconds(), Proposed: cmp.Or(from.proposed, to.proposed), From: from.Outcome, To: to.Outcome}
		c.Changes = append(c.Changes, c.open)
	}
	c.open.End = now.Seconds()
	c.open.Proposals++
	c.Changed++
}
