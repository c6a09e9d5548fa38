package clearance

import (
	"math"

	"motionshield/internal/geom"
	"motionshield/internal/kinematics"
	"motionshield/internal/solid"
)

// Thing is a named box, and the parts of the arm that may touch it.
type Thing struct {
	Name string
	solid.Box
	// Spares is nil if no part may.
	Spares func(*kinematics.Part) bool
}

// placed is a body in a posture, with a sphere around each part. Its movers are the parts.
type placed struct {
	body    *kinematics.Body
	posture kinematics.Posture
	levers  [][]float64
	spheres []solid.Capsule // in each part's frame
	centres []geom.Vec3
}

func newPlaced(body *kinematics.Body) placed {
	p := placed{body: body, centres: make([]geom.Vec3, len(body.Parts))}
	for _, part := range body.Parts {
		centre := part.Whole.At(0.5)
		p.levers = append(p.levers, part.Levers)
		p.spheres = append(p.spheres, solid.Capsule{A: centre, Radius: part.Whole.Radius + centre.Sub(part.Whole.A).Len()})
	}
	return p
}

func (p *placed) movers() [][]float64 { return p.levers }

func (p *placed) place(posture kinematics.Posture) {
	p.posture = posture
	for i := range p.centres {
		p.centres[i] = solid.Place(&posture[p.body.Parts[i].Frame], p.spheres[i].A)
	}
}

// pairsWith pairs each part that moves with each target that does not spare it.
func (p *placed) pairsWith(into []pair, targets int, spares func(target int, part *kinematics.Part) bool) []pair {
	for i := range p.body.Parts {
		for target := range targets {
			if part := &p.body.Parts[i]; part.Frame != 0 && !spares(target, part) {
				into = append(into, pair{mover: int32(i), target: int32(target)})
			}
		}
	}
	return into
}

func (p *placed) measure(mover int32, enough float64, to func(solid.Capsule) (float64, geom.Vec3)) (float64, geom.Vec3) {
	part := &p.body.Parts[mover]
	return part.Cover.Gap(&p.posture[part.Frame], enough, to)
}

// Outside keeps the arm off things. Its list may be changed between queries.
type Outside struct {
	placed
	Things []Thing
}

// NewOutside starts with no things.
func NewOutside(body *kinematics.Body) *Outside { return &Outside{placed: newPlaced(body)} }

func (o *Outside) pairs(into []pair) []pair {
	return o.pairsWith(into, len(o.Things), func(i int, part *kinematics.Part) bool {
		return o.Things[i].Spares != nil && o.Things[i].Spares(part)
	})
}

func (o *Outside) rough(p pair) float64 {
	return o.Things[p.target].ToPoint(o.centres[p.mover]) - o.spheres[p.mover].Radius
}

func (o *Outside) gap(p pair, enough float64) (float64, geom.Vec3) {
	return o.measure(p.mover, enough, func(c solid.Capsule) (float64, geom.Vec3) { return o.Things[p.target].ToCapsule(&c) })
}

func (o *Outside) names(p pair) (link, other string) {
	return o.body.Parts[p.mover].Name, o.Things[p.target].Name
}

// region is one named target for every link. The load is left out, since it must be free to touch a table.
type region struct {
	placed
	name string
}

func (r *region) pairs(into []pair) []pair {
	return r.pairsWith(into, 1, func(_ int, part *kinematics.Part) bool { return part.Load })
}

func (r *region) names(p pair) (link, other string) { return r.body.Parts[p.mover].Name, r.name }

type inside struct {
	region
	boxes []solid.Box
}

// Inside keeps each capsule within one box or another, so boxes that adjoin must overlap by a link's size.
func Inside(body *kinematics.Body, name string, boxes []solid.Box) Subject {
	return &inside{region{newPlaced(body), name}, boxes}
}

func (in *inside) rough(p pair) float64 {
	depth := math.Inf(-1)
	for i := range in.boxes {
		depth = max(depth, -in.boxes[i].ToPoint(in.centres[p.mover]))
	}
	return depth - in.spheres[p.mover].Radius
}

func (in *inside) gap(p pair, enough float64) (float64, geom.Vec3) {
	return in.measure(p.mover, enough, func(c solid.Capsule) (float64, geom.Vec3) {
		deepest, where := math.Inf(-1), c.A
		for i := range in.boxes {
			if depth, at := in.boxes[i].Holds(&c); depth > deepest {
				deepest, where = depth, at
			}
		}
		return deepest, where
	})
}

type cloud struct {
	region
	points *solid.Points
}

// cloudHorizon is as far as a cloud is searched from a capsule.
const cloudHorizon = 0.5

// Cloud keeps the arm off a set of points.
func Cloud(body *kinematics.Body, name string, points *solid.Points) Subject {
	return &cloud{region{newPlaced(body), name}, points}
}

func (c *cloud) rough(p pair) float64 {
	centre := c.centres[p.mover]
	gap, _ := c.points.ToCapsule(&solid.Capsule{A: centre, B: centre, Radius: c.spheres[p.mover].Radius}, cloudHorizon)
	return gap
}

func (c *cloud) gap(p pair, enough float64) (float64, geom.Vec3) {
	return c.measure(p.mover, enough, func(capsule solid.Capsule) (float64, geom.Vec3) {
		return c.points.ToCapsule(&capsule, cloudHorizon)
	})
}

type itself struct{ placed }

// Itself keeps the arm's links off each other.
func Itself(body *kinematics.Body) Subject {
	s := &itself{newPlaced(body)}
	s.levers = nil
	for _, pair := range body.Pairs {
		s.levers = append(s.levers, pair.Levers)
	}
	return s
}

func (s *itself) pairs(into []pair) []pair {
	for i := range s.body.Pairs {
		into = append(into, pair{mover: int32(i)})
	}
	return into
}

func (s *itself) rough(p pair) float64 {
	a, b := s.body.Pairs[p.mover].A, s.body.Pairs[p.mover].B
	return s.centres[a].Sub(s.centres[b]).Len() - s.spheres[a].Radius - s.spheres[b].Radius
}

func (s *itself) gap(p pair, enough float64) (float64, geom.Vec3) {
	links := &s.body.Pairs[p.mover]
	return s.body.Parts[links.A].Gap(&s.body.Parts[links.B], s.posture, enough)
}

func (s *itself) names(p pair) (link, other string) {
	links := &s.body.Pairs[p.mover]
	return s.body.Parts[links.A].Name, s.body.Parts[links.B].Name
}

type balance struct {
	masses  *kinematics.Masses
	support *geom.Outline
	centre  geom.Vec3
}

// Balance keeps the centre of mass over a support polygon.
func Balance(masses *kinematics.Masses, support *geom.Outline) Subject {
	return &balance{masses: masses, support: support}
}

func (b *balance) movers() [][]float64              { return [][]float64{b.masses.Levers()} }
func (b *balance) pairs(into []pair) []pair         { return append(into, pair{}) }
func (b *balance) place(posture kinematics.Posture) { b.centre = b.masses.Centre(posture) }
func (b *balance) rough(pair) float64               { return -b.support.Distance(b.centre.XY()) }
func (b *balance) names(pair) (link, other string)  { return "centre of mass", "support" }

func (b *balance) gap(p pair, _ float64) (float64, geom.Vec3) { return b.rough(p), b.centre }
