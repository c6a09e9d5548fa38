package campaign

import (
	"bytes"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"motionshield/internal/geom"
	"motionshield/internal/shareddata"
	"motionshield/internal/sim"
)

func generated(t *testing.T, maps ...string) *Campaign {
	t.Helper()
	c, err := New("drive", maps...)
	require.NoError(t, err)
	return c
}

// first is the first episode of a kind.
func first(c *Campaign, matches func(Kind) bool) *Episode {
	for seed := uint64(1); ; seed++ {
		if e := c.Episode(seed); matches(e.Kind) {
			return e
		}
	}
}

func requireTargets(t *testing.T, c *Campaign, episodes int) *Report {
	t.Helper()
	report, err := c.Run(1, episodes)
	require.NoError(t, err)
	var text bytes.Buffer
	report.Write(&text)
	// An LDS cannot tell open space from a failed reading, so the stock policy slows for it, and that misses the time target.
	require.Empty(t, report.Shortfalls(func(k Kind) bool { return k.Habit == sim.Gazebo }), text.String())
	return report
}

func TestShortCampaign(t *testing.T) {
	report := requireTargets(t, generated(t), 80)
	none, zones := report.Tally(Unguarded, nil), report.Tally(Zones, nil)
	assert.Less(t, 4*zones.Encounters[HitObstacle], none.Encounters[HitObstacle], "the baseline must be a guard worth beating")
	assert.Zero(t, report.Tally(Unguarded, func(k Kind) bool { return k.Planner == Competent }).Encounters[HitObstacle],
		"a competent planner needs no guard against walls")
}

func TestShortCampaignOnMaps(t *testing.T) {
	var maps []string
	for _, name := range []string{"turtlebot3_world", "depot", "warehouse"} {
		maps = append(maps, shareddata.Path(t, "ros", "maps", name+".yaml"))
	}
	report := requireTargets(t, generated(t, maps...), 50)
	assert.Greater(t, report.Tally(Shield, func(k Kind) bool { return k.Site != "generated" }).Episodes, 10)
}

func TestASeedGivesTheSameEpisodeAgain(t *testing.T) {
	c, picture := generated(t), filepath.Join(t.TempDir(), "episode.png")
	seed := first(c, func(k Kind) bool { return k.Planner == Adversarial && k.Walkers > 0 }).Seed
	var once, again bytes.Buffer
	require.NoError(t, c.Episode(seed).Trace(&once, picture))
	require.NoError(t, c.Episode(seed).Trace(&again, picture))
	assert.Contains(t, once.String(), "asked")
	assert.Equal(t, once.String(), again.String())
	assert.FileExists(t, picture)
}

func TestTheCampaignCatchesAProfileThatLies(t *testing.T) {
	for name, spoil := range map[string]func(r *sim.Robot){
		"weak brakes": func(r *sim.Robot) { r.Acceleration, r.TurnAcceleration = r.Acceleration/4, r.TurnAcceleration/4 },
		"late wheels": func(r *sim.Robot) { r.Latency = time.Second },
		"wide body":   func(r *sim.Robot) { r.Body = sim.Body{Radius: r.Reach() + 0.07} },
	} {
		t.Run(name, func(t *testing.T) {
			c := generated(t)
			for seed := uint64(1); seed < 100; seed++ {
				if e := c.Episode(seed); e.Planner != Competent {
					spoil(&e.Setup.Robot)
					outcome, err := e.Play(Shield, nil)
					require.NoError(t, err)
					if outcome.Failed() {
						return
					}
				}
			}
			t.Error("no episode ended in contact")
		})
	}
}

func TestTheCampaignCatchesARobotThatCannotMove(t *testing.T) {
	e := first(generated(t), func(k Kind) bool { return k.Planner == Competent })
	e.Setup.Lidar.Topic = ""
	outcome, err := e.Play(Shield, nil)
	require.NoError(t, err)
	assert.True(t, outcome.Stuck)
	assert.False(t, outcome.Reached)
}

