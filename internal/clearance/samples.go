package clearance

import (
	"slices"

	"motionshield/internal/geom"
	"motionshield/internal/kinematics"
	"motionshield/internal/solid"
	"motionshield/internal/spline"
)

const (
	// keptSamples covers the first ten halvings of a curve.
	keptSamples = 1 << 10
	// Levers overstate how far a part gets in a long stretch. In the first few, if that is far, their halves tell it instead.
	tracedSamples, tracedTravel = 1 << 5, 0.1
)

// stretch is a part of the curve that comes of halving the whole.
type stretch struct {
	from, to float64
	// The whole is number 1, and the halves of n are 2n and 2n+1. Those that are too short to keep are all 0.
	number int
}

func (s stretch) middle() float64 { return (s.from + s.to) / 2 }

func (s stretch) halves() (early, late stretch) {
	early, late = stretch{from: s.from, to: s.middle()}, stretch{from: s.middle(), to: s.to}
	if s.number > 0 && 2*s.number < keptSamples {
		early.number, late.number = 2*s.number, 2*s.number+1
	}
	return early, late
}

// since narrows a stretch until its middle is not before a time.
func (s stretch) since(t float64) stretch {
	for s.middle() < t && s.to-s.from > 1e-9 {
		_, s = s.halves()
	}
	return s
}

// sample is the body at one time.
type sample struct {
	posture kinematics.Posture
	spheres []sphere  // around each part
	moved   []float64 // a bound on how far each joint gets from here within the stretch
	valid   bool
}

// sphere holds a part at a sample, and with a radius of roam, throughout its stretch.
type sphere struct {
	centre geom.Vec3
	roam   float64
}

// chord is the straight way between two times.
type chord struct {
	from, to       float64
	shifts, strays []float64 // see spline.Curve.Chord
	before, after  kinematics.Posture
	placed         bool
}

// samples keeps the middles and chords of one curve's longer stretches, which every subject and each later query ask for again.
type samples struct {
	body             *kinematics.Body
	curve            *spline.Curve
	kept             []sample             // by number
	chords           []chord              // by number
	floors           map[[2]int32]*floors // by mover and target
	positions, later []float64
}

func (s *samples) use(body *kinematics.Body, curve *spline.Curve) {
	if s.body == body && s.curve == curve {
		return
	}
	if s.body, s.curve = body, curve; s.kept == nil {
		s.kept, s.chords, s.floors = make([]sample, keptSamples), make([]chord, keptSamples), map[[2]int32]*floors{}
	}
	for i := range s.kept {
		s.kept[i].valid, s.chords[i].to = false, -1
	}
	clear(s.floors)
	s.positions, s.later = sized(s.positions, curve.Joints), sized(s.later, curve.Joints)
}

func sized[T any](list []T, n int) []T { return slices.Grow(list[:0], n)[:n] }

// at lasts until the next call.
func (s *samples) at(t float64) *sample { return s.place(&s.kept[0], t) }

// posed is the body at joint positions off the curve. It lasts until the next call.
func (s *samples) posed(positions []float64) *sample { return s.placeAt(&s.kept[0], positions) }

// of lasts until the next call.
func (s *samples) of(st stretch) *sample {
	here := &s.kept[st.number]
	if !here.valid {
		s.place(here, st.middle())
		here.moved, here.valid = sized(here.moved, s.curve.Joints), st.number != 0
		s.curve.Travel(st.from, st.middle(), here.moved)
		s.curve.Travel(st.middle(), st.to, s.later)
		for j, later := range s.later {
			here.moved[j] = max(here.moved[j], later)
		}
		s.trace(st, here)
	}
	return here
}

func (s *samples) trace(st stretch, here *sample) {
	far := false
	for i := range here.spheres {
		travel := dot(s.body.Parts[i].Levers, here.moved)
		here.spheres[i].roam, far = s.body.Parts[i].Sphere.Radius+travel, far || travel > tracedTravel
	}
	if far && st.number > 0 && st.number < tracedSamples {
		early, late := st.halves()
		first, second := s.of(early).spheres, s.of(late).spheres
		for i := range here.spheres {
			whole := &here.spheres[i]
			whole.roam = min(whole.roam, max(first[i].centre.Sub(whole.centre).Len()+first[i].roam, second[i].centre.Sub(whole.centre).Len()+second[i].roam))
		}
	}
}

// chord covers what is left of a stretch from a time on. It lasts until the next call.
func (s *samples) chord(st stretch, since float64) *chord {
	if st.from < since {
		st.from, st.number = since, 0
	}
	c := &s.chords[st.number]
	if c.from != st.from || c.to != st.to {
		c.from, c.to, c.placed = st.from, st.to, false
		c.shifts, c.strays = sized(c.shifts, s.curve.Joints), sized(c.strays, s.curve.Joints)
		s.curve.Chord(c.from, c.to, c.shifts, c.strays)
	}
	return c
}

// placed fills in a chord's postures.
func (s *samples) placed(c *chord) *chord {
	if !c.placed {
		c.before, c.after, c.placed = s.posture(c.from, c.before), s.posture(c.to, c.after), true
	}
	return c
}

func (s *samples) posture(t float64, into kinematics.Posture) kinematics.Posture {
	s.curve.At(t, s.positions, nil)
	return s.body.Place(s.positions, into)
}

func (s *samples) place(into *sample, t float64) *sample {
	s.curve.At(t, s.positions, nil)
	return s.placeAt(into, s.positions)
}

func (s *samples) placeAt(into *sample, positions []float64) *sample {
	into.posture, into.spheres = s.body.Place(positions, into.posture), sized(into.spheres, len(s.body.Parts))
	for i := range into.spheres {
		part := &s.body.Parts[i]
		into.spheres[i] = sphere{solid.Place(&into.posture[part.Frame], part.Sphere.A), part.Sphere.Radius}
	}
	return into
}

func dot(levers, moved []float64) (travel float64) {
	for j, lever := range levers {
		travel += lever * moved[j]
	}
	return travel
}
