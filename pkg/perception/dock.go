package perception

import (
	"slices"
	"time"

	"motionshield/internal/geom"
	"motionshield/pkg/msgs"
)

// dock is the one region whose obstacles are hidden, so that the base can touch its charger.
type dock struct {
	active bool
	at     geom.Vec2
	radius float64
	until  time.Duration
}

// ReadDock starts or renews the docking mask. A pose that cannot be placed ends it. A zero stamp means now.
func (w *WorldState) ReadDock(m *msgs.PoseStamped) {
	settings, header := w.profile.Docking, m.Header
	if header.Stamp == (msgs.Time{}) {
		header.Stamp = msgs.TimeOf(w.Now.ROS)
	}
	frame, placed := w.position(&Feed{MaxAge: settings.Duration.Duration()}, &header)
	at := frame.Apply(geom.Vec3(m.Pose.Position)).XY()
	w.dock = dock{placed && at.Finite(), at, settings.Radius, header.Stamp.Duration() + settings.Duration.Duration()}
	w.indexAll()
}

// Docking reports whether the docking mask is in force.
func (w *WorldState) Docking() bool { return w.dock.active }

func (d *dock) hide(points []geom.Vec2) []geom.Vec2 {
	if !d.active {
		return points
	}
	return slices.DeleteFunc(points, func(p geom.Vec2) bool { return p.Sub(d.at).Len() <= d.radius })
}
