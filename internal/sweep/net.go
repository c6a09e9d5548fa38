package sweep

import (
	"math"

	"motionshield/internal/geom"
)

const (
	// modelError is how far a curve may stray from the arc between its ends, in metres, and count as that arc.
	modelError = 0.0004
	// mostKnots bounds the time and memory of a sweep. A link that can no longer be cut keeps all its slack.
	mostKnots = 4096
)

// The first two knots of a net.
const here, afterLead = 0, 1

// net is a set of poses and the curves between them. Each curve is an arc with some slack, until a point comes near.
type net struct {
	core  float64 // m, from the body's origin to its furthest corner
	knots []knot
	links []link
	// The first layer holds the arcs and the families' edges, and the rest hold ribs. Halves of links are in none.
	layers   []layer
	laying   bool      // the last layer is open
	families []*course // those that are laid
	fold     float64   // m; how far they may stick out of the first layer
}

// layer is a range of knots and one of links.
type layer struct{ firstKnot, endKnot, firstLink, endLink int32 }

type knot struct {
	pose  geom.Pose2
	pick  choice
	loose float64 // m; the most that a corner strays from its chord on a link here
	links uint64  // a bit for each of those links, by its index modulo 64
	gap   float64 // scratch: m from a line to the target in hand
}

// link is the curve of one step, which leads to the choice of its second knot.
type link struct {
	slack    float64 // m; how much further than its course's slack the curve may be from the arc between its ends
	bulge    float64 // m; how far a corner strays from its chord on that arc
	from, to int32
	halves   int32 // the first of them, once it is cut
	step     step
	how      manner
}

// restart empties the net, and opens its first layer.
func (n *net) restart(lead geom.Pose2) {
	n.knots, n.links, n.layers, n.families, n.fold = n.knots[:0], n.links[:0], n.layers[:0], n.families[:0], 0
	n.open()
	n.knot(choice{}, geom.Origin2())
	n.knot(choice{}, lead)
}

func (n *net) open() {
	n.layers, n.laying = append(n.layers, layer{firstKnot: int32(len(n.knots)), firstLink: int32(len(n.links))}), true
}

func (n *net) close() {
	last := &n.layers[len(n.layers)-1]
	last.endKnot, last.endLink, n.laying = int32(len(n.knots)), int32(len(n.links)), false
}

func (n *net) knot(pick choice, pose geom.Pose2) int32 {
	n.knots = append(n.knots, knot{})
	k := &n.knots[len(n.knots)-1] // set in place, which is quicker than a copy
	k.pose, k.pick = pose, pick
	return int32(len(n.knots) - 1)
}

// tie adds a link that passes a pose halfway, and returns its end. Without that pose it is an arc, or a harder stop.
// A link that may turn too far for one arc is laid in pieces.
func (n *net) tie(c *course, from, to int32, step step, halfway *geom.Pose2) int32 {
	start, end := &n.knots[from], &n.knots[to]
	turned := end.pose.Heading.Sub(start.pose.Heading)
	chord, squared, slack := end.pose.At.Sub(start.pose.At).Len(), turned.Dot(turned), 0.0
	turn := math.Sqrt(squared)
	bend := turn * (1 + squared/4) / 8 // up to a quarter turn, an arc's tangents meet within twice this share of its chord from it
	if halfway != nil {
		slack = stray(start.pose, *halfway, end.pose, n.core+chord/2) - modelError
	} else if step.along == gentleness && c.how == unevenly { // these differ only in how soon they turn
		slack = 2*chord*bend - modelError
	}
	if fits := squared < 2 && slack < math.MaxFloat64 && step.cuts >= c.leastCuts; !fits {
		if n.laying && len(n.knots) < mostKnots {
			n.tieHalves(c, from, to, step)
			return to
		}
		slack = math.Inf(1)
	} else if slack < 0 {
		slack = 0
	}
	bulge, bit := (chord+turn*n.core)*bend, uint64(1)<<(len(n.links)&63)
	if n.laying {
		start.meet(bit, slack+c.slack+bulge)
		end.meet(bit, slack+c.slack+bulge)
	}
	n.links = append(n.links, link{})
	l := &n.links[len(n.links)-1]
	l.slack, l.bulge, l.from, l.to, l.step, l.how = slack, bulge, from, to, step, c.how
	return to
}

func (k *knot) meet(link uint64, loose float64) {
	if k.links |= link; !(loose <= k.loose) {
		k.loose = loose
	}
}

// tieTo is tie for a caller that does not have the halfway pose at hand.
func (n *net) tieTo(c *course, from, to int32, step step) int32 {
	if c.how < evenly {
		return n.tie(c, from, to, step, nil)
	}
	return n.tie(c, from, to, step, new(c.at(n.knots[to].pick.back(step, 0.5))))
}

func (n *net) tieHalves(c *course, from, to int32, step step) {
	step.cuts++
	middle := n.knots[to].pick.back(step, 1)
	n.tieTo(c, n.tieTo(c, from, n.knot(middle, c.at(middle)), step), to, step)
}

// cut gives a link its halves, and reports whether there was room.
func (n *net) cut(c *course, index int32) bool {
	if l := &n.links[index]; l.halves == 0 && len(n.knots) < mostKnots {
		l.halves = int32(len(n.links))
		n.tieHalves(c, l.from, l.to, l.step)
	}
	return n.links[index].halves != 0
}
