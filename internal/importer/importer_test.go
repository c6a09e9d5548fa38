package importer_test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"motionshield/config"
	"motionshield/internal/importer"
	"motionshield/internal/profile"
	"motionshield/internal/shareddata"
)

// edited reads a file and replaces pairs of strings in it.
func edited(t *testing.T, path string, pairs ...string) config.File {
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	for i := 0; i < len(pairs); i += 2 {
		require.Contains(t, string(text), pairs[i])
	}
	return config.File{Name: "params.yaml", Text: []byte(strings.NewReplacer(pairs...).Replace(string(text)))}
}

func monitor(t *testing.T, pairs ...string) config.File {
	return edited(t, "testdata/monitor.yaml", pairs...)
}
func mux(t *testing.T, pairs ...string) config.File { return edited(t, "testdata/mux.yaml", pairs...) }

func load(t *testing.T, files ...config.File) (p *profile.Profile, notes string) {
	result, err := importer.Import(files...)
	require.NoError(t, err)
	p, err = profile.Parse(config.File{Text: []byte(result.Profile)})
	require.NoError(t, err)
	require.Subset(t, result.Unfilled, []string{"base.footprint", "base.braking", "base.turn_braking"})
	return p, strings.Join(result.Notes, "\n")
}

func zones(p *profile.Profile) (summary []string) {
	for _, z := range p.Zones {
		summary = append(summary, fmt.Sprintf("%s %s %v r%v x%v v%v w%v n%v",
			z.Name, z.Type, z.Polygon, z.Radius, z.Ratio, z.MaxSpeed, z.MaxTurnRate, z.MinPoints))
	}
	return summary
}

func TestAMonitorCarriesOverInEitherSyntax(t *testing.T) {
	p, notes := load(t, monitor(t))
	require.Empty(t, notes)
	require.Equal(t, []string{
		"Bumper stop [[0.4 0.3] [0.4 -0.3] [0 -0.3] [0 0.3]] r0 x0 v0 w0 n2",
		"Near slow [[1 0.5] [1 -0.5] [0 0]] r0 x0.3 v0 w0 n6",
		"Around limit [] r1.5 x0 v0.4 w0.5 n4",
	}, zones(p))
	require.Equal(t, "base_link", p.Frames.Base)
	require.Equal(t, []profile.Input{{Name: "planner", Topic: "cmd_vel_smoothed", Type: "TwistStamped", Timeout: 0.5}}, p.Inputs)
	require.Equal(t, "cmd_vel TwistStamped", p.Output.Topic+" "+p.Output.Type)
	for i, want := range []string{"scan /scan 0.5", "cloud /points 0.25", "range /sonar 0.5"} {
		require.Equal(t, want, fmt.Sprint(p.Sources[i].Type, " ", p.Sources[i].Topic, " ", p.Sources[i].MaxAge))
	}
	require.Equal(t, []float64{0, 0.5}, []float64{p.Sources[1].MinHeight, p.Sources[1].MaxHeight})
}

func TestOtherSpellingsGiveTheSameProfile(t *testing.T) {
	want, err := importer.Import(monitor(t))
	require.NoError(t, err)
	for _, pairs := range [][]string{
		{"collision_monitor:", "\ufeff/robot/guard:", "\n", "\r\n"},
		{"collision_monitor:", "/**:"},
		{"type: polygon", "type: Polygon", "action_type: stop", "action_type: STOP", "true", "True", "1.0", "1", "points: 2", "points: 2.0"},
		{"    sonar:\n      type: range\n      topic:", "    sonar.type: range\n    sonar.topic:"},
		{`"[[0.4, 0.3], [0.4, -0.3], [0.0, -0.3], [0.0, 0.3]]"`, "[[0.4, 0.3], [0.4, -0.3], [0.0, -0.3], [0.0, 0.3]]"},
		{"    Bumper:", "    Bumper: &zone", "      type: polygon\n      points: [1", "      <<: *zone\n      points: [1"},
		{"    enable_stamped_cmd_vel: true\n", "", "/sonar\n", "/sonar\n/**:\n  ros__parameters: {enable_stamped_cmd_vel: true}\n"},
	} {
		got, err := importer.Import(monitor(t, pairs...))
		require.NoError(t, err, pairs)
		require.Equal(t, want, got, pairs)
	}
}

