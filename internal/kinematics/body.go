package kinematics

import (
	"fmt"
	"math"
	"slices"

	"motionshield/internal/geom"
	"motionshield/internal/solid"
	"motionshield/internal/urdf"
)

// Body is a chain with a shape.
type Body struct {
	*Chain
	Parts []Part
	// Pairs are the parts that are checked against each other. ClosePairs are too, and are built so close together
	// that they never get 25 mm apart.
	Pairs, ClosePairs []Pair
	// Nested names the pairs left out because their shapes touch in most postures.
	Nested   []string
	postures []Posture // a sample
	reach    []float64 // for each frame, the longest lever of any point of the surface
}

// Part is the shape of one link, or of the load in the gripper.
type Part struct {
	Name  string
	Link  int
	Frame int // 0 where no commanded joint moves it
	Load  bool
	solid.Cover
	Sphere solid.Capsule // around the whole
	// These bound how far the axes of its capsules, and any point of its surface, move per unit of each joint.
	Levers, SurfaceLevers []float64
	byFrame               []float64 // SurfaceLevers, per unit of each frame
	Swings                Swings    // as the root sees it move
}

// NewBody fits capsules to every link. A link on a joint that is not commanded, such as a finger,
// is covered over the whole range of that joint. The exemptions may be nil.
func NewBody(chain *Chain, meshes urdf.Locator, exemptions *urdf.Exemptions) (*Body, error) {
	b := &Body{Chain: chain, reach: make([]float64, len(chain.frames))}
	for i := range chain.Robot.Links {
		link := &chain.Robot.Links[i]
		surface, err := link.Surface(meshes)
		if err != nil {
			return nil, err
		}
		if len(surface) == 0 {
			continue
		}
		if surface, err = chain.inFrame(i, surface); err != nil {
			return nil, err
		}
		b.add(Part{Name: link.Name, Link: i, Frame: chain.mounts[i].frame, Cover: solid.Fit(surface)})
	}
	for i := 1; i < len(chain.frames); i++ {
		if !slices.ContainsFunc(b.Parts, func(p Part) bool { return chain.meeting(p.Frame, i) == i }) {
			return nil, fmt.Errorf("nothing that joint %q moves has a <collision> shape, so it cannot be kept clear",
				chain.Robot.Links[chain.frames[i].link].Joint.Name)
		}
	}
	b.pairUp(exemptions)
	return b, nil
}

// inFrame carries a link's surface up to the frame that it is mounted on.
func (c *Chain) inFrame(link int, surface []solid.Facet) ([]solid.Facet, error) {
	top, toTop := c.frames[c.mounts[link].frame].link, geom.Origin3()
	for ; link != top; link = c.Robot.Links[link].Parent {
		switch joint := &c.Robot.Links[link].Joint; {
		case joint.Moves():
			surface, toTop = sweep(solid.Fit(surface), toTop, joint), geom.Origin3()
		case joint.Kind == urdf.Fixed:
			toTop = joint.Origin.Then(toTop)
		default:
			return nil, fmt.Errorf("joint %q is %s, so the place of what it carries is unknown", joint.Name, joint.Kind)
		}
	}
	toFrame := c.mounts[top].offset.Then(toTop)
	for i := range surface {
		surface[i] = surface[i].Moved(toFrame)
	}
	return surface, nil
}

// sweep encloses a cover at every position of a joint: copies at even steps, each grown by half a step's travel.
func sweep(cover solid.Cover, toJoint geom.Pose3, joint *urdf.Joint) []solid.Facet {
	const steps = 24
	lower, step := joint.Lower, (joint.Upper-joint.Lower)/steps
	if joint.Upper-joint.Lower > 2*math.Pi && joint.Kind != urdf.Prismatic {
		lower, step = 0, 2*math.Pi/steps
	}
	var surface []solid.Facet
	for _, piece := range cover.Closest() {
		piece, lever := piece.Moved(&toJoint), 1.0
		if joint.Kind != urdf.Prismatic {
			lever = max(piece.A.Cross(joint.Axis).Len(), piece.B.Cross(joint.Axis).Len())
		}
		facet := solid.Facet{Corners: [3]geom.Vec3{piece.A, piece.B, piece.B}, Radius: piece.Radius + lever*step/2}
		for i := range steps {
			surface = append(surface, facet.Moved(joint.At(lower+(float64(i)+0.5)*step)))
		}
	}
	return surface
}

