package perception

import (
	"fmt"
	"math"

	"motionshield/internal/geom"
	"motionshield/internal/gridmap"
	"motionshield/internal/profile"
	"motionshield/internal/sweep"
)

// ClearanceHorizon is the furthest that clearance is measured, in metres from the body.
const ClearanceHorizon = 2.0

// mostEdgePoints bounds all zones together: 200 km of boundary.
const mostEdgePoints = 10_000_000

// Zone is a region with a rule. A speed mask gives one for each of its values.
type Zone struct {
	Settings *profile.Zone
	Because  string
	MaxSpeed float64
	// Of a zone in the map frame.
	Edge     sweep.Points
	Contains func(geom.Vec2) bool
	Mask     *gridmap.Grid // nil for a polygon
}

func (w *WorldState) loadZones() error {
	budget := mostEdgePoints
	for i := range w.profile.Zones {
		settings := &w.profile.Zones[i]
		add := func(z *Zone, trace func(visit func(geom.Vec2) bool)) {
			z.Settings, z.Because = settings, fmt.Sprintf("%s zone %q", settings.Type, settings.Name)
			if settings.Type == profile.Speed && z.MaxSpeed == 0 { // as a speed zone it could never be left
				z.Settings = &profile.Zone{Name: settings.Name, Type: profile.KeepOut, Mask: settings.Mask}
			}
			trace(func(p geom.Vec2) bool {
				z.Edge.All, budget = append(z.Edge.All, p), budget-1
				return budget >= 0
			})
			z.Edge.Index()
			w.Zones = append(w.Zones, z)
		}
		if settings.Mask == "" {
			add(&Zone{MaxSpeed: settings.MaxSpeed, Contains: func(p geom.Vec2) bool { return settings.Outline.Distance(p) <= 0 }},
				func(visit func(geom.Vec2) bool) { traceSides(&settings.Outline, visit) })
		} else if err := w.loadMask(settings, add); err != nil {
			return fmt.Errorf("zone %q: %w", settings.Name, err)
		}
		if budget < 0 {
			return fmt.Errorf("zone %q: the zones have more than %.0f km of boundary", settings.Name, mostEdgePoints*EdgeSpacing/1000)
		}
		if settings.RobotFixed() {
			w.keep = max(w.keep, settings.Outline.Reach)
		} else {
			w.mapZones = true
		}
	}
	return nil
}

func traceSides(outline *geom.Outline, visit func(geom.Vec2) bool) {
	for _, side := range outline.Sides {
		for step, steps := 0.0, math.Ceil(side.Length/EdgeSpacing); step < steps; step++ {
			if !visit(side.From.Add(side.Along.Scale(side.Length * step / steps))) {
				return
			}
		}
	}
}

// loadMask reads a mask as Nav2's filters do: 100 is inside a keep-out mask, and 0 is unlimited in a speed mask.
func (w *WorldState) loadMask(settings *profile.Zone, add func(*Zone, func(func(geom.Vec2) bool))) error {
	grid, err := gridmap.Load(w.profile.Path(settings.Mask))
	if err != nil {
		return err
	}
	var present [gridmap.Occupied + 1]bool
	for _, value := range grid.Cells {
		if value == gridmap.Occupied || value > 0 && settings.Type == profile.Speed {
			present[value] = true
		}
	}
	before := len(w.Zones)
	for value := range int8(len(present)) {
		if !present[value] {
			continue
		}
		z := &Zone{MaxSpeed: settings.MaxSpeed, Mask: grid, Contains: func(p geom.Vec2) bool { return grid.At(grid.Cell(p)) == value }}
		if settings.Type == profile.Speed {
			if z.MaxSpeed = max(0, settings.MaskBase+settings.MaskMultiplier*float64(value)); settings.MaskPercent && w.profile.Base != nil {
				z.MaxSpeed *= w.profile.Base.MaxSpeed / 100
			}
		}
		add(z, func(visit func(geom.Vec2) bool) {
			traceCells(grid, geom.Vec2{}, geom.Vec2{X: float64(grid.Width), Y: float64(grid.Height)}, func(v int8) bool { return v == value }, visit)
		})
	}
	if len(w.Zones) == before {
		return fmt.Errorf("mask %s marks no cell: check its mode, negate and thresholds", settings.Mask)
	}
	return nil
}

// HasMapZones reports whether any zone lies in the map frame.
func (w *WorldState) HasMapZones() bool { return w.mapZones }

// InMap is the base's pose in the map frame.
func (w *WorldState) InMap() (geom.Pose2, error) {
	if w.profile.Base == nil {
		t, err := w.Locate(w.profile.Frames.Map, w.profile.Frames.Base)
		return t.Pose.Flat(), err
	}
	t, err := w.Locate(w.profile.Frames.Map, w.Odometry.Frame)
	return t.Pose.Flat().Then(w.Odometry.Pose), err
}
