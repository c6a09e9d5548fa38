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
	r.mount, r.eye, r.cells, r.valid, r.skip = mount, mount.At, r.cells[:0], false, 0
	if mount.At.XY().Len() > r.world.body.Reach+0.5 { // the cloud is in a frame off the robot, so it shows no origin
		r.eye = geom.Vec3{}
	}
	r.projection = r.project()
	r.fan = fan{
		pose: geom.Pose2{At: r.eye.XY(), Heading: geom.Vec2{X: 1}}, step: 2 * math.Pi / cloudBeams, beams: make([]beam, cloudBeams),
		stamp: m.Header.Stamp.Duration(), blind: r.source.Settings.MinRange, lowest: math.Inf(1), highest: math.Inf(-1),
	}
	// A stride that shares a factor with the rows or the rings would visit only some of them.
	points := int(m.Width) * int(m.Height)
	for r.stride = points/cloudSample + 1; r.stride > 1 && gcd(r.stride, points*2*3*5) > 1; {
		r.stride++
	}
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
		if slope := ray.Z / distance; slope < f.lowest || slope > f.highest {
			f.lowest, f.highest = min(f.lowest, slope), max(f.highest, slope)
		}
		if b := &f.beams[f.index(ray.XY())]; p.Z <= settings.MaxHeight && distance > b.reach {
			*b = beam{kind: open, reach: min(distance, settings.MaxRange)}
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
	if settings.EmptyIsClear || !r.valid { // such a cloud says nothing of the sensor's vertical view
		f.lowest, f.highest = -math.MaxFloat32, math.MaxFloat32
	}
	corner := r.cell / math.Sqrt2 // from a cell's centre to the furthest point in it
	for _, c := range r.cells {
		p := geom.Vec2{X: float64(c.index%cloudCells) + 0.5 - cloudCells/2, Y: float64(c.index/cloudCells) + 0.5 - cloudCells/2}.Scale(r.cell)
		ray := p.Sub(r.eye.XY())
		b, reach := &f.beams[f.index(ray)], max(0, ray.Len()-corner)
		if b.kind == hit && b.reach <= reach || reach > settings.MaxRange {
			continue
		}
		first := r.mount.Apply(geom.Vec3{X: float64(c.x), Y: float64(c.y), Z: float64(c.z)})
		if settings.SelfFilter == nil || !r.world.isSelf(first.XY(), *settings.SelfFilter) {
			*b = beam{kind: hit, reach: reach, height: float32(first.Z - r.eye.Z)}
		}
	}
	return *f
}
