package gridmap

import (
	"errors"
	"fmt"

	"motionshield/internal/geom"
	"motionshield/pkg/msgs"
)

// levelEnough is the cosine of the largest tilt, about one degree, at which a map still lies in the plane.
const levelEnough = 0.9998

// FromOccupancyGrid copies a message's grid. A value outside 0 to 100 becomes Unknown.
func FromOccupancyGrid(m *msgs.OccupancyGrid) (*Grid, error) {
	if uint64(m.Info.Width)*uint64(m.Info.Height) != uint64(len(m.Data)) {
		return nil, fmt.Errorf("the map is %d by %d but holds %d cells", m.Info.Width, m.Info.Height, len(m.Data))
	}
	at, q := m.Info.Origin.Position, m.Info.Origin.Orientation
	axes, ok := geom.FromQuaternion(q.X, q.Y, q.Z, q.W)
	if !ok || axes.Z.Z < levelEnough {
		return nil, errors.New("the map's orientation is not a turn about z")
	}
	origin := geom.Pose3{At: geom.Vec3{X: at.X, Y: at.Y}, Axes: axes}.Flat()
	grid, err := New(int(m.Info.Width), int(m.Info.Height), float64(m.Info.Resolution), origin)
	if err != nil {
		return nil, err
	}
	for i, value := range m.Data {
		if uint8(value) > uint8(Occupied) {
			value = Unknown
		}
		grid.Cells[i] = value
	}
	return grid, nil
}

// OccupancyGrid is the grid as map_server would publish it. The two share their cells.
func (g *Grid) OccupancyGrid(frame string) *msgs.OccupancyGrid {
	return &msgs.OccupancyGrid{
		Header: msgs.Header{FrameID: frame},
		Info: msgs.MapMetaData{
			Resolution: float32(g.Resolution), Width: uint32(g.Width), Height: uint32(g.Height),
			Origin: msgs.Pose{
				Position:    msgs.Point{X: g.Origin.At.X, Y: g.Origin.At.Y},
				Orientation: msgs.Yaw(g.Origin.Heading.Angle()),
			},
		},
		Data: g.Cells,
	}
}
