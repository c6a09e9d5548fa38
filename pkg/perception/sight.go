package perception

import (
	"math"

	"motionshield/internal/geom"
)

const (
	slopeBands = 64
	// lowSpan is the most height, in metres, that shows of something which is about to pass under a camera's view.
	lowSpan = 0.2
)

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

// crosses reports whether a cloud's rays pass through a span at a point of the world that is in its view.
func (f *fan) crosses(p geom.Vec2, span heights) bool {
	local := f.pose.Unapply(p)
	crossed, _ := f.beams[f.index(local)].passes(span, local.Len())
	return crossed
}

// sinks reports whether a beam's return would lie under all its rays from a distance.
func (b *beam) sinks(distance float64) bool {
	_, underView := b.passes(b.height, distance)
	return underView
}

// looksAt reports whether a cloud's beam crosses the place of an old return, and whether that may be under its view.
func (f *fan) looksAt(h *remembered, b *beam, distance float64) (crossed, underView bool) {
	span := h.height.high - h.height.low
	switch {
	case b.slopes == 0: // what is low and has left the view sideways may be under it when the camera turns back
		return false, h.height.high < 0 || f.eyeless && span < lowSpan
	case f.eyeless: // it may have sunk if the base has come nearer, little of it showed, and the floor there does not
		approach := h.seenAt - float32(distance)
		underView = approach > thinning && span < lowSpan+approach && (b.floor == 0 || b.floor > float32(distance))
		return !underView, underView
	}
	return b.passes(h.height, distance)
}
