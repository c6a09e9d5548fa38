package solid

import (
	"math"
	"slices"

	"motionshield/internal/geom"
)

// Facet is a triangle grown by Radius. With corners that coincide it is a capsule or a sphere.
type Facet struct {
	Corners [3]geom.Vec3
	Radius  float64
}

// Triangle is a facet with no thickness.
func Triangle(a, b, c geom.Vec3) Facet { return Facet{Corners: [3]geom.Vec3{a, b, c}} }

// Moved is the facet, given in the pose's frame, in that frame's parent.
func (f Facet) Moved(pose geom.Pose3) Facet {
	for i, corner := range f.Corners {
		f.Corners[i] = pose.Apply(corner)
	}
	return f
}

const (
	maxPieces = 8
	// A piece is split while its capsule stands this far off the surface, as a share of the whole's radius.
	tolerableSlack = 0.15
	// Splitting stops here whatever the share, since margins are larger.
	negligibleSlack = 0.004
)

// Fit covers a surface that has at least one facet.
func Fit(surface []Facet) Cover {
	whole := fitPiece(surface)
	pieces := []piece{whole}
	for len(pieces) < maxPieces {
		worst := 0
		for i := range pieces {
			if pieces[i].slack > pieces[worst].slack {
				worst = i
			}
		}
		if pieces[worst].slack < max(negligibleSlack, tolerableSlack*whole.Radius) {
			break
		}
		pieces = slices.Replace(pieces, worst, worst+1, pieces[worst].split()...)
	}
	cover := Cover{Whole: whole.Capsule, hulls: growHulls(surface, 0)}
	for _, p := range pieces {
		if len(pieces) > 1 {
			cover.Pieces = append(cover.Pieces, p.Capsule)
		}
	}
	return cover
}

type piece struct {
	Capsule
	surface []Facet
	slack   float64 // how far the capsule stands off the surface's convex hull
}

// directions are spread evenly over the sphere.
func directions(count int) []geom.Vec3 {
	spread := make([]geom.Vec3, count)
	for i := range spread {
		z := 1 - (2*float64(i)+1)/float64(count)
		around := geom.Unit(float64(i) * math.Pi * (3 - math.Sqrt(5))).Scale(math.Sqrt(1 - z*z))
		spread[i] = geom.Vec3{X: around.X, Y: around.Y, Z: z}
	}
	return spread
}

// extremes is the furthest corner in each direction. A sample of a fine mesh is enough to choose an axis by.
func extremes(surface []Facet, directions []geom.Vec3) []ball {
	const sampled = 400
	furthest, reaches := make([]ball, len(directions)), slices.Repeat([]float64{math.Inf(-1)}, len(directions))
	for f := 0; f < len(surface); f += 1 + len(surface)/sampled {
		for _, corner := range surface[f].Corners {
			b := ball{corner, surface[f].Radius}
			for i, direction := range directions {
				if reach := b.extent(direction); reach > reaches[i] {
					furthest[i], reaches[i] = b, reach
				}
			}
		}
	}
	return furthest
}

func fitPiece(surface []Facet) piece {
	spread := directions(64)
	hull := extremes(surface, spread)
	p := piece{Capsule: chooseAxis(hull, spread), surface: surface}
	axis := Capsule{A: p.A, B: p.B}
	for i := range surface {
		for _, corner := range surface[i].Corners {
			p.Radius = max(p.Radius, axis.ToPoint(corner)+surface[i].Radius)
		}
	}
	for i, direction := range spread {
		p.slack = max(p.slack, max(p.A.Dot(direction), p.B.Dot(direction))+p.Radius-hull[i].extent(direction))
	}
	return p
}

// chooseAxis starts from the longest diagonal, and nudges the ends while that makes the capsule narrower on average.
func chooseAxis(extremes []ball, nudges []geom.Vec3) Capsule {
	var hull []ball
	for _, b := range extremes {
		if !slices.Contains(hull, b) {
			hull = append(hull, b)
		}
	}
	axis, longest := Capsule{}, 0.0
	for _, a := range hull {
		for _, b := range hull {
			if diagonal := a.centre.Sub(b.centre); diagonal.Dot(diagonal) >= longest {
				axis.A, axis.B, longest = a.centre, b.centre, diagonal.Dot(diagonal)
			}
		}
	}
	// meanWidth gives up once it has passed the best so far.
	meanWidth := func(c *Capsule, best float64) float64 {
		half, width := c.A.Sub(c.B).Len()/2, 0.0
		for i, b := range hull {
			if here := half + 2*(c.ToPoint(b.centre)+b.radius); here > best {
				hull[0], hull[i] = b, hull[0] // it is likely to rule out the next nudge too
				return here
			} else if here > width {
				width = here
			}
		}
		return width
	}
	const rounds, shrink = 300, 0.983
	step, best := 0.2*axis.A.Sub(axis.B).Len(), meanWidth(&axis, math.Inf(1))
	for round := range rounds {
		next := Capsule{A: axis.A.Add(nudges[round*37%len(nudges)].Scale(step)), B: axis.B.Add(nudges[round*round/7%len(nudges)].Scale(step))}
		if width := meanWidth(&next, best); width < best {
			axis, best = next, width
		}
		step *= shrink
	}
	return axis
}

// split halves a piece across or along its axis, whichever leaves the closer fit.
func (p *piece) split() []piece {
	along := geom.Vec3{Z: 1}
	if axis := p.B.Sub(p.A); axis.Len() > 1e-9 {
		along = axis.Scale(1 / axis.Len())
	}
	frame := Facing(along)
	var best []piece
	for _, normal := range []geom.Vec3{along, frame.X, frame.Y} {
		ends := extremes(p.surface, []geom.Vec3{normal, normal.Scale(-1)})
		middle := ends[0].centre.Add(ends[1].centre).Dot(normal) / 2
		halves := []piece{fitPiece(clip(p.surface, normal, middle)), fitPiece(clip(p.surface, normal.Scale(-1), -middle))}
		if best == nil || halves[0].slack+halves[1].slack < best[0].slack+best[1].slack {
			best = halves
		}
	}
	return best
}

// Facing is a rotation whose z axis is the given unit vector.
func Facing(z geom.Vec3) geom.Rotation {
	x := geom.Vec3{X: 1}
	if math.Abs(z.X) > 0.7 {
		x = geom.Vec3{Y: 1}
	}
	x = x.Sub(z.Scale(x.Dot(z)))
	x = x.Scale(1 / x.Len())
	return geom.Rotation{X: x, Y: z.Cross(x), Z: z}
}

// clip keeps what lies no further than a limit along a normal. The two sides of a cut share a sliver, so neither is empty.
func clip(surface []Facet, normal geom.Vec3, limit float64) []Facet {
	limit += 1e-9 * (1 + math.Abs(limit))
	kept := make([]Facet, 0, len(surface)/2)
	for _, facet := range surface {
		outline := make([]geom.Vec3, 0, 4)
		for i, a := range facet.Corners {
			b := facet.Corners[(i+1)%3]
			fromA, fromB := a.Dot(normal)-limit, b.Dot(normal)-limit
			if fromA <= 0 {
				outline = append(outline, a)
			}
			if (fromA <= 0) != (fromB <= 0) {
				outline = append(outline, a.Add(b.Sub(a).Scale(fromA/(fromA-fromB))))
			}
		}
		for i := 2; i < len(outline); i++ {
			kept = append(kept, Facet{[3]geom.Vec3{outline[0], outline[i-1], outline[i]}, facet.Radius})
		}
	}
	return kept
}
