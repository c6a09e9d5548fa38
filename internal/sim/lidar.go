package sim

import (
	"math"
	"math/rand/v2"

	"motionshield/internal/geom"
	"motionshield/pkg/msgs"
)

const lidarFrame = "base_scan"

// Habit is how a lidar measures, and how it writes what it could not.
type Habit uint8

// Habits.
const (
	// Gazebo measures all beams at once and writes +Inf for no return. Its rays begin at the minimum range,
	// so it sees straight through a post that is wholly nearer than that; anything else too near is -Inf.
	Gazebo Habit = iota
	// LDS01 sweeps against the array's order, stamps afterwards, and writes 0 for too near and too far alike.
	LDS01
	// LDS02 sweeps and stamps afterwards, varies its beam count and first angle, claims 0 to 100 m and writes NaN.
	LDS02
)

func (h Habit) String() string { return [...]string{"Gazebo", "LDS-01", "LDS-02"}[h] }

// Lidar is a planar scanner that faces forward.
type Lidar struct {
	Stream
	Habit              Habit
	Mount              geom.Vec2
	Beams              int
	FieldOfView        float64
	MinRange, MaxRange float64
	Noise              float64 // standard deviation of a range
	FailedBeams        float64 // the share of beams that give no reading
}

// scanner gathers one scan after another.
type scanner struct {
	*Lidar
	message          msgs.LaserScan
	first, increment float64
	beams            []geom.Vec2
	ranges           []float64
	seen             vicinity
}

// begin lays out the beams of the next scan.
func (s *scanner) begin(random *rand.Rand) {
	count := s.Beams
	if s.Habit == LDS02 {
		count -= random.IntN(count / 25)
	} else if len(s.beams) > 0 {
		return
	}
	s.first, s.increment = -s.FieldOfView/2, s.FieldOfView/float64(count-1)
	if s.FieldOfView >= 2*math.Pi {
		s.first, s.increment = 0, 2*math.Pi/float64(count)
	}
	if s.Habit == LDS02 {
		s.first += random.Float64() * s.increment
	}
	s.beams, s.ranges = s.beams[:0], s.ranges[:0]
	for beam, turn := geom.Unit(s.first), geom.Unit(s.increment); len(s.beams) < count; beam = beam.Rotate(turn) {
		s.beams, s.ranges = append(s.beams, beam), append(s.ranges, math.Inf(1))
	}
}

// due is the beams that are measured in one step of a period.
func (s *scanner) due(step, steps int) (from, to int) {
	count := len(s.beams)
	switch {
	case s.Habit == LDS01:
		step = steps - 1 - step
	case s.Habit == Gazebo && step == steps-1:
		return 0, count
	case s.Habit == Gazebo:
		return 0, 0
	}
	return count * step / steps, count * (step + 1) / steps
}

// measure finds the true range of some beams.
func (s *scanner) measure(from, to int, robot geom.Pose2, whole *World, people []Post) {
	eye := geom.Pose2{At: robot.Apply(s.Mount), Heading: robot.Heading}
	world := s.seen.around(whole, eye.At, s.MaxRange)
	for i := from; i < to; i++ {
		s.ranges[i] = math.Inf(1)
	}
	narrow := float64(to-from)*s.increment < math.Pi
	right, left := s.beams[from].Rotate(eye.Heading), s.beams[to-1].Rotate(eye.Heading)
	for _, wall := range world.Walls {
		a, b := wall.From.Sub(eye.At), wall.To.Sub(eye.At)
		if narrow && (right.Cross(a) < 0 && right.Cross(b) < 0 || left.Cross(a) > 0 && left.Cross(b) > 0) {
			continue
		}
		s.hitWall(from, to, a.Unrotate(eye.Heading), b.Unrotate(eye.Heading))
	}
	for _, posts := range [...][]Post{world.Posts, people} {
		for _, post := range posts {
			if at := post.At.Sub(eye.At); !narrow || right.Cross(at) > -post.Radius && left.Cross(at) < post.Radius {
				s.hitPost(from, to, at.Unrotate(eye.Heading), post.Radius)
			}
		}
	}
}

// fan calls visit for each beam in [from, to) that lies counter-clockwise from a to b, less than half a turn.
func (s *scanner) fan(from, to int, a, b geom.Vec2, visit func(i int)) {
	start := a.Angle() - s.first
	if start < 0 {
		start += 2 * math.Pi
	}
	next, count := int(start/s.increment), len(s.beams)
	if next >= count {
		next = count - 1
	}
	// The beam at or before a comes first, so that rounding cannot open a crack between two walls.
	for n := range count {
		i := next + n
		if i >= count {
			i -= count
		}
		if beam := s.beams[i]; a.Cross(beam) >= 0 && beam.Cross(b) >= 0 {
			if i >= from && i < to {
				visit(i)
			}
		} else if n > 1 {
			return
		}
	}
}

func (s *scanner) hitWall(from, to int, a, b geom.Vec2) {
	if a.Cross(b) < 0 {
		a, b = b, a
	}
	area, span := a.Cross(b), b.Sub(a)
	s.fan(from, to, a, b, func(i int) {
		if distance := area / s.beams[i].Cross(span); distance > 0 && distance < s.ranges[i] {
			s.ranges[i] = distance
		}
	})
}

func (s *scanner) hitPost(from, to int, centre geom.Vec2, radius float64) {
	squaredTangent := centre.Dot(centre) - radius*radius
	if squaredTangent <= 0 {
		clear(s.ranges[from:to])
		return
	}
	tangent := math.Sqrt(squaredTangent)
	a, b := centre.Rotate(geom.Vec2{X: tangent, Y: -radius}), centre.Rotate(geom.Vec2{X: tangent, Y: radius})
	s.fan(from, to, a, b, func(i int) {
		along := s.beams[i].Dot(centre)
		depth := math.Sqrt(max(along*along-squaredTangent, 0))
		if s.Habit != Gazebo || along+depth > s.MinRange {
			s.ranges[i] = min(s.ranges[i], along-depth)
		}
	})
}

// write turns true ranges into what this lidar would publish.
func (s *scanner) write(stamp msgs.Time, random *rand.Rand) *msgs.LaserScan {
	m := &s.message
	*m = msgs.LaserScan{
		Header:   msgs.Header{Stamp: stamp, FrameID: lidarFrame},
		AngleMin: float32(s.first), AngleMax: float32(s.first + s.increment*float64(len(s.beams)-1)),
		AngleIncrement: float32(s.increment), RangeMin: float32(s.MinRange), RangeMax: float32(s.MaxRange),
		Ranges: m.Ranges[:0],
	}
	tooNear, tooFar, failed := math.Inf(-1), math.Inf(1), math.NaN()
	if s.Habit != Gazebo {
		m.ScanTime = float32(s.Period.Seconds())
		m.TimeIncrement = m.ScanTime / float32(len(s.beams))
		if s.Habit == LDS01 {
			failed = 0
		} else {
			m.RangeMin, m.RangeMax = 0, 100
		}
		tooNear, tooFar = failed, failed
	}
	for _, distance := range s.ranges {
		switch {
		case s.FailedBeams > 0 && random.Float64() < s.FailedBeams:
			distance = failed
		case distance < s.MinRange:
			distance = tooNear
		case distance > s.MaxRange:
			distance = tooFar
		default:
			distance = min(max(distance+s.Noise*random.NormFloat64(), s.MinRange), s.MaxRange)
		}
		m.Ranges = append(m.Ranges, float32(distance))
	}
	return m
}
