package perception

import (
	"math"
	"slices"

	"motionshield/internal/geom"
	"motionshield/internal/profile"
)

// onlyWitness reports whether the base could drive into the returns of a source's new fan, once they had lapsed out of its view.
func (w *WorldState) onlyWitness(s *Source) bool {
	f := &s.fan
	switch {
	case len(w.Sources) == 1 && !f.layered && w.profile.Base.CreepDistance == 0:
		return false // their place lapses with them, into unseen space
	case s.Settings.Type == profile.Scan:
		return !f.wraps() || slices.ContainsFunc(f.beams, func(b beam) bool { return b.kind == masked })
	case s.Settings.Type == profile.Range:
		return !w.accountsForEcho(f)
	}
	return true
}

// accountsForEcho reports whether the nearest thing that a lidar or a camera shows in a cone is what echoed.
// Most of the arc is then empty, and that sensor knows which part is not.
// So does something that moves past the arc: whatever stands there will echo again once it has gone.
func (w *WorldState) accountsForEcho(cone *fan) bool {
	const (
		edge   = 0.03 // rad; two sensors agree no better on what is in the cone
		stride = 0.4  // m that a walker covers between the two sensors' frames
	)
	echo, width := &cone.beams[0], cone.width()
	if echo.kind != hit {
		return false
	}
	axis := cone.pose.Then(geom.NewPose2(0, 0, (width-cone.step)/2))
	found, missed, passing := false, false, false
	for _, other := range w.Sources {
		if other.Settings.Type == profile.Range || !other.heard || w.Age(other.fan.stamp) > other.MaxAge {
			continue
		}
		f, v := &other.fan, w.Odometry.Velocity
		travel, turn := v.Speed()*other.Lag.Seconds(), v.TurnRate()*other.Lag.Seconds() // how far a sweep misplaces a return
		inner, outer := math.Cos(max(0, width/2-edge-turn)), math.Cos(width/2+edge+turn+travel/echo.reach)
		f.eachHit(func(at geom.Vec2) {
			local := axis.Unapply(at)
			if distance := local.Len(); distance <= echo.reach+w.profile.Base.Margin+travel {
				found = found || local.X > outer*distance && distance >= echo.reach-sameReturn-travel
				missed = missed || local.X > inner*distance && distance < echo.reach-sameReturn-travel
			}
		})
		near := math.Cos(min(math.Pi, width/2+stride/echo.reach))
		passing = passing || other.watcher.stirs(func(at geom.Vec2) bool {
			local := axis.Unapply(at)
			return math.Abs(local.Len()-echo.reach) < stride && local.X > near*local.Len()
		})
	}
	return found && !missed || passing
}

// watches reports whether the fan has a plain view of an old return's place.
func (f *fan) watches(h *remembered, b *beam, distance float64) bool {
	if f.layered { // what is above a camera rises out of its view as the base comes nearer
		underTop := !f.eyeless && slopeBand(float64(h.height.low), distance) < uint(b.top)
		return b.slopes != 0 && b.reach+sameReturn > distance && (h.height.low <= 0 || underTop || float32(distance+thinning) >= h.seenAt)
	}
	return b.kind == unknown || b.reach > distance
}

// handedOn reports whether another sensor of the same type has just seen through a return, at its height.
// As the base moves, a return passes from one view to the next. Most of an arc is empty, so that need not be old first.
func (w *WorldState) handedOn(s *Source, h *remembered, outOfView, unwatched bool) bool {
	cone, old := s.Settings.Type == profile.Range, unwatched && !h.pinned && w.isOld(h, s.fan.stamp)
	if asks := old || cone && outOfView; !asks {
		return false
	}
	for _, other := range w.Sources {
		f := &other.fan
		fresh := f.stamp == other.Stamp && f.stamp > h.stamp && f.stamp >= s.Stamp
		if other == s || other.Settings.Type != s.Settings.Type || !fresh || f.beyond(h.at, 0, 0) <= 0 {
			continue
		}
		rise, sameHeight := f.height-s.fan.height, 0.02 // m
		if cone && old {                                // a cone is as tall as it is wide
			sameHeight += h.at.Sub(f.pose.At).Len() * f.width() / 2
		}
		if f.level && s.fan.level && math.Abs(rise) <= sameHeight || f.layered && !f.eyeless && f.crosses(h.at, h.height.lowered(rise)) {
			return true
		}
	}
	return false
}