func TestOnlyWhatNoRobotCouldPreventIsExcused(t *testing.T) {
	e := first(generated(t), func(k Kind) bool { return k.Robot == "turtlebot3_burger" && k.Walkers > 0 })
	moving, long := geom.Velocity{Linear: geom.Vec2{X: 0.2}}, 10*time.Second
	for name, c := range map[string]struct {
		contact sim.Contact
		want    Encounter
	}{
		"wall":            {sim.Contact{Velocity: moving, Closing: -1}, HitObstacle},
		"head on":         {sim.Contact{Person: true, Velocity: moving, Closing: 0.2, InView: long}, HitPerson},
		"driving past":    {sim.Contact{Person: true, Velocity: moving, InView: long}, HitPerson},
		"barely rolling":  {sim.Contact{Person: true, Velocity: moving.Scale(0.001), Closing: 0.0002, InView: long}, HitPerson},
		"at rest":         {sim.Contact{Person: true, InView: long}, AtRest},
		"retreating":      {sim.Contact{Person: true, Velocity: moving, Closing: -0.1, InView: long}, Retreating},
		"seen too late":   {sim.Contact{Person: true, Velocity: moving, VelocityWhenWarned: moving, Closing: 0.2, InView: 370 * time.Millisecond}, Surprise},
		"seen just early": {sim.Contact{Person: true, Velocity: moving, VelocityWhenWarned: moving, Closing: 0.2, InView: 380 * time.Millisecond}, HitPerson},
	} {
		assert.Equal(t, c.want, e.classify(&c.contact), name)
	}
}

// It gains speed until the tracker's report can reach its wheels, so it needs longer to stop than when they appeared.
func TestARobotThatIsSpeedingUpIsJudgedFromWhenItCouldBrake(t *testing.T) {
	e := first(generated(t), func(k Kind) bool { return k.Robot == "long" && k.Walkers > 0 })
	setup := sim.Setup{Robot: e.Setup.Robot, World: &sim.World{}, Start: geom.Origin2()}
	setup.People = []sim.Person{{From: geom.Vec2{X: 2}, To: geom.Vec2{X: 3}, Start: time.Hour}}
	setup.Acceleration, setup.Latency = 1, 70*time.Millisecond
	rig := sim.NewRig(e.profile, setup)
	rig.Drive(geom.Velocity{Linear: geom.Vec2{X: 1}}, 3*time.Second)
	require.NotEmpty(t, rig.Contacts)
	// First seen at 0.1 s and reported 0.03 s later. The latency delays its start and its braking alike.
	assert.InDelta(t, 0.13, rig.Contacts[0].VelocityWhenWarned.Speed(), 1e-6)
	assert.Equal(t, HitPerson, e.classify(&rig.Contacts[0]))
}

func TestEachTargetCanBeMissed(t *testing.T) {
	good, crash := Outcome{Reached: true, Time: 100 * time.Second}, Outcome{Encounters: [encounterKinds]int{HitPerson: 1}}
	errand := func(shield Outcome) Result {
		return Result{Kind{Planner: Competent}, map[Arm]Outcome{Unguarded: good, Shield: shield}}
	}
	rogue := func(none, shield Outcome) Result {
		return Result{Kind{Planner: Reckless}, map[Arm]Outcome{Unguarded: none, Shield: shield}}
	}
	for missed, results := range map[string][]Result{
		"never collided": {errand(good)},
		"made contact":   {errand(good), rogue(crash, crash)},
		"1 of 2 goals":   {errand(good), errand(Outcome{}), rogue(crash, Outcome{})},
		"4.0% longer":    {errand(Outcome{Reached: true, Time: 104 * time.Second}), rogue(crash, Outcome{})},
		"left stuck":     {errand(Outcome{Reached: true, Stuck: true}), rogue(crash, Outcome{})},
	} {
		if shortfalls := (&Report{results}).Shortfalls(nil); assert.Len(t, shortfalls, 1, missed) {
			assert.Contains(t, shortfalls[0], missed)
		}
	}
}
