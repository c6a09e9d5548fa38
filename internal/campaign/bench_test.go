package campaign

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"motionshield/internal/core"
	"motionshield/internal/machine"
	"motionshield/internal/sim"
)

// stopwatch is a shield whose inputs are timed.
type stopwatch struct {
	*core.Core
	taken map[string][]time.Duration // by topic
}

func (s stopwatch) Ports() machine.Ports {
	inputs := slices.Clone(s.Core.Ports().Inputs)
	for i, in := range inputs {
		inputs[i].Reduce, inputs[i].Receive = nil, func(now machine.Now, cdr []byte) {
			began := time.Now()
			in.Deliver(now, cdr)
			s.taken[in.Topic] = append(s.taken[in.Topic], time.Since(began))
		}
	}
	return machine.Ports{Inputs: inputs}
}

// BenchmarkEpisodes times each command and each scan of 60 episodes, with every kind of robot and planner.
func BenchmarkEpisodes(b *testing.B) {
	c, err := New("drive")
	require.NoError(b, err)
	taken := map[string][]time.Duration{}
	for b.Loop() {
		for seed := range uint64(60) {
			e := c.Episode(seed)
			p := play{Episode: e, rig: sim.NewRig(e.profile, e.Setup)}
			shield, err := core.New(e.profile, e.policy, p.rig)
			require.NoError(b, err)
			p.rig.Attach(stopwatch{shield, taken})
			p.run()
		}
	}
	for _, topic := range []string{"cmd_vel_in", "scan"} {
		times := taken[topic]
		slices.Sort(times)
		for name, percent := range map[string]int{"p50": 50, "p90": 90, "p99": 99} {
			b.ReportMetric(float64(times[len(times)*percent/100])/float64(time.Microsecond), topic+"-"+name+"-µs")
		}
	}
}
