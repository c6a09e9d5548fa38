package perception

import (
	"math"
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
	slopeBands  = 64
)

// CloudReducer turns one source's clouds into fans. It reads only what never changes, and the TF tree,
// so it may run on a thread of its own.
type CloudReducer struct {
	world   *WorldState
	source  *Source
	message msgs.PointCloud2
	marked  *[cloudCells * cloudCells]bool
	cells   []markedCell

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
	height   heights
}

// heights is the span of a surface, in metres above the sensor.
type heights struct{ low, high float32 }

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
	if !r.valid && len(r.cells) == 0 && !s.Settings.EmptyIsClear {
		return func() { s.Break(InvalidRule, "has no valid point: the sensor is covered or broken") }
	}
	header, reduced := m.Header, r.finish()
	return func() {
		if pose, ok := w.position(&s.Feed, &header); ok {
			s.fan = reduced
			s.fan.pose = pose.Then(t.Pose.Inverse()).Flat().Then(reduced.pose)
			w.absorb(s, 0)
		}
	}
}

func (r *CloudReducer) begin(mount geom.Pose3) {
	m := &r.message
	for _, c := range r.cells {
		r.marked[c.index] = false
	}
	r.mount, r.eye, r.cells, r.valid, r.faces = mount, mount.At, r.cells[:0], false, [cloudBeams]face{}
	if mount.At.XY().Len() > r.world.body.Reach+0.5 { // the cloud is in a frame off the robot, so it shows no origin
		r.eye = geom.Vec3{}
	}
	r.projection = r.project()
	r.fan = fan{
		pose: geom.Pose2{At: r.eye.XY(), Heading: geom.Vec2{X: 1}}, step: 2 * math.Pi / cloudBeams, beams: make([]beam, cloudBeams),
		stamp: m.Header.Stamp.Duration(), blind: r.source.Settings.MinRange,
		layered: !r.source.Settings.EmptyIsClear,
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
		case nearest.distance == 0 || distance < nearest.distance-faceDepth:
			*nearest = face{distance, heights{z, z}}
		case distance < nearest.distance+faceDepth:
			nearest.height = heights{min(nearest.height.low, z), max(nearest.height.high, z)}
		}
	}
	r.skip -= count
}

// finish cuts each beam short at its nearest marked cell.
func (r *CloudReducer) finish() fan {
	f, settings := &r.fan, r.source.Settings
	forward := r.mount.Axes.X
	if strings.Contains(r.message.Header.FrameID, "optical") { // REP 103: such a frame looks along z
		forward = r.mount.Axes.Z
	}
	facing := forward.XY().Angle()
	for i := range f.beams {
		if math.Abs(math.Remainder(float64(i)*f.step-facing, 2*math.Pi)) > settings.FieldOfView/2 {
			f.beams[i] = beam{kind: masked}
		} else if settings.EmptyIsClear {
			f.beams[i] = beam{kind: open, reach: settings.MaxRange}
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
			if face := &r.faces[i]; face.distance > 0 && math.Abs(face.distance-reach) < faceDepth {
				b.height = face.height
			}
		}
	}
	return *f
}

// slopeBand numbers a ray's elevation, from straight down to straight up, in bands of 2 to 4 degrees.
func slopeBand(height, distance float64) uint {
	return uint((height/(math.Abs(height)+distance+1e-9) + 1) * slopeBands / 2)
}

// passes reports whether rays came back from within a surface's span, or from just under and just over it;
// and whether it lies below all the rays.
func (b *beam) passes(span heights, distance float64) (crossed, underView bool) {
	low, high := slopeBand(float64(span.low), distance), slopeBand(float64(span.high), distance)
	under, over := b.slopes&(0b111<<low>>3) != 0, b.slopes>>high&0b1110 != 0
	within := b.slopes&(1<<high-1)>>(low+1) != 0
	crossed = within || under && over
	return crossed, !crossed && b.slopes != 0 && b.slopes&(1<<low-1) == 0
}
