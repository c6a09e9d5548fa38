package perception

import (
	"math"
	"math/bits"
	"slices"
	"strings"

	"motionshield/internal/geom"
	"motionshield/pkg/msgs"
)

const (
	cloudBeams = 360
	// Every point in the height band and near the base marks a cell of a square this many cells wide.
	cloudCells = 512
	// Free space is learnt from a sample of about this many points. Skipping one can only leave less space free.
	cloudSample = 8000
	faceDepth   = 0.1 // m
)

// CloudReducer turns one source's clouds into fans. It reads only what never changes, and the TF tree,
// so it may run on a thread of its own.
type CloudReducer struct {
	world   *WorldState
	source  *Source
	message msgs.PointCloud2
	marked  *[cloudCells * cloudCells]bool
	cells   []markedCell
	tops    [cloudBeams]uint8 // each beam's top, since the sensor last moved on the base

	// Of the cloud in hand.
	mount      geom.Pose3
	projection projection
	eye        geom.Vec3 // the sensor in the base frame
	cell       float64
	fan        fan
	stride     int
	skip       int
	valid      bool
	faces      [cloudBeams]face
	frames     int
}

// face is the nearest sampled surface of a beam in the height band.
type face struct {
	distance float64 // zero if there is none
	least    float64 // of all its points
	height   heights
}

// heights is the span of a surface, in metres above the sensor.
type heights struct{ low, high float32 }

func (h heights) lowered(by float64) heights {
	return heights{h.low - float32(by), h.high - float32(by)}
}

// markedCell is a cell and the first point in it, in the cloud's frame.
type markedCell struct {
	index   uint32
	x, y, z float32
}

// NewCloudReducer makes the reducer of a cloud source.
func (w *WorldState) NewCloudReducer(s *Source) *CloudReducer {
	return &CloudReducer{world: w, source: s, marked: new([cloudCells * cloudCells]bool), cell: 2 * w.keep / cloudCells}
}

// Reduce does the heavy work on a serialized cloud. What it returns must run on the world's own thread.
func (r *CloudReducer) Reduce(cdr []byte) func() {
	w, s, m := r.world, r.source, &r.message
	if err := msgs.Unmarshal(cdr, m); err != nil {
		return func() { s.Break(InvalidRule, "is malformed: %v", err) }
	}
	layout, err := CheckCloud(m)
	if err != nil {
		return func() { s.Break(InvalidRule, "%v", err) }
	}
	t, err := w.Frames.Lookup(w.profile.Frames.Base, m.Header.FrameID)
	if err != nil {
		return func() { s.Break(NoTransformRule, "cannot be placed: %v", err) }
	}
	r.begin(t.Pose)
	layout.Rows(func(data []byte, step, count int) {
		r.mark(data, step, count)
		r.sample(data, step, count)
	})
	blank, facing := !r.valid && len(r.cells) == 0 && !s.Settings.EmptyIsClear, r.facing()
	header, reduced := m.Header, r.finish(facing)
	if blank { // it shows nothing, whatever no_return_range says
		reduced.beams = slices.Repeat([]beam{{kind: masked}}, cloudBeams)
	}
	return func() {
		pose, ok := w.position(&s.Feed, &header)
		if !ok {
			return
		}
		eye := pose.Then(t.Pose.Inverse()).Flat().Then(reduced.pose)
		if !blank {
			w.endBlank(s)
		} else if !w.excusesBlank(s, eye.Then(geom.NewPose2(0, 0, facing))) {
			s.Break(InvalidRule, "has no valid point: the sensor is covered or broken")
			return
		}
		s.fan = reduced
		s.fan.pose = eye
		w.absorb(s, 0)
	}
}

// facing is the angle of the sensor's axis in the base frame.
func (r *CloudReducer) facing() float64 {
	if strings.Contains(r.message.Header.FrameID, "optical") { // REP 103: such a frame looks along z
		return r.mount.Axes.Z.XY().Angle()
	}
	return r.mount.Axes.X.XY().Angle()
}

