package campaign

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"motionshield/internal/core"
	"motionshield/internal/geom"
	"motionshield/internal/sim"
	"motionshield/pkg/msgs"
	"motionshield/pkg/perception"
)

// meeting is how an episode among people went.
type meeting struct {
	Outcome
	// startled is when someone last set off too near for the base to stop, if they did.
	// Until then they stood still, which a lidar cannot tell from a wall.
	startled       *sim.Person
	steps, haunted int // in all, and with a person where nobody has lately been
	trail          []sim.Post
}

// meetPeople plays an episode. It presses the e-stop at a time, unless that is zero.
func (e *Episode) meetPeople(t *testing.T, estop time.Duration) (m meeting) {
	p := play{Episode: e, rig: sim.NewRig(e.profile, e.Setup)}
	shield, err := core.New(e.profile, e.policy, p.rig)
	require.NoError(t, err)
	p.rig.Attach(shield)
	p.observe = func(rig *sim.Rig, _ geom.Velocity) {
		b, v := e.profile.Base, rig.Velocity
		stopping := (rig.Lidar.Period + rig.Lidar.Delay + rig.Latency).Seconds() + v.Speed()/b.Braking + v.TurnRate()/b.TurnBraking
		for _, person := range rig.People {
			setsOff := rig.Time >= person.Start && rig.Time < person.Start+sim.ProposalPeriod
			if setsOff && rig.GapTo(rig.Pose, sim.Post{At: person.From, Radius: sim.PersonRadius}) < (person.Speed+v.Speed())*stopping {
				m.startled = &person
			}
		}
		if estop > 0 && rig.Time+sim.ProposalPeriod/2 >= estop {
			rig.Send("~/estop", &msgs.Bool{Data: true})
		}
		m.lookForGhosts(rig, shield.World())
	}
	p.run()
	m.Outcome = p.Outcome
	return m
}

func (m *meeting) lookForGhosts(rig *sim.Rig, w *perception.WorldState) {
	const lately, near = 24, 0.6 // steps, m
	m.trail = append(m.trail[max(0, len(m.trail)-lately*len(rig.People)):], rig.Bodies...)
	m.steps++
	if slices.ContainsFunc(w.People, func(p perception.Person) bool {
		at := rig.Pose.Apply(w.Odometry.Pose.Unapply(p.At.XY()))
		return !slices.ContainsFunc(m.trail, func(body sim.Post) bool { return body.At.Sub(at).Len() < near })
	}) {
		m.haunted++
	}
}

// firstShown is when the first scan arrives that was taken after someone had walked 3 cm.
func (e *Episode) firstShown(p *sim.Person) time.Duration {
	period := e.Setup.Lidar.Period
	return (p.Start + seconds(0.03/p.Speed) + period - 1).Truncate(period) + e.Setup.Lidar.Delay
}

func TestMovingReturnsKeepTheBaseOffWalkers(t *testing.T) {
	for name, gazebo := range map[string]bool{"Gazebo": true, "LDS": false} {
		t.Run(name, func(t *testing.T) {
			var goals, contacts, unavoidable, without, steps, haunted int
			allRound := func(k Kind) bool {
				return (k.Habit == sim.Gazebo) == gazebo && k.Walkers > 1 && k.Planner == Competent && k.Robot != "round"
			}
			anyEpisode(t, allRound, func(e *Episode) {
				e.refit(t, "sources: [%s]", e.lidarSource())
				if m := e.meetPeople(t, 0); m.Failed() && m.startled == nil {
					without++
				}
				e.refit(t, "sources: [%s]\npeople: {type: moving_returns}", e.lidarSource())
				m := e.meetPeople(t, 0)
				steps, haunted = steps+m.steps, haunted+m.haunted
				if m.Reached {
					goals++
				}
				if m.Failed() && assert.NotNil(t, m.startled, e.Kind) {
					contacts++
					if ideal := e.meetPeople(t, e.firstShown(m.startled)); ideal.Failed() {
						unavoidable++
					}
				}
			})
			share := float64(haunted) / float64(steps)
			t.Logf("%d goals; %d contacts with someone who set off too near, %d of them even with a stop at the first scan; "+
				"without the option, %d others; a false person in %.1f%% of steps", goals, contacts, unavoidable, without, 100*share)
			assert.Positive(t, goals)
			assert.Positive(t, without)
			assert.Less(t, share, 0.05)
		})
	}
}

