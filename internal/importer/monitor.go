package importer

import (
	"slices"
	"strings"

	"motionshield/internal/geom"
	"motionshield/internal/profile"
)

// Defaults in this file are the collision monitor's own.

// oldestEvidence is the source_timeout of Nav2's stock bringup, s. Much can walk into a robot's way in the longer
// ones that parameter files often hold.
const oldestEvidence = 1.0

// An obstacle's own cells in a Nav2 costmap, and in its OccupancyGrid.
const lethalCost, lethalOccupancy = 254, 100

func (g group) convertMonitor() {
	g.draft.Frames.Base = g.text("base_frame_id", "base_footprint")
	kind := g.commandType("enable_stamped_cmd_vel", "Kilted and later")
	if g.find("cmd_vel_in_topic") == nil {
		g.note("cmd_vel_in_topic", "is not given; took Jazzy's cmd_vel_smoothed, but Humble's is cmd_vel_raw")
	}
	g.draft.Inputs = []profile.Input{{Name: "planner", Topic: g.text("cmd_vel_in_topic", "cmd_vel_smoothed"), Type: kind, Timeout: defaultTimeout}}
	g.draft.Output = output{g.text("cmd_vel_out_topic", "cmd_vel"), kind}
	if !g.flag("enabled", true) {
		g.note("enabled", "is not carried over: the shield cannot be switched off")
	}

	g.require("observation_sources")
	sources, zones := g.listed("observation_sources"), g.listed("polygons")
	maxAge := g.maxAge(0)
	for _, name := range sources {
		if source := g.enabled("observation_sources", name); source != nil {
			source.convertSource(name, maxAge)
		}
	}
	for _, name := range zones {
		if zone := g.enabled("polygons", name); zone != nil {
			zone.convertZone(name)
		}
	}
	for _, name := range g.subgroups() {
		if !slices.Contains(sources, name) && !slices.Contains(zones, name) && name != "topics" && name != "locks" {
			g.sub(name).leaveOut("neither polygons nor observation_sources lists it")
		}
	}
}

func (g group) commandType(key, stampedByDefault string) string {
	if g.find(key) == nil {
		g.note(key, "is not given; took Twist, but %s default to TwistStamped", stampedByDefault)
	}
	if g.flag(key, false) {
		return profile.TwistStamped
	}
	return profile.Twist
}

func (g group) enabled(list, name string) *group {
	sub := g.sub(name)
	if list == "polygons" && len(sub.members()) == 0 {
		g.fail(list, "lists %s, which is not defined", name)
		return nil
	}
	if !sub.flag("enabled", true) {
		sub.leaveOut("it is disabled")
		return nil
	}
	return &sub
}

// maxAge is zero where the profile's default should apply.
func (g group) maxAge(absent float64) float64 {
	const key = "source_timeout"
	if g.find(key) == nil {
		return absent
	}
	if g.number(key, 0) == 0 {
		g.note(key, "is 0 and is not carried over: the shield always stops for a silent source")
		return 0
	}
	return g.within(key, 0, 0.01, oldestEvidence)
}

func (g group) convertSource(name string, maxAge float64) {
	s := source{Name: name, Topic: g.text("topic", "scan"), MaxAge: g.maxAge(maxAge)}
	switch kind := strings.ToLower(g.text("type", "scan")); kind {
	case "scan", "range":
		s.Type = kind
	case "pointcloud":
		s.Type = profile.Cloud
		s.MinHeight, s.MaxHeight = new(g.within("min_height", 0.05, -10, 10)), new(g.within("max_height", 0.5, -10, 20))
		if g.number("min_range", 0) > 0 {
			s.MinRange = g.within("min_range", 0, 0, 10)
		}
	case "costmap":
		var raw bool
		if s.Topic, raw = strings.CutSuffix(s.Topic, "_raw"); !raw && !strings.HasSuffix(s.Topic, "costmap") {
			g.leaveOut("the shield reads a costmap as an OccupancyGrid; add a source of type grid on such a topic")
			return
		}
		s.Type, s.Occupied = profile.Grid, lethalOccupancy
		if cost := g.number("cost_threshold", 253); cost < lethalCost {
			g.note("cost_threshold", "of %v is not carried over: costs under %d are inflation, and the shield adds the footprint itself, "+
				"so only lethal cells count, in zones too", cost, lethalCost)
		}
		g.note("topic", "becomes %s, where Nav2 publishes the same costmap as an OccupancyGrid; "+
			"set always_send_full_costmap there", s.Topic)
	case "polygon":
		g.leaveOut("the shield has no source of type polygon, so it will NOT see these obstacles")
		return
	default:
		g.fail("type", "is %q; Nav2 knows scan, pointcloud, range, polygon and costmap", kind)
	}
	g.draft.Sources = append(g.draft.Sources, s)
}

func (g group) convertZone(name string) {
	g.require("type", "action_type")
	shape, action := strings.ToLower(g.text("type", "")), strings.ToLower(g.text("action_type", ""))
	const replaced = "the shield itself slows the footprint in time for any obstacle"
	if !slices.Contains([]string{"polygon", "circle", "velocity_polygon"}, shape) {
		report := g.fail
		if action == "approach" { // its shape would not be used
			report = g.note
		}
		report("type", "is %q, which Nav2 does not have: it knows polygon, circle and velocity_polygon", shape)
	}
	z := profile.Zone{Name: name}
	switch action {
	case "approach":
		g.leaveOut("it is an approach zone, and " + replaced)
		return
	case "none":
		g.leaveOut("its action is none")
		return
	case "stop":
		z.Type = profile.Stop
	case "slowdown":
		z.Type, z.Ratio = profile.Slow, g.within("slowdown_ratio", 0.5, 0, 1)
	case "limit":
		z.Type, z.MaxSpeed = profile.Limit, g.within("linear_limit", 0.5, 0.001, 10)
		z.MaxTurnRate = g.within("angular_limit", 0.5, 0.001, 20)
	default:
		g.fail("action_type", "is %q; Nav2 knows stop, slowdown, limit and approach", action)
	}
	if z.Type == profile.Slow && z.Ratio < 0.01 {
		z.Type, z.Ratio = profile.Stop, 0
	}
	if z.MinPoints = int(g.within("min_points", 4, 1, 10000)); g.find("max_points") != nil {
		z.MinPoints = int(g.within("max_points", 0, 0, 9999)) + 1 // the most that do not trigger
	}
	switch {
	case shape == "velocity_polygon":
		g.leaveOut("its shape depends on the speed, and " + replaced)
		return
	case shape == "circle" && g.find("radius") != nil:
		z.Radius = g.within("radius", 0, 0.01, 20)
	case shape == "polygon" && g.find("points") != nil:
		z.Polygon = g.polygon("points")
	case g.find("polygon_sub_topic") != nil:
		g.leaveOut("it takes its shape from a topic, so the shield will NOT enforce it; add a zone of fixed shape")
		return
	case shape == "circle":
		g.require("radius")
	default:
		g.require("points")
	}
	g.draft.Zones = append(g.draft.Zones, z)
}

func (g group) polygon(key string) profile.Corners {
	const most = 256
	corners := g.corners(key)
	if len(corners) > most {
		g.fail(key, "has %d corners; the limit is %d", len(corners), most)
		return nil
	}
	points := make([]geom.Vec2, len(corners))
	for i, corner := range corners {
		points[i] = geom.Vec2{X: corner[0], Y: corner[1]}
	}
	if _, err := geom.Polygon(points); err != nil {
		g.fail(key, "is not a polygon: %v", err)
	}
	return corners
}
