package sight

import (
	"time"

	"motionshield/internal/geom"
	"motionshield/internal/kinematics"
	"motionshield/internal/solid"
)

// Both are in cells.
const (
	// cellRadius is √1.5: the furthest that a point of a flat-sided shadow is from the centre of a cell in it.
	cellRadius = 1.225
	// touchedRadius is how near the arm makes a cell free. It is less, or else each overshoot would open the next cell.
	touchedRadius = 0.866
)

// Settings say how finely and how long space is known.
type Settings struct {
	Reach, Cell float64
	Memory      time.Duration // how long space stays free once it is out of sight
	// BlindMargin is how far around the arm as it starts, and around what it may grasp, hidden space counts as free.
	BlindMargin float64
	Clear       []solid.Box // always free
}

// Scene is what is known besides the view, at the time of it.
type Scene struct {
	Elapsed   time.Duration // since the last
	Body      *kinematics.Body
	Posture   kinematics.Posture
	Occupied  []geom.Vec3 // by something other than the arm or a detected object
	Detected  []geom.Vec3 // occupied by a detected object
	Graspable []solid.Box
}

// Space remembers which cells around an arm are free. A cell counts as seen if its centre is.
type Space struct {
	Settings
	grid
	free    []float32 // for how many more seconds; infinite in a clear box
	shaded  []bool    // by the arm alone, in the latest view
	started bool
	kept    []keptCell
}

type keptCell struct {
	index int
	free  float32
}

// NewSpace knows nothing but the clear boxes.
func NewSpace(settings Settings) *Space {
	s := &Space{Settings: settings, grid: newGrid(settings.Reach, settings.Cell)}
	s.free = make([]float32, s.across*s.across*s.across)
	s.shaded = make([]bool, len(s.free))
	for i := range s.Clear {
		s.grant(&s.Clear[i], 0, nothing)
	}
	return s
}

func (s *Space) grant(box *solid.Box, margin float64, seconds float32) {
	s.eachNear(box, margin, func(i int, centre geom.Vec3) {
		if s.free[i] < seconds && box.ToPoint(centre) <= margin {
			s.free[i] = seconds
		}
	})
}

// Unseen is spheres that wall off all that is not known to be free.
type Unseen struct {
	// OwnShadow is of what only the arm hides, and so may come into view as it moves. Rest is of all else.
	OwnShadow, Rest *solid.Points
}

// Update takes a new view.
func (s *Space) Update(view *View, scene *Scene) Unseen {
	const now = 1e-6 // free until the next update
	fresh := float32(s.Memory.Seconds() + now)
	view.bridge()
	s.keepAroundArm(view, scene, fresh)
	s.look(view, float32(scene.Elapsed.Seconds()), fresh)
	for _, cell := range s.kept {
		s.free[cell.index] = max(s.free[cell.index], cell.free)
	}
	s.occupy(scene.Detected)
	for i := range scene.Graspable {
		s.grant(&scene.Graspable[i], s.BlindMargin, now)
	}
	s.occupy(scene.Occupied)
	s.started = true
	return s.edges()
}

// occupy keeps a thing from being forgotten when something hides it.
func (s *Space) occupy(places []geom.Vec3) {
	for _, p := range places {
		if i := s.index(s.layer(p.X), s.layer(p.Y), s.layer(p.Z)); s.free[i] < nothing {
			s.free[i], s.shaded[i] = 0, false
		}
	}
}

// keepAroundArm lists the cells that the arm is in, and those near it that must not be forgotten for lack of returns:
// cameras lose the pixels beside an outline, and seldom have all of an arm in view.
func (s *Space) keepAroundArm(view *View, scene *Scene, fresh float32) {
	s.kept = s.kept[:0]
	body, near := touchedRadius*s.cell, max(s.BlindMargin, cellRadius*s.cell)
	for i := range scene.Body.Parts {
		part := &scene.Body.Parts[i]
		if part.Load { // it is not kept out of unseen space, so it tells nothing of it
			continue
		}
		pose := &scene.Posture[part.Frame]
		whole := part.Whole.Moved(pose)
		around := solid.Between(whole.A, whole.B)
		s.eachNear(&around, whole.Radius+near, func(i int, centre geom.Vec3) {
			gap := part.ToPoint(pose, centre, near)
			switch {
			case gap <= body:
				s.kept = append(s.kept, keptCell{i, fresh})
			case gap > near || view.along(solid.Place(&view.toCamera, centre)) == behindOther:
			case s.started:
				s.kept = append(s.kept, keptCell{i, s.free[i]})
			default:
				s.kept = append(s.kept, keptCell{i, fresh})
			}
		})
	}
}

// look renews what is seen, and ages the rest. What only the arm hides stays as it was last known, or else an arm that
// stood still for long would be walled in by its own shadow.
func (s *Space) look(view *View, elapsed, fresh float32) {
	step := view.toCamera.Axes.Z.Scale(s.cell)
	s.eachRow(func(first, count int, centre geom.Vec3) {
		ray, row := solid.Place(&view.toCamera, centre), s.free[first:first+count]
		for i, free := range row {
			if free < nothing {
				sighting := view.along(ray)
				switch s.shaded[first+i] = sighting == behindArm; {
				case sighting == seen:
					row[i] = fresh
				case sighting != behindArm && free > 0:
					row[i] = free - elapsed
				}
			}
			ray = ray.Add(step)
		}
	})
}

// edges finds the cells that are not free and lie next to one that is, or next to the arm's shadow.
func (s *Space) edges() Unseen {
	var ownShadow, rest []geom.Vec3
	free, shaded, row, layer := s.free, s.shaded, s.across, s.across*s.across
	s.eachRow(func(first, count int, centre geom.Vec3) {
		for i := first; i < first+count; i++ {
			if free[i] > 0 {
				continue
			}
			here := geom.Vec3{X: centre.X, Y: centre.Y, Z: centre.Z + float64(i-first)*s.cell}
			switch byFree := free[i-1] > 0 || free[i+1] > 0 || free[i-row] > 0 || free[i+row] > 0 || free[i-layer] > 0 || free[i+layer] > 0; {
			case shaded[i] && byFree:
				ownShadow = append(ownShadow, here)
			case !shaded[i] && (byFree || shaded[i-1] || shaded[i+1] || shaded[i-row] || shaded[i+row] || shaded[i-layer] || shaded[i+layer]):
				rest = append(rest, here)
			}
		}
	})
	return Unseen{solid.NewPoints(ownShadow, cellRadius*s.cell), solid.NewPoints(rest, cellRadius*s.cell)}
}