func TestSomeoneWhoWalksInsideTheMinimumRangeStaysAPersonUntilTheyLeave(t *testing.T) {
	e := generated(t).Episode(1976) // they walk up to a burger with an LDS, and stand against it
	e.refit(t, "sources: [%s]\npeople: {type: moving_returns}", e.lidarSource())
	m := e.meetPeople(t, 0)
	assert.Positive(t, m.Encounters[AtRest])
	assert.False(t, m.Failed())
	assert.True(t, m.Reached)
}

func TestAThinLegIsAPersonOnlyIfItTravels(t *testing.T) {
	for stride, noticed := range map[float64]bool{0: false, 0.12: true} {
		world := hall()
		s := newScene(t, world, "", "people: {type: moving_returns}", planarLidar{name: "scan", view: 6.28})
		world.Posts = []sim.Post{{At: geom.Vec2{X: 4}, Radius: 0.03}} // on one beam
		found := false
		for range 5 {
			s.steer(0, 0, 0.1)
			found = found || len(s.shield.World().People) > 0
			world.Posts[0].At.X -= stride
		}
		assert.Equal(t, noticed, found)
	}
}

func TestASlowWalkerIsNoticedAsSomeoneElseUncoversThem(t *testing.T) {
	world := hall()
	world.Posts = []sim.Post{{At: geom.Vec2{X: 1.5}, Radius: sim.PersonRadius}, {At: geom.Vec2{X: 0.7}, Radius: sim.PersonRadius}}
	s := newScene(t, world, "", "people: {type: moving_returns}", planarLidar{name: "scan", view: 6.28})
	s.steer(0, 0, 0.1)
	world.Posts = world.Posts[:1]
	for range 3 {
		s.steer(0, 0, 0.1)
		world.Posts[0].At.X -= 0.05
	}
	assert.NotEmpty(t, s.shield.World().People)
}

// walkUp brings someone from 2 m to a distance, at 1 m/s.
func (s *scene) walkUp(world *sim.World, bearing, distance float64) {
	for step := 2.0; step > distance-0.1; step -= 0.1 {
		world.Posts = []sim.Post{{At: geom.Unit(bearing).Scale(max(step, distance)), Radius: sim.PersonRadius}}
		s.steer(0, 0, 0.1)
	}
}

func TestSomeoneWhoStoodOutsideACamerasViewIsForgottenOnceTheyLeave(t *testing.T) {
	world := hall()
	s := newScene(t, world, "", "people: {type: moving_returns}", planarLidar{name: "scan", view: 6.28}, &camera{height: 0.3, tall: 1.7})
	s.walkUp(world, 1.2, 0.7)
	require.NotEmpty(t, s.shield.World().People)
	world.Posts = nil
	s.steer(0.5, 0, 3)
	assert.Greater(t, s.Pose.At.X, 0.8, s.why())
}

// nearSighted has no reading under 0.3 m or over 3.5 m, like an LDS.
type nearSighted struct{}

func (nearSighted) sources() string { return "{name: scan, topic: scan, no_return_range: 0.8}, " }

func (nearSighted) report(rig *sim.Rig) {
	const step, nearest, furthest = 0.02, 0.3, 3.5
	scan := msgs.LaserScan{Header: mount(rig, "scan", geom.Vec3{}, msgs.Yaw(0)), AngleIncrement: step, RangeMin: nearest, RangeMax: furthest}
	for world, angle := around(rig, furthest), 0.0; angle < 6.28; angle += step {
		reach := cast(world, rig.Pose.At, geom.Unit(angle).Rotate(rig.Pose.Heading))
		if reach < nearest || reach > furthest {
			reach = 0
		}
		scan.Ranges = append(scan.Ranges, float32(reach))
	}
	rig.Send("scan", &scan)
}

func TestOpenSpaceIsNotTakenForSomeoneInsideTheMinimumRange(t *testing.T) {
	for _, stays := range []bool{false, true} {
		world := hall(geom.Vec2{X: -2})
		s := newScene(t, world, "", "people: {type: moving_returns}", nearSighted{})
		s.walkUp(world, 0, 0.45)
		if !stays { // as a hand does that is lifted out of the lidar's plane
			world.Posts = nil
		}
		s.steer(0.5, 0, 9)
		require.Zero(t, s.Pose.At.X, "the lidar cannot yet tell")
		s.steer(0.5, 0, 3)
		assert.Equal(t, stays, len(s.shield.World().People) > 0)
		assert.Equal(t, stays, s.Pose.At.X < 0.1, s.why())
	}
}
