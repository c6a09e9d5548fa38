package replay_test

import (
	"context"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"motionshield/internal/bag"
	"motionshield/internal/bag/bagtest"
	"motionshield/internal/profile"
	"motionshield/internal/replay"
	"motionshield/internal/shareddata"
	"motionshield/pkg/msgs"
	"motionshield/pkg/policy"
)

const today = 1_800_000_000 * time.Second

func burger(tb testing.TB) *profile.Profile {
	p, err := profile.Load("turtlebot3_burger")
	require.NoError(tb, err)
	return p
}

func try(tb testing.TB, path string, options replay.Options) (*replay.Result, error) {
	recording, err := bag.Open(tb.Context(), path)
	require.NoError(tb, err)
	defer func() { require.NoError(tb, recording.Close()) }()
	if options.Profile == nil {
		options.Profile = burger(tb)
	}
	return replay.Run(tb.Context(), recording, options)
}

func run(t *testing.T, entries []bagtest.Entry, options replay.Options) *replay.Result {
	result, err := try(t, bagtest.Write(t, entries), options)
	require.NoError(t, err)
	return result
}

func gentle() bagtest.Drive {
	return bagtest.Drive{Span: 3 * time.Second, Speed: 0.1, Received: today, Stamped: today}
}

func renamed(entries []bagtest.Entry, pairs ...string) []bagtest.Entry {
	entries = slices.Clone(entries)
	for i := range entries {
		entries[i].Topic = strings.NewReplacer(pairs...).Replace(entries[i].Topic)
	}
	return entries
}

func TestTheBurgerRecordingIsCappedAndRepeats(t *testing.T) {
	path := shareddata.Path(t, "ros/bags/tb3_burger_gazebo")
	first, err := try(t, path, replay.Options{Scenes: true})
	require.NoError(t, err)
	require.Equal(t, 99, first.Proposals)
	require.InDelta(t, 0.4, first.Proposed.Speed, 1e-6)
	require.InDelta(t, 0.22, first.Admitted.Speed, 1e-6)
	require.Less(t, first.Decisions[policy.Deny], 10)
	require.NotEmpty(t, first.Interventions[0].Scene.Footprint)
	second, err := try(t, path, replay.Options{Scenes: true})
	require.NoError(t, err)
	require.Equal(t, first, second)
}

func TestTheOtherRecordingsSayWhatTheyLack(t *testing.T) {
	for name, want := range map[string]string{
		"newbot_scan":           "try --remap scan:=/newbot2/scan",
		"neato_fleet_cmd_vel":   "try --input /robot1/cmd_vel",
		"nav2_zstd_file":        "/scan (sensor_msgs/msg/LaserScan)",
		"abitobot_joint_states": "/odom (nav_msgs/msg/Odometry)",
		"panda_joint_states":    "/joint_states (sensor_msgs/msg/JointState) x727",
		"ur10_joint_trajectory": "/cmd_vel_in (geometry_msgs/msg/Twist)",
		"range_pre_jazzy":       "/range (sensor_msgs/msg/Range) x2",
	} {
		_, err := try(t, shareddata.Path(t, "ros/bags", name), replay.Options{})
		require.ErrorContains(t, err, want, name)
	}
}

// The last scan before the gap is at 0.9 s and may be 0.45 s old. The next is at 2 s.
func TestALidarDropoutShowsOnEveryKindOfClock(t *testing.T) {
	for name, test := range map[string]struct {
		stamped time.Duration
		clock   bool
		slow    int
	}{
		"wall time":                {today, false, 1},
		"simulator with /clock":    {5 * time.Second, true, 1},
		"simulator without /clock": {5 * time.Second, false, 1},
		"slow simulator":           {5 * time.Second, true, 2},
		"slow, without /clock":     {5 * time.Second, false, 2},
		"recorder's clock behind":  {today + time.Minute, false, 1},
	} {
		t.Run(name, func(t *testing.T) {
			record := func(drive bagtest.Drive) (entries []bagtest.Entry) {
				drive.Stamped = test.stamped
				for _, e := range drive.Entries() {
					elapsed := e.Received - today
					if e.Received = today + elapsed*time.Duration(test.slow); test.clock && e.Topic == "/odom" {
						entries = append(entries, bagtest.Of("/clock", e.Received, &msgs.Clock{Clock: msgs.TimeOf(test.stamped + elapsed)}))
					}
					entries = append(entries, e)
				}
				return entries
			}
			drive := gentle()
			steady := run(t, record(drive), replay.Options{})
			require.Equal(t, 30, steady.Decisions[policy.Allow])
			require.Empty(t, steady.Interventions)
			require.Equal(t, !test.clock && test.stamped != today, len(steady.Notes) > 0)

			drive.Wall = func(t time.Duration) float32 {
				if t >= time.Second && t < 2*time.Second {
					return 0
				}
				return 3
			}
			result := run(t, record(drive), replay.Options{})
			require.Equal(t, 6, result.Decisions[policy.Deny])
			stop := result.Interventions[0]
			require.Contains(t, stop.Packet.Reason(), "scan")
			require.InDelta(t, 1.35, stop.Start/float64(test.slow), 0.021)
			require.InDelta(t, 2, stop.End/float64(test.slow), 0.01)
			require.Equal(t, 6, result.Rules[0].Proposals)
			require.Equal(t, 1, result.Rules[0].Times)
		})
	}
}

func TestLateSensorsAreNotMistakenForAnotherClock(t *testing.T) {
	drive := gentle()
	drive.Stamped -= 800 * time.Millisecond
	require.Equal(t, 30, run(t, drive.Entries(), replay.Options{}).Decisions[policy.Deny])
}

