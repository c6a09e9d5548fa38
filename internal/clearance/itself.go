package clearance

import (
	"motionshield/internal/geom"
	"motionshield/internal/kinematics"
)

type itself struct {
	body   *kinematics.Body
	links  []kinematics.Pair
	levers [][]float64
}

// Itself keeps some pairs of the arm's links off each other.
func Itself(body *kinematics.Body, pairs []kinematics.Pair) Subject {
	s := &itself{body: body, links: pairs}
	for _, pair := range pairs {
		s.levers = append(s.levers, pair.Levers)
	}
	return s
}

func (s *itself) movers() [][]float64 { return s.levers }

func (s *itself) pairs(into []pair) []pair {
	for i := range s.links {
		into = append(into, pair{mover: int32(i)})
	}
	return into
}

func (s *itself) parts(p pair) (a, b *kinematics.Part) {
	return &s.body.Parts[s.links[p.mover].A], &s.body.Parts[s.links[p.mover].B]
}

func (s *itself) rough(p pair, at *sample, travel, enough float64) float64 {
	a, b := s.parts(p)
	first, second := &at.spheres[s.links[p.mover].A], &at.spheres[s.links[p.mover].B]
	bound := first.centre.Sub(second.centre).Len() - min(first.roam+second.roam, a.Sphere.Radius+b.Sphere.Radius+travel)
	if bound < enough {
		ours, theirs := a.Whole.Moved(&at.posture[a.Frame]), b.Whole.Moved(&at.posture[b.Frame])
		gap, _ := ours.ToCapsule(&theirs)
		return gap - travel
	}
	return bound
}

func (s *itself) gap(p pair, at *sample, enough float64) (float64, geom.Vec3) {
	a, b := s.parts(p)
	return a.Gap(b, at.posture, enough)
}

func (s *itself) exact(p pair, at *sample, enough float64) float64 {
	a, b := s.parts(p)
	gap, _ := a.ToCover(&at.posture[a.Frame], &b.Cover, &at.posture[b.Frame], enough, true)
	return gap
}

func (s *itself) names(p pair) (link, other string) {
	a, b := s.parts(p)
	return a.Name, b.Name
}

func (s *itself) sag(p pair, c *chord) float64 {
	return s.body.Sag(s.links[p.mover].Swings, c.shifts, c.strays)
}

func (s *itself) swept(p pair, c *chord, enough float64, exact bool) float64 {
	a, b := s.parts(p)
	before, after := [2]*geom.Pose3{&c.before[a.Frame], &c.before[b.Frame]}, [2]*geom.Pose3{&c.after[a.Frame], &c.after[b.Frame]}
	return a.ToSwept(&b.Cover, before, after, enough, exact)
}
