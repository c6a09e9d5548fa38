package sim

import (
	"math"
	"time"

	"motionshield/internal/geom"
	"motionshield/internal/profile"
)

// Robot is the truth about a base and its sensors. Like a TurtleBot3 it has no command timeout and no speed cap.
type Robot struct {
	Body
	Frame     string
	Holonomic bool
	// Acceleration, m/s², limits each wheel of a differential drive and the linear velocity of a holonomic one.
	// It holds for braking too. TurnAcceleration, rad/s², is what that gives when turning on the spot.
	Acceleration, TurnAcceleration float64
	Latency                        time.Duration // from a command's publication to the wheels
	Lidar                          Lidar
	Odometer                       Odometer
	Tracker                        Tracker
}

// Stream is the timing of a sensor's topic. With no topic there is no such sensor.
type Stream struct {
	Topic         string
	Period, Delay time.Duration
}

// RobotFor builds the robot that a base profile describes, with a lidar for its first scan source.
// For the stock TurtleBot3 profiles it is Gazebo's model: wheels of 1 m/s², and the lidar over the middle of the body.
func RobotFor(p *profile.Profile) Robot {
	const reserve = 1.25 // a profile understates the brakes
	r := Robot{
		Body:             Body{Radius: p.Base.Radius},
		Frame:            p.Frames.Base,
		Holonomic:        p.Base.Drive == profile.Holonomic,
		Acceleration:     reserve * p.Base.Braking,
		TurnAcceleration: reserve * p.Base.TurnBraking,
		Latency:          p.Base.ReactionTime.Duration() / 2,
		Odometer:         Odometer{Stream: Stream{Topic: p.Odometry.Topic, Period: 30 * time.Millisecond}},
	}
	for _, corner := range p.Base.Footprint {
		r.Corners = append(r.Corners, geom.Vec2{X: corner[0], Y: corner[1]})
	}
	front, back, _ := r.Extent()
	for _, source := range p.Sources {
		if source.Type == profile.Scan {
			r.Lidar = Lidar{
				Stream: Stream{Topic: source.Topic, Period: scanPeriod(source.MaxAge.Duration())},
				Mount:  geom.Vec2{X: (front - back) / 2}, Beams: 360, FieldOfView: min(source.FieldOfView, 2*math.Pi),
				MinRange: source.MinRange, MaxRange: min(source.MaxRange, 12), Noise: 0.01,
			}
			break
		}
	}
	if p.People != nil {
		r.Tracker = Tracker{
			Stream: Stream{Topic: p.People.Topic, Period: 100 * time.Millisecond, Delay: 30 * time.Millisecond},
			Poses:  p.People.Type == profile.Poses, Range: 8, Noise: 0.02,
		}
	}
	return r
}

// scanPeriod is the slowest usual rate at which two periods fit in an age limit.
func scanPeriod(maxAge time.Duration) time.Duration {
	period := 200 * time.Millisecond
	for 2*period > maxAge && period > Step {
		period /= 2
	}
	return max(period.Truncate(Step), Step)
}

// accelerate is the velocity one step later.
func (r *Robot) accelerate(v, command geom.Velocity) geom.Velocity {
	most := r.Acceleration * stepSeconds
	if r.Holonomic {
		linear := command.Linear
		if change := linear.Sub(v.Linear); change.Len() > most {
			linear = v.Linear.Add(change.Scale(most / change.Len()))
		}
		return geom.Velocity{Linear: linear, Turn: approach(v.Turn, command.Turn, r.TurnAcceleration*stepSeconds)}
	}
	// Each wheel ramps on its own, so the path's curvature changes while the speed does.
	halfTrack := r.Acceleration / r.TurnAcceleration
	left := approach(v.Linear.X-v.Turn*halfTrack, command.Linear.X-command.Turn*halfTrack, most)
	right := approach(v.Linear.X+v.Turn*halfTrack, command.Linear.X+command.Turn*halfTrack, most)
	return geom.Velocity{Linear: geom.Vec2{X: (left + right) / 2}, Turn: (right - left) / (2 * halfTrack)}
}

func approach(value, target, most float64) float64 { return min(max(target, value-most), value+most) }

// advance moves a pose for one step, by the midpoint rule.
func advance(pose geom.Pose2, v geom.Velocity) geom.Pose2 {
	half := geom.Unit(v.Turn * stepSeconds / 2)
	midway := pose.Heading.Rotate(half)
	return geom.Pose2{At: pose.At.Add(v.Linear.Rotate(midway).Scale(stepSeconds)), Heading: midway.Rotate(half)}
}
