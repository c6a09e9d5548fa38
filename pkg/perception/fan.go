package perception

import (
	"math"
	"slices"
	"time"

	"motionshield/internal/geom"
)

// beamKind is what one beam says.
type beamKind uint8

const (
	unknown     beamKind = iota // no reading
	hit                         // an obstacle at its reach
	open                        // nothing up to its reach
	tooClose                    // an obstacle nearer than the sensor can measure
	unconfirmed                 // a return that the speckle filter holds back
	masked                      // outside the field of view
	shadowed                    // by the robot's own body, until resolveShadows
)

// ordinaryGap is the widest run of beams without a reading, in radians, that is bridged from its neighbours.
const ordinaryGap = 0.1

type beam struct {
	reach  float64 // m; the beam's wedge is empty up to here
	slopes uint64  // of a cloud: a bit for each band of slope in which a ray came back
	height heights // of a hit, above the sensor
	floor  float32 // of a cloud: the distance to the nearest floor that it saw, or zero
	top    uint8   // of a cloud: the highest band in which a ray has ever come back
	wide   bool    // it has no reading, and nor have many beside it
	kind   beamKind
	// explained marks a too-close reading that a measured return accounts for.
	explained bool
}

func (b *beam) measured() bool { return b.kind == hit || b.kind == open }

// fan is a scan, a range reading or a cloud, reduced to even beams in the plane.
type fan struct {
	pose     geom.Pose2 // of the sensor, facing along the first beam
	step     float64    // rad, counter-clockwise
	beams    []beam
	stamp    time.Duration
	blind    float64 // m; the sensor cannot be relied on for anything nearer
	furthest float64 // m; of a scan
	binary   bool    // it only says whether anything is nearer than blind
	layered  bool    // its beams say at which slopes they saw
	eyeless  bool    // its frame is not the sensor's, so those slopes are not the rays'
	sole     bool    // nothing else would keep the base off its returns
	level    bool    // it is a scan's or a range sensor's, and lies flat
	height   float64 // m, of the sensor
}

func (f *fan) width() float64 { return f.step * float64(len(f.beams)) }

func (f *fan) wraps() bool { return (float64(len(f.beams))+1.5)*f.step >= 2*math.Pi }

// index is the beam whose wedge holds a point in the fan's own frame, or -1.
func (f *fan) index(local geom.Vec2) int {
	angle := bearing(local) + f.step/2
	if angle >= 2*math.Pi {
		angle -= 2 * math.Pi
	}
	if i := int(angle / f.step); i < len(f.beams) {
		return i
	}
	if f.wraps() {
		return len(f.beams) - 1
	}
	return -1
}

const bearingError = 2e-5 // rad

// bearing is the angle of v from 0 to 2π, to within bearingError, at a fraction of the cost of math.Atan2.
// The polynomial is Abramowitz and Stegun's 4.4.47.
func bearing(v geom.Vec2) float64 {
	small, large := math.Abs(v.Y), math.Abs(v.X)
	steep := small > large
	if steep {
		small, large = large, small
	}
	t := small / (large + math.SmallestNonzeroFloat32)
	s := t * t
	angle := t * (0.9998660 + s*(-0.3302995+s*(0.1801410+s*(-0.0851330+s*0.0208351))))
	if steep {
		angle = math.Pi/2 - angle
	}
	if v.X < 0 {
		angle = math.Pi - angle
	}
	if v.Y < 0 {
		angle = 2*math.Pi - angle
	}
	return angle
}

// sector is an arc of directions in the base frame.
type sector struct{ middle, half float64 }

// resolveShadows takes the shadow of a thin part of the robot for failed beams. Behind a wide one nothing is seen.
func (f *fan) resolveShadows() {
	n := len(f.beams)
	inShadow := func(i int) bool { return (f.wraps() || i >= 0 && i < n) && f.beams[(i+n)%n].kind == shadowed }
	for i := range n {
		first, end := i, i
		for end < i+n && inShadow(end) {
			end++
		}
		for end > i && end-first < n && inShadow(first-1) {
			first--
		}
		kind := unknown
		if float64(end-first)*f.step > ordinaryGap {
			kind = masked
		}
		for ; first < end; first++ {
			f.beams[(first+n)%n].kind = kind
		}
	}
}

// fillGaps gives a reach to the beams that have no reading, and appends the suspect runs of them, in the fan's frame.
// A wide run is suspect unless the room beside it recedes out of range, as it does across a hall.
func (f *fan) fillGaps(trusted float64, suspect []sector) []sector {
	const nearlyOutOfRange = 0.9
	n, start := len(f.beams), 0
	if f.wraps() { // begin on a reading, so that a run across the seam is one run
		start = max(0, slices.IndexFunc(f.beams, func(b beam) bool { return b.kind != unknown }))
	}
	at := func(i int) *beam {
		if i >= n {
			i -= n
		}
		return &f.beams[i]
	}
	for first := start; first < start+n; first++ {
		if at(first).kind != unknown {
			continue
		}
		end := first
		for end < start+n && at(end).kind == unknown {
			end++
		}
		// Where the run ends the fan, its other side stands for both.
		before, after := *at(max(first-1, 0)), *at(end)
		if first == 0 {
			before = after
		} else if end == n && !f.wraps() {
			after = before
		}
		width, reach := float64(end-first)*f.step, min(before.reach, after.reach)
		if width > ordinaryGap || end-first == n {
			if reach = trusted; max(before.reach, after.reach) < nearlyOutOfRange*f.furthest {
				suspect = append(suspect, sector{float64(first+end-1) / 2 * f.step, width / 2})
			}
		}
		for ; first < end; first++ {
			at(first).reach, at(first).wide = reach, width > ordinaryGap
		}
	}
	return suspect
}

// each visits the beams with their directions in the world.
func (f *fan) each(visit func(b *beam, direction geom.Vec2)) {
	direction, turn := f.pose.Heading, geom.Unit(f.step)
	for i := range f.beams {
		visit(&f.beams[i], direction)
		direction = direction.Rotate(turn)
	}
}

// eachHit visits the returns, at their places in the world.
func (f *fan) eachHit(visit func(at geom.Vec2)) {
	f.each(func(b *beam, direction geom.Vec2) {
		if b.kind == hit {
			visit(f.pose.At.Add(direction.Scale(b.reach)))
		}
	})
}

// beyond is how far past a point of the world the fan measured empty space, on the beams within spread of it.
// A wide run without readings counts as empty up to blank.
func (f *fan) beyond(p geom.Vec2, spread int, blank float64) float64 {
	local := f.pose.Unapply(p)
	middle, reach, n := f.index(local), math.Inf(1), len(f.beams)
	if middle < 0 || local.Len() < f.blind {
		return 0
	}
	for i := middle - min(spread, n/2); i <= middle+min(spread, n/2); i++ {
		b := &f.beams[(i%n+n)%n]
		switch {
		case (i < 0 || i >= n) && !f.wraps(), !b.measured() && !b.wide:
			return 0
		case b.wide:
			reach = min(reach, blank)
		default:
			reach = min(reach, b.reach)
		}
	}
	return reach - local.Len()
}

func (f *fan) copyTo(into *fan) {
	beams := append(into.beams[:0], f.beams...)
	*into = *f
	into.beams = beams
}
