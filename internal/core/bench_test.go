package core_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"

	"motionshield/pkg/msgs"
)

type situation struct {
	name     string
	ranges   func(float64) float64
	measured *msgs.Twist
	command  *msgs.Twist
}

func situations() []situation {
	noise := rand.New(rand.NewPCG(1, 1))
	noisy := func(clean func(float64) float64) func(float64) float64 {
		return func(angle float64) float64 { return clean(angle) + 0.005*noise.NormFloat64() }
	}
	corridor := func(angle float64) float64 { return min(3, 0.139/math.Abs(math.Sin(angle))) }
	return []situation{
		{"room", noisy(wall(1)), twist(0.2, 0.25), twist(0.2, 0.3)},
		{"doorway", noisy(corridor), twist(0.2, 0.01), twist(0.2, 0.02)},
		{"capped", noisy(wall(0.17)), twist(0.18, 0.1), twist(0.22, 0.15)},
		{"swerving", noisy(wall(0.19)), twist(0.2, 0), twist(0.2, 1.2)},
		{"spinning", noisy(wall(0.14)), twist(0, 1.9), twist(0, 2)},
		{"blocked", noisy(ahead(0.3, math.Inf(-1))), twist(0, 0), twist(0.2, 0)},
	}
}

func (s situation) rig(tb testing.TB, beams int) (*rig, []byte) {
	r := newRig(tb)
	r.beams, r.ranges, r.measured = beams, s.ranges, *s.measured
	r.run(1000*ms, s.command.Linear.X, s.command.Angular.Z)
	r.now.ROS += 60 * ms
	return r, msgs.Append(nil, s.command)
}

// BenchmarkDecision is one command from its bytes to the output and its record.
func BenchmarkDecision(b *testing.B) {
	for _, s := range situations() {
		for _, beams := range []int{360, 1440, 14400} {
			b.Run(fmt.Sprint(s.name, "/", beams), func(b *testing.B) {
				r, _ := s.rig(b, beams)
				var commands [16][]byte // a planner never repeats itself exactly
				for i := range commands {
					commands[i] = msgs.Append(nil, twist(s.command.Linear.X*(1-0.003*float64(i)), s.command.Angular.Z+0.02*math.Sin(float64(i))))
				}
				receive := r.inputs["cmd_vel_in"].Receive
				b.ReportAllocs()
				for i := 0; b.Loop(); i++ {
					receive(r.now, commands[i%len(commands)])
				}
			})
		}
	}
}

// BenchmarkScan is one scan from its bytes to a new decision.
func BenchmarkScan(b *testing.B) {
	for _, s := range situations()[:2] {
		for _, beams := range []int{360, 1440, 14400} {
			b.Run(fmt.Sprint(s.name, "/", beams), func(b *testing.B) {
				r, _ := s.rig(b, beams)
				cdr, receive := msgs.Append(nil, r.scan()), r.inputs["scan"].Receive
				b.ReportAllocs()
				for b.Loop() {
					receive(r.now, cdr)
				}
			})
		}
	}
}

func TestDecisionDoesNotAllocate(t *testing.T) {
	for _, s := range situations() {
		r, cdr := s.rig(t, 360)
		receive := r.inputs["cmd_vel_in"].Receive
		assert.Zero(t, testing.AllocsPerRun(20, func() { receive(r.now, cdr) }), s.name)
	}
}
