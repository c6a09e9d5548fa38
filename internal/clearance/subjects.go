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

// parts is a body among things that stand still. Its movers are each part's capsules, and then each part's surface.
type parts struct {
	body   *kinematics.Body
	levers [][]float64
}

func partsOf(body *kinematics.Body) parts {
	levers := make([][]float64, 2*len(body.Parts))
	for i := range body.Parts {
		levers[i], levers[len(body.Parts)+i] = body.Parts[i].Levers, body.Parts[i].SurfaceLevers
	}
	return parts{body, levers}
}

func (p *parts) movers() [][]float64 { return p.levers }

func (p *parts) index(of pair) int {
	if i := int(of.mover) - len(p.body.Parts); i >= 0 {
		return i
	}
	return int(of.mover)
}

func (p *parts) part(of pair) *kinematics.Part { return &p.body.Parts[p.index(of)] }

func (p *parts) surfaceLevers(of pair) []float64 { return p.part(of).SurfaceLevers }

func (p *parts) sag(of pair, c *chord) float64 {
	return p.body.Sag(p.part(of).Swings, c.shifts, c.strays)
}

// pairsWith pairs each part that moves with each target that does not spare it.
func (p *parts) pairsWith(into []pair, targets int, spares func(target int, part *kinematics.Part) bool) []pair {
	for i := range p.body.Parts {
		for target := range targets {
			if part := &p.body.Parts[i]; part.Frame != 0 && !spares(target, part) {
				into = append(into, pair{mover: int32(i), target: int32(target)})
			}
		}
	}
	return into
}

func (p *parts) measure(of pair, at *sample, enough float64, to func(solid.Capsule) (float64, geom.Vec3)) (float64, geom.Vec3) {
	part := p.part(of)
	return part.Cover.Gap(&at.posture[part.Frame], enough, to)
}

// Outside keeps the arm off things. Its list may be changed between queries.
type Outside struct {
	parts
	Things []Thing
}

// NewOutside starts with no things.
func NewOutside(body *kinematics.Body) *Outside { return &Outside{parts: partsOf(body)} }

func (o *Outside) pairs(into []pair) []pair {
	return o.pairsWith(into, len(o.Things), func(i int, part *kinematics.Part) bool {
		return o.Things[i].Spares != nil && o.Things[i].Spares(part)
	})
}

func (o *Outside) byHulls(p pair) pair {
	p.mover += int32(len(o.body.Parts))
	return p
}

func (o *Outside) isByHulls(p pair) bool { return int(p.mover) >= len(o.body.Parts) }

func (o *Outside) rough(p pair, at *sample, _, _ float64) float64 {
	sphere := &at.spheres[o.index(p)]
	return o.Things[p.target].ToPoint(sphere.centre) - sphere.roam
}

func (o *Outside) gap(p pair, at *sample, enough float64) (float64, geom.Vec3) {
	box := &o.Things[p.target].Box
	if part := o.part(p); o.isByHulls(p) {
		return part.ToBox(&at.posture[part.Frame], box, enough, false)
	}
	return o.measure(p, at, enough, func(c solid.Capsule) (float64, geom.Vec3) { return box.ToCapsule(&c) })
}

func (o *Outside) exact(p pair, at *sample, enough float64) float64 {
	part := o.part(p)
	gap, _ := part.ToBox(&at.posture[part.Frame], &o.Things[p.target].Box, enough, true)
	return gap
}

func (o *Outside) swept(p pair, c *chord, enough float64, exact bool) float64 {
	part := o.part(p)
	return part.SweptToBox(&c.before[part.Frame], &c.after[part.Frame], &o.Things[p.target].Box, enough, exact)
}

func (o *Outside) names(p pair) (link, other string) { return o.part(p).Name, o.Things[p.target].Name }

// region is one named target for every link. The load is left out, since it must be free to touch a table.
type region struct {
	parts
	name string
}

func (r *region) pairs(into []pair) []pair {
	return r.pairsWith(into, 1, func(_ int, part *kinematics.Part) bool { return part.Load })
}

func (r *region) names(p pair) (link, other string) { return r.part(p).Name, r.name }

type inside struct {
	region
	boxes []solid.Box
}

// Inside keeps each capsule within one box or another, so boxes that adjoin must overlap by a link's size.
func Inside(body *kinematics.Body, name string, boxes []solid.Box) Subject {
	return &inside{region{partsOf(body), name}, boxes}
}

func (in *inside) rough(p pair, at *sample, _, _ float64) float64 {
	sphere := &at.spheres[in.index(p)]
	depth := math.Inf(-1)
	for i := range in.boxes {
		depth = max(depth, -in.boxes[i].ToPoint(sphere.centre))
	}
	return depth - sphere.roam
}

func (in *inside) gap(p pair, at *sample, enough float64) (float64, geom.Vec3) {
	return in.measure(p, at, enough, func(c solid.Capsule) (float64, geom.Vec3) {
		deepest, where := math.Inf(-1), c.A
		for i := range in.boxes {
			if depth, end := in.boxes[i].Holds(&c); depth > deepest {
				deepest, where = depth, end
			}
		}
		return deepest, where
	})
}

type cloud struct {
	region
	points *solid.Points
}

// Cloud keeps the arm off a set of points.
func Cloud(body *kinematics.Body, name string, points *solid.Points) Subject {
	return &cloud{region{partsOf(body), name}, points}
}

// rough needs no search for the nearest of many points, since any that is too near leaves the pair unsettled.
func (c *cloud) rough(p pair, at *sample, _, enough float64) float64 {
	if sphere := &at.spheres[c.index(p)]; c.points.AnyWithin(sphere.centre, sphere.roam+enough) {
		return math.Inf(-1)
	}
	return enough
}

func (c *cloud) gap(p pair, at *sample, enough float64) (float64, geom.Vec3) {
	return c.measure(p, at, enough, func(capsule solid.Capsule) (float64, geom.Vec3) {
		return c.points.ToCapsule(&capsule, enough+1e-12)
	})
}

type balance struct {
	masses  *kinematics.Masses
	support *geom.Outline
}

// Balance keeps the centre of mass over a support polygon.
func Balance(masses *kinematics.Masses, support *geom.Outline) Subject {
	return &balance{masses: masses, support: support}
}

func (b *balance) movers() [][]float64             { return [][]float64{b.masses.Levers()} }
func (b *balance) pairs(into []pair) []pair        { return append(into, pair{}) }
func (b *balance) names(pair) (link, other string) { return "centre of mass", "support" }

func (b *balance) rough(p pair, at *sample, travel, enough float64) float64 {
	gap, _ := b.gap(p, at, enough)
	return gap - travel
}

func (b *balance) gap(_ pair, at *sample, _ float64) (float64, geom.Vec3) {
	centre := b.masses.Centre(at.posture)
	return -b.support.Distance(centre.XY()), centre
}