func TestWhatIsNotCarriedOverIsNamed(t *testing.T) {
	for _, test := range [][3]string{
		{"source_timeout: 0.5", "source_timeout: 5.0", "line 7: source_timeout is 5 and becomes 1"},
		{"source_timeout: 0.5", "source_timeout: 0.0", "always stops for a silent source"},
		{"min_points: 2", "min_pionts: 2", "line 13: Bumper.min_pionts is not carried over"},
		{"min_points: 2", "enabled: false", "Bumper is left out: it is disabled"},
		{"[Bumper, ", "[", "Bumper is left out: neither polygons"},
		{"radius: 1.5", "polygon_sub_topic: r", "Around is left out: it takes its shape from a topic"},
		{"type: circle", "type: velocity_polygon", "Around is left out: its shape depends on the speed"},
		{"type: range", "type: polygon", "sonar is left out"},
		{"type: range\n      topic: /sonar", "type: costmap\n      topic: local/costmap_raw", "becomes local/costmap,"},
		{"min_points: 2", `"x\nlocks: [": 2`, "Bumper.x?locks: [ is not carried over"},
	} {
		_, notes := load(t, monitor(t, test[0], test[1]))
		require.Contains(t, notes, test[2])
	}
}

func TestOnlyACostmapsLethalCellsAreObstacles(t *testing.T) {
	for keys, noted := range map[string]bool{
		"topic: local/costmap_raw":                          true,
		"topic: local/costmap_raw\n      cost_threshold: 9": true,
		"topic: local/costmap\n      cost_threshold: 254":   false, // as in Nav2's sample file
	} {
		p, notes := load(t, monitor(t, "type: range\n      topic: /sonar", "type: costmap\n      "+keys))
		grid := p.Sources[slices.IndexFunc(p.Sources, func(s profile.Source) bool { return s.Type == profile.Grid })]
		require.Equal(t, "local/costmap", grid.Topic)
		require.Equal(t, 100, grid.Occupied, "99 is the inscribed band")
		require.Equal(t, noted, strings.Contains(notes, "inflation"), notes)
	}
}

func TestFaultsAreNamed(t *testing.T) {
	for _, test := range [][3]string{
		{"action_type: stop", "action_type: halt", `line 12: Bumper.action_type is "halt"`},
		{"type: circle", "type: footprint", `Around.type is "footprint"`},
		{"radius: 1.5", "", "Around.radius is missing"},
		{"radius: 1.5", "radius: 1,5", "line 22: Around.radius must be a number"},
		{"radius: 1.5", "radius: .nan", "must be a number"},
		{", 0.0, 0.0]", ", 0.0]", "line 16: Near.points must hold an x and a y"},
		{", 0.0, 0.0]", "]", "Near.points is not a polygon"},
		{`0.3]]"`, `0.3]"`, "line 11: Bumper.points must be"},
		{"[Bumper,", "[Bumpr,", "lists Bumpr, which is not defined"},
		{"type: range", "type: sonar", `sonar.type is "sonar"`},
		{"topic: /scan", "topic: $(var scan)", `sources.0.topic is "$(var scan)"`},
		{"ros__parameters", "ros_parameters", "found neither"},
		{"/sonar\n", "/sonar\nother:\n  ros__parameters: {polygons: [a]}\n", "a second collision monitor"},
		{"    Near:", "    loop: &loop {again: *loop}\n    Near:", "16 levels"},
	} {
		_, err := importer.Import(monitor(t, test[0], test[1]))
		require.ErrorContains(t, err, test[2])
	}
}