func (r *CloudReducer) begin(mount geom.Pose3) {
	m := &r.message
	for _, c := range r.cells {
		r.marked[c.index] = false
	}
	if mount != r.mount {
		clear(r.tops[:])
	}
	r.mount, r.eye, r.cells, r.valid, r.faces = mount, mount.At, r.cells[:0], false, [cloudBeams]face{}
	if mount.At.XY().Len() > r.world.body.Reach+0.5 { // the cloud is in a frame off the robot, so it shows no origin
		r.eye = geom.Vec3{}
	}
	const onTheFloor = 0.01 // m; no sensor is this low
	eyeless := math.Abs(r.eye.Z) < onTheFloor || strings.HasSuffix(m.Header.FrameID, "base_link")
	r.projection = r.project()
	r.fan = fan{
		pose: geom.Pose2{At: r.eye.XY(), Heading: geom.Vec2{X: 1}}, step: 2 * math.Pi / cloudBeams, beams: make([]beam, cloudBeams),
		stamp: m.Header.Stamp.Duration(), blind: r.source.Settings.MinRange,
		layered: !r.source.Settings.EmptyIsClear, eyeless: eyeless, height: r.eye.Z,
	}
	// A stride that shares a factor with the rows or the rings would visit only some of them.
	points := int(m.Width) * int(m.Height)
	for r.stride = points/cloudSample + 1; r.stride > 1 && gcd(r.stride, points*2*3*5) > 1; {
		r.stride++
	}
	r.frames++
	r.skip = r.frames % r.stride // so that every ray has its turn
}

func gcd(a, b int) int {
	for b != 0 {
		a, b = b, a%b
	}
	return a
}

// projection takes a cloud's point to its place in the height band, from -1 to 1, and to a column and a row.
type projection struct{ band, column, row [4]float32 }

func (r *CloudReducer) project() projection {
	back, at, settings := r.mount.Axes.Inverse(), r.mount.At, r.source.Settings
	along := func(axis geom.Vec3, offset, unit float64) [4]float32 {
		return [4]float32{float32(axis.X / unit), float32(axis.Y / unit), float32(axis.Z / unit), float32(offset / unit)}
	}
	middle, centre := (settings.MinHeight+settings.MaxHeight)/2, r.cell*cloudCells/2
	return projection{along(back.Z, at.Z-middle, settings.MaxHeight-middle), along(back.X, at.X+centre, r.cell), along(back.Y, at.Y+centre, r.cell)}
}

// mark runs over every point, and notes each cell the first time that a point falls in it.
func (r *CloudReducer) mark(data []byte, step, count int) {
	for offset, end := 0, count*step; ; offset += step {
		var index uint64
		if offset, index = r.nextUnmarked(data, offset, step, end); offset >= end {
			return
		}
		if x, y, z := CloudPoint(data[offset:]); x != 0 || y != 0 || z != 0 { // drivers write a missing return as the origin
			r.marked[index] = true
			r.cells = append(r.cells, markedCell{uint32(index), x, y, z})
		}
	}
}

// nextUnmarked is the hot loop. It makes no call, so that all stays in registers. NaN fails its comparisons.
func (r *CloudReducer) nextUnmarked(data []byte, offset, step, end int) (int, uint64) {
	p, marked := &r.projection, r.marked
	for ; offset < end; offset += step {
		x, y, z := CloudPoint(data[offset : offset+12 : offset+12])
		if height := p.band[0]*x + p.band[1]*y + (p.band[2]*z + p.band[3]); height*height <= 1 {
			column := uint64(int64(p.column[0]*x + p.column[1]*y + (p.column[2]*z + p.column[3])))
			row := uint64(int64(p.row[0]*x + p.row[1]*y + (p.row[2]*z + p.row[3])))
			if index := (row*cloudCells + column) % uint64(len(marked)); column|row < cloudCells && !marked[index] {
				return offset, index
			}
		}
	}
	return end, 0
}

