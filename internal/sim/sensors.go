package sim

import (
	"time"

	"motionshield/internal/geom"
	"motionshield/pkg/msgs"
)

// Topics and frames that no profile names.
const (
	TransformTopic       = "/tf"
	StaticTransformTopic = "/tf_static"
	mapFrame             = "map"
	odometryFrame        = "odom"
)

// Odometer reports the base's motion, as a message and as a transform. Its frame starts on the map's.
type Odometer struct {
	Stream
	Slip float64 // the share by which it overstates all motion
}

// Tracker reports the people in line of sight, all round, in the base frame.
type Tracker struct {
	Stream
	Poses        bool // a PoseArray, not a Detection3DArray
	Range, Noise float64
}

// Outage says which sensors are silent.
type Outage struct{ Lidar, Odometer, Tracker bool }

// letter is a message on its way.
type letter struct {
	due   time.Duration
	topic string
	cdr   []byte
}

// sensors holds what is reused from one message to the next.
type sensors struct {
	scanner    scanner
	reckoned   geom.Pose2
	odometry   msgs.Odometry
	transforms msgs.TFMessage
	detections msgs.Detection3DArray
	poses      msgs.PoseArray
	post       []letter
	spare      [][]byte
}

func (s *Sim) sense() {
	if s.Time == Step {
		mount := s.transform(s.Frame, lidarFrame, geom.Pose2{At: s.Lidar.Mount, Heading: geom.Vec2{X: 1}})
		mount.Transform.Translation.Z = 0.18
		s.send(Stream{Topic: StaticTransformTopic}, &msgs.TFMessage{Transforms: []msgs.TransformStamped{mount}})
	}
	if s.isDue(s.Odometer.Stream) && !s.Outage.Odometer {
		s.sendOdometry()
	}
	if s.Lidar.Topic != "" {
		s.scan()
	}
	if s.isDue(s.Tracker.Stream) && !s.Outage.Tracker {
		s.sendPeople()
	}
	s.deliver()
}

func (s *Sim) isDue(stream Stream) bool { return stream.Topic != "" && s.Time%stream.Period < Step }

func (s *Sim) stamp() msgs.Time { return msgs.TimeOf(s.Epoch + s.Time) }

func (s *Sim) scan() {
	steps := int(s.Lidar.Period / Step)
	step := int(s.Time/Step-1) % steps
	if step == 0 {
		s.scanner.begin(s.random)
	}
	if from, to := s.scanner.due(step, steps); from < to {
		s.scanner.measure(from, to, s.Pose, s.World, s.Bodies)
	}
	if step == steps-1 && !s.Outage.Lidar {
		s.send(s.Lidar.Stream, s.scanner.write(s.stamp(), s.random))
	}
}

func (s *Sim) sendOdometry() {
	base := s.transform(odometryFrame, s.Frame, s.reckoned)
	s.odometry.Header, s.odometry.ChildFrameID = base.Header, s.Frame
	s.odometry.Pose.Pose = poseMessage(s.reckoned)
	s.odometry.Twist.Twist = TwistOf(s.Velocity.Scale(1 + s.Odometer.Slip))
	s.send(s.Odometer.Stream, &s.odometry)
	located := s.transform(mapFrame, odometryFrame, s.Pose.Then(s.reckoned.Inverse()))
	s.transforms.Transforms = append(s.transforms.Transforms[:0], base, located)
	s.send(Stream{Topic: TransformTopic, Delay: s.Odometer.Delay}, &s.transforms)
}

func (s *Sim) sendPeople() {
	header := msgs.Header{Stamp: s.stamp(), FrameID: s.Frame}
	s.poses = msgs.PoseArray{Header: header, Poses: s.poses.Poses[:0]}
	for i := range s.walkers {
		if w := &s.walkers[i]; w.inView {
			noise := geom.Vec2{X: s.random.NormFloat64(), Y: s.random.NormFloat64()}.Scale(s.Tracker.Noise)
			s.poses.Poses = append(s.poses.Poses, poseMessage(geom.Pose2{At: s.Pose.Unapply(w.at).Add(noise), Heading: geom.Vec2{X: 1}}))
		}
	}
	if s.Tracker.Poses {
		s.send(s.Tracker.Stream, &s.poses)
		return
	}
	s.detections = msgs.Detection3DArray{Header: header, Detections: s.detections.Detections[:0]}
	for _, pose := range s.poses.Poses {
		const height = 1.7
		pose.Position.Z = height / 2
		s.detections.Detections = append(s.detections.Detections, msgs.Detection3D{
			Header: header,
			Bbox:   msgs.BoundingBox3D{Center: pose, Size: msgs.Vector3{X: 2 * PersonRadius, Y: 2 * PersonRadius, Z: height}},
			Results: []msgs.ObjectHypothesisWithPose{{
				Hypothesis: msgs.ObjectHypothesis{ClassID: "person", Score: 0.9},
				Pose:       msgs.PoseWithCovariance{Pose: pose},
			}},
		})
	}
	s.send(s.Tracker.Stream, &s.detections)
}

func (s *Sim) transform(parent, child string, pose geom.Pose2) msgs.TransformStamped {
	return msgs.TransformStamped{
		Header: msgs.Header{Stamp: s.stamp(), FrameID: parent}, ChildFrameID: child,
		Transform: msgs.Transform{Translation: msgs.Vector3{X: pose.At.X, Y: pose.At.Y}, Rotation: poseMessage(pose).Orientation},
	}
}

func (s *Sim) send(stream Stream, message msgs.Message) {
	var buffer []byte
	if last := len(s.spare) - 1; last >= 0 {
		buffer, s.spare = s.spare[last][:0], s.spare[:last]
	}
	s.post = append(s.post, letter{s.Time + stream.Delay, stream.Topic, msgs.Append(buffer, message)})
}

func (s *Sim) deliver() {
	waiting := s.post[:0]
	for _, l := range s.post {
		if l.due > s.Time {
			waiting = append(waiting, l)
			continue
		}
		s.Listener(l.topic, l.cdr)
		s.spare = append(s.spare, l.cdr)
	}
	s.post = waiting
}

func poseMessage(pose geom.Pose2) msgs.Pose {
	return msgs.Pose{Position: msgs.Point{X: pose.At.X, Y: pose.At.Y}, Orientation: msgs.Yaw(pose.Heading.Angle())}
}

// TwistOf writes a velocity as a message.
func TwistOf(v geom.Velocity) msgs.Twist {
	return msgs.Twist{Linear: msgs.Vector3{X: v.Linear.X, Y: v.Linear.Y}, Angular: msgs.Vector3{Z: v.Turn}}
}

// VelocityOf is the part of a twist that a base obeys.
func VelocityOf(t *msgs.Twist) geom.Velocity {
	return geom.Velocity{Linear: geom.Vec2{X: t.Linear.X, Y: t.Linear.Y}, Turn: t.Angular.Z}
}
