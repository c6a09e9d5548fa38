package perception

import (
	"encoding/binary"
	"fmt"
	"math"
	"slices"

	"motionshield/pkg/msgs"
)

const mostCloudPoints = 20_000_000

// CloudLayout reads the points of a cloud whose layout has been checked.
type CloudLayout struct {
	cloud *msgs.PointCloud2
	axes  [3]msgs.PointField
	order binary.ByteOrder
	// usual is x, y and z as little-endian float32 side by side, which nearly every driver writes.
	usual bool
}

func fieldSize(datatype uint8) uint64 {
	sizes := [...]uint64{0, 1, 1, 2, 2, 4, 4, 4, 8}
	if int(datatype) >= len(sizes) {
		return 0
	}
	return sizes[datatype]
}

// CheckCloud finds the x, y and z fields, and makes sure that every point lies within the data.
func CheckCloud(m *msgs.PointCloud2) (CloudLayout, error) {
	l := CloudLayout{cloud: m, order: binary.LittleEndian, usual: !m.IsBigendian}
	if m.IsBigendian {
		l.order = binary.BigEndian
	}
	for axis, name := range [...]string{"x", "y", "z"} {
		i := slices.IndexFunc(m.Fields, func(f msgs.PointField) bool { return f.Name == name })
		if i < 0 {
			return l, fmt.Errorf("has no field %s", name)
		}
		field := m.Fields[i]
		if size := fieldSize(field.Datatype); size == 0 || uint64(field.Offset)+size > uint64(m.PointStep) {
			return l, fmt.Errorf("has a field %s of unknown type, or outside the point", name)
		}
		l.axes[axis] = field
		l.usual = l.usual && field.Datatype == msgs.PointFieldFloat32 && field.Offset == l.axes[0].Offset+4*uint32(axis)
	}
	width, height := uint64(m.Width), uint64(m.Height)
	if width*height > mostCloudPoints {
		return l, fmt.Errorf("has %d points; the limit is %d", width*height, mostCloudPoints)
	}
	row := width * uint64(m.PointStep)
	if width*height > 0 && (height > 1 && uint64(m.RowStep) < row || (height-1)*uint64(m.RowStep)+row > uint64(len(m.Data))) {
		return l, fmt.Errorf("has %d bytes, too few for %d by %d points", len(m.Data), width, height)
	}
	return l, nil
}

// Rows hands over the points in runs, as little-endian float32 x, y and z at the start of every step bytes.
func (l *CloudLayout) Rows(visit func(data []byte, step, count int)) {
	const run = 512
	m, step := l.cloud, int(l.cloud.PointStep)
	var converted []byte
	for row := 0; m.Width > 0 && row < int(m.Height); row++ {
		data := m.Data[row*int(m.RowStep):]
		if l.usual {
			visit(data[l.axes[0].Offset:], step, int(m.Width))
			continue
		}
		for first := 0; first < int(m.Width); first += run {
			converted = converted[:0]
			for i := first; i < min(first+run, int(m.Width)); i++ {
				for _, field := range l.axes {
					value := l.number(data[i*step+int(field.Offset):], field.Datatype)
					converted = binary.LittleEndian.AppendUint32(converted, math.Float32bits(value))
				}
			}
			visit(converted, 12, len(converted)/12)
		}
	}
}

// CloudPoint reads the point at the start of data, as Rows lays it out.
func CloudPoint(data []byte) (x, y, z float32) {
	_ = data[11]
	return math.Float32frombits(binary.LittleEndian.Uint32(data)), math.Float32frombits(binary.LittleEndian.Uint32(data[4:])),
		math.Float32frombits(binary.LittleEndian.Uint32(data[8:]))
}

func (l *CloudLayout) number(data []byte, datatype uint8) float32 {
	switch datatype {
	case msgs.PointFieldInt8:
		return float32(int8(data[0]))
	case msgs.PointFieldUint8:
		return float32(data[0])
	case msgs.PointFieldInt16:
		return float32(int16(l.order.Uint16(data)))
	case msgs.PointFieldUint16:
		return float32(l.order.Uint16(data))
	case msgs.PointFieldInt32:
		return float32(int32(l.order.Uint32(data)))
	case msgs.PointFieldUint32:
		return float32(l.order.Uint32(data))
	case msgs.PointFieldFloat32:
		return math.Float32frombits(l.order.Uint32(data))
	}
	return float32(math.Float64frombits(l.order.Uint64(data)))
}
