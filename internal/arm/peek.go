package arm

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"motionshield/internal/clearance"
	"motionshield/internal/geom"
	"motionshield/internal/solid"
	"motionshield/internal/spline"
)

const (
	// A peek tries each joint each way, in so many steps. Each takes the arm's furthest point peekStep metres at most.
	peekSteps, peekStep = 12, 0.08
	// peekRoom is how far from the camera's line of sight a peek would like the arm, so that a whole link's width comes into view.
	peekRoom = 0.12
	// peekSpare keeps a peek off a joint's limit.
	peekSpare = 0.05
)

// advise adds what to do about a stop at the arm's own shadow. Naming a joint takes many steps' time, so that is done
// once, when the arm is at rest.
func (r *reach) advise(because string, stop *clearance.Nearest) string {
	const roughly = "the arm back and across the camera's view"
	if !r.m.atRest() {
		r.advice = ""
	} else if r.advice == "" {
		r.advice = cmp.Or(r.uncovering(r.m.cloud.hidden.Nearest(stop.Point)), roughly)
	}
	return because + "; to uncover it, first move " + cmp.Or(r.advice, roughly) + ", or else vouch for the space in arm.cloud.clear"
}

// uncovering words the best peek at a place, if there is one. An arm that stands at its shadow has few ways to go, so
// the start of its path is tried too.
func (r *reach) uncovering(place geom.Vec3) string {
	best, first := r.bestPeek(place, r.m.joints.arm()), ""
	if best.room < peekRoom && r.from > 0 {
		if earlier := r.bestPeek(place, r.curve.Points[0].Position); earlier.room > best.room {
			best, first = earlier, "back to the start, then "
		}
	}
	if best.room == 0 {
		return ""
	}
	return fmt.Sprintf("%s%s alone to %.2f and back", first, r.cell.body.Joints[best.joint].Name, best.position)
}

// peek is a move of one joint, which leaves some room between the arm and the camera's line of sight to a place.
type peek struct {
	joint          int
	position, room float64
}

// bestPeek has no room if it finds no way through space that is known to be free.
func (r *reach) bestPeek(place geom.Vec3, from []float64) (best peek) {
	sight := solid.Capsule{A: r.m.cloud.eye, B: place}
	for j := range from {
		for _, sense := range []float64{1, -1} {
			peeks := r.peeks(&sight, from, j, sense)
			if len(peeks) == 0 || peeks[len(peeks)-1].room <= best.room {
				continue
			}
			to := slices.Clone(from)
			to[j] = peeks[len(peeks)-1].position
			free := r.freeShare(from, to) * math.Abs(to[j]-from[j])
			for _, p := range peeks {
				if math.Abs(p.position-from[j]) <= free && p.room > best.room {
					best = p
				}
			}
		}
	}
	return best
}

// peeks lists those of one joint in one sense, each further and with more room than the last.
func (r *reach) peeks(sight *solid.Capsule, from []float64, j int, sense float64) (peeks []peek) {
	body, to, lever := r.cell.body, slices.Clone(from), 0.0
	for i := range body.Parts {
		lever = max(lever, body.Parts[i].SurfaceLevers[j])
	}
	for i, most := 1.0, max(0, r.roomBeside(sight, from)); i <= peekSteps && most < peekRoom; i++ {
		to[j] = math.Round(100*(from[j]+i*sense*peekStep/lever)) / 100 // as it is printed
		if !(to[j] > body.Joints[j].Lower+peekSpare && to[j] < body.Joints[j].Upper-peekSpare) {
			break
		} else if room := r.roomBeside(sight, to); room > most {
			most, peeks = room, append(peeks, peek{j, to[j], room})
		}
	}
	return peeks
}

// roomBeside is how far the arm stays from a line, up to peekRoom.
func (r *reach) roomBeside(line *solid.Capsule, positions []float64) float64 {
	body, room := r.cell.body, peekRoom
	r.m.posture = body.Place(positions, r.m.posture)
	for i := range body.Parts {
		part := &body.Parts[i]
		gap, _ := part.Cover.Gap(&r.m.posture[part.Frame], room, func(c solid.Capsule) (float64, geom.Vec3) { return c.ToCapsule(line) })
		room = min(room, gap)
	}
	return room
}

// freeShare is how much of a straight move touches nothing that stands still. The policy's margins are left to its admission.
func (r *reach) freeShare(from, to []float64) float64 {
	cloud, cell, share := r.m.cloud, r.cell, 1.0
	curve := spline.New([]spline.Point{{Position: from}, {Time: 1, Position: to}})
	for _, subject := range []clearance.Subject{cloud.ownShadow, cloud.unseen, cloud.obstacles, cell.obstacles, cell.restricted, cell.workspace, cell.foldingLinks} {
		if first, meets := r.m.search.First(subject, clearance.Query{Body: cell.body, Curve: curve, Horizon: unseenHorizon, Retreat: true}); meets {
			share = min(share, first.Time)
		}
		if share < 1.0/peekSteps {
			break
		}
	}
	return share
}
