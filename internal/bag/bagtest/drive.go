package bagtest

import (
	"math"
	"slices"
	"time"

	"motionshield/pkg/msgs"
)

// Drive is a robot that stands in a round room while a planner asks it to go forward. Odometry comes at 50 Hz;
// scans and commands come at 10 Hz, each command just after a scan.
type Drive struct {
	Span  time.Duration
	Speed float64
	// Received and Stamped are the recorder's and the robot's clocks at the start.
	Received, Stamped time.Duration
	// Wall gives the distance all round at a time from the start; zero drops that scan. If nil, it is 3 m.
	Wall func(time.Duration) float32
}

// Entries records the drive on /odom, /scan and /cmd_vel.
func (d Drive) Entries() (entries []Entry) {
	for t := time.Duration(0); t < d.Span; t += 20 * time.Millisecond {
		received, stamp := d.Received+t, msgs.TimeOf(d.Stamped+t)
		odometry := msgs.Odometry{Header: msgs.Header{Stamp: stamp, FrameID: "odom"}, ChildFrameID: "base_footprint"}
		odometry.Pose.Pose.Orientation.W = 1
		entries = append(entries, Of("/odom", received, &odometry))
		if t%(100*time.Millisecond) != 0 {
			continue
		}
		wall := float32(3)
		if d.Wall != nil {
			wall = d.Wall(t)
		}
		if wall > 0 {
			entries = append(entries, Of("/scan", received+time.Millisecond, &msgs.LaserScan{
				Header:   msgs.Header{Stamp: stamp, FrameID: "base_footprint"},
				AngleMax: 2 * math.Pi * 359 / 360, AngleIncrement: 2 * math.Pi / 360, RangeMin: 0.12, RangeMax: 3.5,
				Ranges: slices.Repeat([]float32{wall}, 360),
			}))
		}
		entries = append(entries, Of("/cmd_vel", received+2*time.Millisecond, &msgs.Twist{Linear: msgs.Vector3{X: d.Speed}}))
	}
	return entries
}