func TestTwistMux(t *testing.T) {
	p, _ := load(t, mux(t))
	inputs := []profile.Input{
		{Name: "navigation", Topic: "nav_vel", Type: "Twist", Timeout: 0.25, Priority: 10},
		{Name: "joystick", Topic: "joy_vel", Type: "Twist", Timeout: 1, Priority: 100},
	}
	require.Equal(t, inputs, p.Inputs)
	require.Equal(t, []profile.Lock{{Name: "pause", Topic: "pause_navigation", Priority: 100}}, p.Locks)
	require.Contains(t, p.Unfilled(), "sources")

	split, _ := load(t, mux(t, "    locks:", "other:\n  ros__parameters:\n    x:"), mux(t, "    topics:", "other:\n  ros__parameters:\n    x:",
		"    locks:", "twist_mux:\n  ros__parameters:\n    locks:"))
	require.Equal(t, p.Inputs, split.Inputs)
	require.Equal(t, p.Locks, split.Locks)

	p, notes := load(t, mux(t, "timeout: 1.0", "timeout: 0.0"))
	require.EqualValues(t, 0.5, p.Inputs[1].Timeout)
	require.Contains(t, notes, "joystick.timeout never expires")

	before, _ := load(t, mux(t), monitor(t))
	require.Equal(t, inputs, before.Inputs)
	require.Equal(t, "cmd_vel", before.Output.Topic)

	after, _ := load(t, monitor(t), mux(t, "nav_vel", "/cmd_vel"))
	require.Equal(t, "cmd_vel_smoothed", after.Inputs[0].Topic)
	require.Equal(t, "cmd_vel_out", after.Output.Topic)
}

func TestPublishedConfigurations(t *testing.T) {
	for name, want := range map[string]struct {
		zones []string
		note  string
	}{
		"agv_ros.yaml": {[]string{
			"PolygonStop stop [[0.65 0.3] [0.65 -0.3] [0 -0.3] [0 0.3]] r0 x0 v0 w0 n4",
			"PolygonSlow slow [[0.8 0.35] [0.8 -0.35] [-0.35 -0.35] [-0.35 0.35]] r0 x0.5 v0 w0 n4",
		}, "FootprintApproach is left out"},
		"tracer_agilex.yaml": {[]string{
			"SlowdownZone slow [[0.8 0.5] [0.8 -0.5] [-0.3 -0.5] [-0.3 0.5]] r0 x0.3 v0 w0 n3",
			"StopZone stop [[0.4 0.3] [0.4 -0.3] [-0.2 -0.3] [-0.2 0.3]] r0 x0 v0 w0 n3",
		}, `ApproachZone.type is "footprint", which Nav2 does not have`},
		"turtlebot3_burger_jazzy.yaml": {[]string{
			"PolygonStop stop [] r0.1 x0 v0 w0 n4",
			"PolygonSlow slow [[0.1 0.1] [0.1 -0.1] [-0.1 -0.1] [-0.1 0.1]] r0 x0.3 v0 w0 n4",
		}, "robot_radius is 0.1, but is not taken as the footprint"},
	} {
		p, notes := load(t, edited(t, shareddata.Path(t, "ros/collision_monitor", name)))
		require.Equal(t, want.zones, zones(p))
		require.Contains(t, notes, want.note)
	}
}

func TestFillingInTheEmptyKeysReleasesTheRobot(t *testing.T) {
	result, err := importer.Import(monitor(t))
	require.NoError(t, err)
	filled := strings.NewReplacer("  footprint: ", "  radius: 0.2", "braking: ", "braking: 1",
		"max_speed:  ", "max_speed: 1", "max_turn_rate:  ", "max_turn_rate: 1").Replace(result.Profile)
	p, err := profile.Parse(config.File{Text: []byte(filled)})
	require.NoError(t, err)
	require.Empty(t, p.Unfilled())
}