func (b *Body) add(part Part) {
	axes := make([]float64, len(b.frames))
	for _, capsule := range append([]solid.Capsule{part.Whole}, part.Pieces...) {
		raise(axes, b.levers(part.Frame, capsule.A, 0))
		raise(axes, b.levers(part.Frame, capsule.B, 0))
	}
	part.byFrame = make([]float64, len(b.frames))
	for centre, radius := range part.Corners() {
		raise(part.byFrame, b.levers(part.Frame, centre, radius))
	}
	raise(b.reach, part.byFrame)
	for i := part.Frame; i != 0; i = b.frames[i].parent {
		part.Swings = slices.Insert(part.Swings, 0, swing{i, part.byFrame[i]})
	}
	part.Levers, part.SurfaceLevers = b.byJoint(axes), b.byJoint(part.byFrame)
	centre := part.Whole.At(0.5)
	part.Sphere = solid.Capsule{A: centre, B: centre, Radius: part.Whole.Radius + centre.Sub(part.Whole.A).Len()}
	b.Parts = append(b.Parts, part)
}

func raise(values, floors []float64) {
	for i := range values {
		values[i] = max(values[i], floors[i])
	}
}

// Carrying is the body with a round load, centred at a point of a link.
func (b *Body) Carrying(name string, link int, centre geom.Vec3, radius float64) *Body {
	loaded := *b
	loaded.Parts, loaded.reach = slices.Clone(b.Parts), slices.Clone(b.reach)
	centre = b.mounts[link].offset.Apply(centre)
	loaded.add(Part{
		Name: name, Link: link, Frame: b.mounts[link].frame, Load: true,
		Cover: solid.Cover{Whole: solid.Capsule{A: centre, B: centre, Radius: radius}},
	})
	return &loaded
}

// Reach bounds the distance from the root's origin to any point of the arm, in any posture.
func (b *Body) Reach() float64 {
	lengths, reach := make([]float64, len(b.frames)), 0.0
	for i := 1; i < len(b.frames); i++ {
		f := &b.frames[i]
		lengths[i] = lengths[f.parent] + f.origin.At.Len()
		if joint := &b.Robot.Links[f.link].Joint; f.slides {
			lengths[i] += max(-joint.Lower, joint.Upper)
		}
	}
	for _, part := range b.Parts {
		reach = max(reach, lengths[part.Frame]+max(part.Whole.A.Len(), part.Whole.B.Len())+part.Whole.Radius)
	}
	return reach
}

// Fastest bounds the speed of the fastest point of the surface, and says which part has it.
func (b *Body) Fastest(posture Posture, twists []Twist) (speed float64, fastest int) {
	for i := range b.Parts {
		part := &b.Parts[i]
		placed, twist := part.Whole.Moved(&posture[part.Frame]), &twists[part.Frame]
		if v := max(twist.At(placed.A).Len(), twist.At(placed.B).Len()) + twist.Turn.Len()*placed.Radius; v > speed {
			speed, fastest = v, i
		}
	}
	return speed, fastest
}

// Acceleration bounds that of every point of the surface, in any posture, from bounds on each joint's speed and acceleration.
func (b *Body) Acceleration(speeds, accelerations []float64) float64 {
	return b.SpeedChange(speeds, speeds, accelerations)
}

// SpeedChange bounds how much faster any point of the surface moves once joints that had some speeds have shifted, and
// changed their velocities, by some amounts. The second derivative of a point by two joints is at most the lever of the later one.
func (b *Body) SpeedChange(speeds, shifts, changes []float64) float64 {
	var bound, earlierSpeed, earlierShift float64
	for i := 1; i < len(b.frames); i++ {
		j, ratio := b.frames[i].joint, math.Abs(b.frames[i].multiplier)
		speed, shift := ratio*speeds[j], ratio*shifts[j]
		bound += b.reach[i] * (ratio*changes[j] + speed*(shift+earlierShift) + shift*earlierSpeed)
		earlierSpeed, earlierShift = earlierSpeed+speed, earlierShift+shift
	}
	return bound
}
