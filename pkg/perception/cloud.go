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
	cloudSample = 12_000
)

// CloudReducer turns one source's clouds into fans. It reads only what never changes, and the TF tree,
// so it may run on a thread of its own.
type CloudReducer struct {
	world   *WorldState
	source  *Source
	message msgs.PointCloud2
	marked  []uint64
	cells   []markedCell

	// Of the cloud in hand.
	mount  geom.Pose3
	eye    geom.Vec3 // the sensor in the base frame
	cell   float64
	fan    fan
	stride int
	skip   int
	valid  bool
}

type markedCell struct {
	index uint32
	z     float32
}

// NewCloudReducer makes the reducer of a cloud source.
func (w *WorldState) NewCloudReducer(s *Source) *CloudReducer {
	return &CloudReducer{world: w, source: s, marked: make([]uint64, cloudCells*cloudCells/64), cell: 2 * w.keep / cloudCells}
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
	r.mount, r.eye, r.cells, r.valid, r.skip = mount, mount.At, r.cells[:0], false, 0
	if mount.At.XY().Len() > r.world.body.Reach+0.5 { // the cloud is in a frame off the robot, so it shows no origin
		r.eye = geom.Vec3{}
	}
	clear(r.marked)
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

// mark is the loop over every point. NaN fails each comparison, and so drops out.
func (r *CloudReducer) mark(data []byte, step, count int) {
	a, at, settings := r.mount.Axes, r.mount.At, r.source.Settings
	zx, zy, zz := float32(a.X.Z), float32(a.Y.Z), float32(a.Z.Z)
	middle, half := float32((settings.MinHeight+settings.MaxHeight)/2-at.Z), float32((settings.MaxHeight-settings.MinHeight)/2)
	xx, xy, xz, x0 := float32(a.X.X/r.cell), float32(a.Y.X/r.cell), float32(a.Z.X/r.cell), float32(at.X/r.cell+cloudCells/2)
	yx, yy, yz, y0 := float32(a.X.Y/r.cell), float32(a.Y.Y/r.cell), float32(a.Z.Y/r.cell), float32(at.Y/r.cell+cloudCells/2)
	marked := (*[cloudCells * cloudCells / 64]uint64)(r.marked)
	for offset, end := 0, count*step; offset < end; offset += step {
		x, y, z := CloudPoint(data[offset:])
		height := zx*x + zy*y + zz*z
		if inBand := (height-middle)*(height-middle) <= half*half; !inBand {
			continue
		}
		column, row := uint64(int64(xx*x+xy*y+xz*z+x0)), uint64(int64(yx*x+yy*y+yz*z+y0))
		if column|row >= cloudCells {
			continue
		}
		// Drivers write a missing return as the origin.
		if index := row*cloudCells + column; marked[index/64]&(1<<(index%64)) == 0 && (x != 0 || y != 0 || z != 0) {
			marked[index/64] |= 1 << (index % 64)
			r.cells = append(r.cells, markedCell{uint32(index), height})
		}
	}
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
		if b.kind == hit && b.reach <= reach || reach > settings.MaxRange ||
			settings.SelfFilter != nil && r.world.isSelf(p, *settings.SelfFilter+corner) {
			continue
		}
		*b = beam{kind: hit, reach: reach, height: c.z + float32(r.mount.At.Z-r.eye.Z)}
	}
	return *f
}