// sample learns how far each beam is empty, and the sensor's vertical view.
func (r *CloudReducer) sample(data []byte, step, count int) {
	f, settings := &r.fan, r.source.Settings
	for ; r.skip < count; r.skip += r.stride {
		x, y, z := CloudPoint(data[r.skip*step:])
		raw := geom.Vec3{X: float64(x), Y: float64(y), Z: float64(z)}
		p := r.mount.Apply(raw)
		ray := p.Sub(r.eye)
		distance := ray.XY().Len()
		if usable := distance > 1e-3 && distance < furthest && raw != (geom.Vec3{}); !usable {
			continue
		}
		r.valid = true
		i := f.index(ray.XY())
		b, nearest := &f.beams[i], &r.faces[i]
		b.slopes |= 1 << slopeBand(ray.Z, distance)
		if p.Z > settings.MaxHeight {
			continue
		}
		if distance > b.reach {
			b.kind, b.reach = open, min(distance, settings.MaxRange)
		}
		switch z := float32(ray.Z); {
		case p.Z < settings.MinHeight:
			if b.floor == 0 || float32(distance) < b.floor {
				b.floor = float32(distance)
			}
		case nearest.distance == 0 || distance < nearest.distance-faceDepth:
			*nearest = face{distance, distance, heights{z, z}}
		case distance < nearest.distance+faceDepth:
			nearest.height = heights{min(nearest.height.low, z), max(nearest.height.high, z)}
			if distance < nearest.least {
				nearest.least = distance
			}
		}
	}
	r.skip -= count
}

// finish cuts each beam short at its nearest marked cell.
func (r *CloudReducer) finish(facing float64) fan {
	f, settings := &r.fan, r.source.Settings
	marked := r.world.keep - r.eye.XY().Len()
	for i := range f.beams {
		r.tops[i] = max(r.tops[i], uint8(bits.Len64(f.beams[i].slopes>>1)))
		f.beams[i].top = r.tops[i]
		if math.Abs(math.Remainder(float64(i)*f.step-facing, 2*math.Pi)) > settings.FieldOfView/2 {
			f.beams[i] = beam{kind: masked}
		} else if settings.EmptyIsClear {
			f.beams[i] = beam{kind: open, reach: settings.MaxRange}
		}
		// What lies beyond the marked cells is known only from the sample.
		if b, face := &f.beams[i], &r.faces[i]; b.kind == open && face.least > marked && face.least <= settings.MaxRange {
			b.kind, b.reach, b.height = hit, face.least, face.height
		}
	}
	corner := r.cell / math.Sqrt2 // from a cell's centre to the furthest point in it
	for _, c := range r.cells {
		p := geom.Vec2{X: float64(c.index%cloudCells) + 0.5 - cloudCells/2, Y: float64(c.index/cloudCells) + 0.5 - cloudCells/2}.Scale(r.cell)
		ray := p.Sub(r.eye.XY())
		i := f.index(ray)
		b, reach := &f.beams[i], max(0, ray.Len()-corner)
		if b.kind == hit && b.reach <= reach || reach > settings.MaxRange {
			continue
		}
		first := r.mount.Apply(geom.Vec3{X: float64(c.x), Y: float64(c.y), Z: float64(c.z)})
		if settings.SelfFilter == nil || !r.world.isSelf(first.XY(), *settings.SelfFilter) {
			z := float32(first.Z - r.eye.Z)
			b.kind, b.reach, b.height = hit, reach, heights{z, z}
		}
	}
	for i := range f.beams {
		if b := &f.beams[i]; b.kind == hit {
			b.height = r.spanOf(i, corner)
		}
	}
	return *f
}

// spanOf is the height of the sampled face that a beam's return belongs to, or else that of the return alone.
// Near the sensor a cell is wider than a beam, so the face may lie on any beam within a blur of it.
func (r *CloudReducer) spanOf(i int, blur float64) heights {
	b := &r.fan.beams[i]
	spread := int(min(blur/(b.reach*r.fan.step)+1, cloudBeams/16))
	for k := range 2*spread + 1 {
		aside := (k + 1) / 2 * (1 - k%2*2) // 0, -1, 1, -2 and so on
		if face := &r.faces[(i+aside+cloudBeams)%cloudBeams]; face.distance > 0 && math.Abs(face.distance-b.reach) < faceDepth {
			return face.height
		}
	}
	return b.height
}