func TestTopicsAreFound(t *testing.T) {
	plain := gentle().Entries()
	decoy := bagtest.Of("/teleop", today+time.Second, &msgs.Twist{})
	stamped := slices.Clone(plain)
	for i, e := range stamped {
		if e.Topic == "/cmd_vel" {
			stamped[i] = bagtest.Of(e.Topic, e.Received, &msgs.TwistStamped{Twist: msgs.Twist{Linear: msgs.Vector3{X: 0.1}}})
		}
	}
	stampedProfile := burger(t)
	stampedProfile.Inputs[0].Type = profile.TwistStamped
	for name, test := range map[string]struct {
		entries []bagtest.Entry
		options replay.Options
	}{
		"the profile's input before its output": {entries: append(renamed(plain, "cmd_vel", "cmd_vel_in"), bagtest.Of("/cmd_vel", today, &msgs.Twist{}))},
		"its output before any other":           {entries: append(slices.Clone(plain), decoy)},
		"the only one":                          {entries: renamed(plain, "cmd_vel", "drive")},
		"named":                                 {append(renamed(plain, "cmd_vel", "drive"), bagtest.Of("/cmd_vel_in", today, &msgs.Twist{})), replay.Options{Names: replay.Names{Input: "drive"}}},
		"namespace":                             {renamed(plain, "/", "/robot/"), replay.Options{Names: replay.Names{Namespace: "robot"}}},
		"remapped":                              {renamed(plain, "scan", "lidar"), replay.Options{Names: replay.Names{Remap: map[string]string{"scan": "/lidar"}}}},
		"stamped recording":                     {entries: stamped},
		"stamped profile":                       {plain, replay.Options{Profile: stampedProfile}},
	} {
		result := run(t, test.entries, test.options)
		require.Equal(t, 30, result.Proposals, name)
		require.Equal(t, 30, result.Decisions[policy.Allow], name)
		require.Equal(t, 0.1, result.Admitted.Speed, name)
	}
	for want, names := range map[string]replay.Names{
		"/odom (geometry_msgs/msg/Twist); try --input /cmd_vel": {Input: "/odom"},
		`cannot remap "scna"`:           {Remap: map[string]string{"scna": "/scan"}},
		"/tff (tf2_msgs/msg/TFMessage)": {Remap: map[string]string{"/tf": "/tff"}},
	} {
		_, err := try(t, bagtest.Write(t, plain), replay.Options{Names: names})
		require.ErrorContains(t, err, want)
	}
}

func TestARecordedEStopAndBadCommandsAreDenied(t *testing.T) {
	result := run(t, append(gentle().Entries(),
		bagtest.Of("/cmd_vel", today+550*time.Millisecond, &msgs.Twist{Linear: msgs.Vector3{X: math.NaN()}}),
		bagtest.Entry{Topic: "/cmd_vel", Received: today + 1050*time.Millisecond, Data: []byte{0, 1, 0, 0, 7}},
		bagtest.Of("/shield/estop", today+1950*time.Millisecond, &msgs.Bool{Data: true}),
	), replay.Options{})
	require.Equal(t, 32, result.Proposals)
	require.Equal(t, 12, result.Decisions[policy.Deny])
	require.Equal(t, 0.1, result.Proposed.Speed)
}

func TestAGapOfYearsIsCrossed(t *testing.T) {
	early := gentle()
	early.Received, early.Stamped = time.Second, time.Second
	result := run(t, append(early.Entries(), gentle().Entries()...), replay.Options{})
	require.Equal(t, 60, result.Proposals)
	require.InDelta(t, today.Seconds(), result.Seconds, 5)
}

func TestAgainstListsOnlyWhatChanges(t *testing.T) {
	other := burger(t)
	other.Base.MaxSpeed = 0.15
	require.Zero(t, run(t, gentle().Entries(), replay.Options{Against: other}).Against.Changed)

	drive := gentle()
	drive.Speed = 0.2
	comparison := run(t, drive.Entries(), replay.Options{Against: other}).Against
	require.Equal(t, 30, comparison.Changed)
	require.Len(t, comparison.Changes, 1)
	require.Equal(t, "allow, 0.2 m/s, 0 rad/s", comparison.Changes[0].From.String())
	require.Equal(t, "allow_with_constraints (max_speed), 0.15 m/s, 0 rad/s", comparison.Changes[0].To.String())
}

func TestProgressCountsEveryMessageAndCancellingStops(t *testing.T) {
	entries := gentle().Entries()
	recording, err := bag.Open(t.Context(), bagtest.Write(t, entries))
	require.NoError(t, err)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var last int64
	_, err = replay.Run(ctx, recording, replay.Options{Profile: burger(t), Progress: func(done, total int64) {
		require.EqualValues(t, len(entries), total)
		if last = done; done == 50 {
			cancel()
		}
	}})
	require.ErrorIs(t, err, context.Canceled)
	require.EqualValues(t, 50, last)
	require.NoError(t, recording.Close())
}

func BenchmarkReplay(b *testing.B) {
	hour := gentle()
	hour.Span = time.Hour
	for name, path := range map[string]func(*testing.B) string{
		"burger": func(b *testing.B) string { return shareddata.Path(b, "ros/bags/tb3_burger_gazebo") },
		"hour":   func(b *testing.B) string { return bagtest.Write(b, hour.Entries()) },
	} {
		b.Run(name, func(b *testing.B) {
			recording, replayed := path(b), 0.0
			for b.Loop() {
				result, err := try(b, recording, replay.Options{})
				require.NoError(b, err)
				replayed += result.Seconds
			}
			b.ReportMetric(replayed/b.Elapsed().Seconds(), "x-real-time")
		})
	}
}
