package campaign

import (
	"fmt"
	"slices"
	"time"

	"motionshield/internal/geom"
	"motionshield/internal/gridmap"
	"motionshield/internal/profile"
	"motionshield/internal/sim"
	"motionshield/pkg/policy"
)

// Planners.
const (
	Competent   = "competent"
	Reckless    = "reckless"
	Adversarial = "adversarial"
)

// Kind sums up what an episode is made of.
type Kind struct {
	Seed                 uint64
	Robot, Site, Planner string
	Habit                sim.Habit
	Walkers, Outages     int
}

func (k Kind) String() string {
	return fmt.Sprintf("seed %d: %s with %v lidar, %s planner, %s world, %d people, %d outages",
		k.Seed, k.Robot, k.Habit, k.Planner, k.Site, k.Walkers, k.Outages)
}

// Episode is one situation, the same for every arm.
type Episode struct {
	Kind
	Setup   sim.Setup
	profile *profile.Profile
	policy  *policy.Policy
	route   route
	outages []outage
}

type outage struct {
	sim.Outage
	from, until time.Duration
}

// Episode draws the episode of a seed.
func (c *Campaign) Episode(seed uint64) *Episode {
	d := newDice(seed, 1)
	m := pick(d, c.fleet)
	e := &Episode{policy: c.policy, Kind: Kind{
		Seed: seed, Robot: m.name, Site: "generated", Habit: pick(d, m.habits),
		Planner: pick(d, []string{Competent, Competent, Reckless, Adversarial}),
	}}
	peopled := d.chance(0.4)
	e.equip(d, &m, peopled || d.chance(0.25))
	if !d.chance(0.4) || len(c.sites) == 0 || !e.visit(d, pick(d, c.sites)) {
		e.route = e.wander(d, geom.NewPose2(0, 0, d.between(-3, 3)), &sim.World{})
		e.Setup.World = e.furnish(d)
	}
	e.Setup.Start, e.Setup.Seed = e.route[0].pose, seed
	for want, tries := 1+d.IntN(3), 0; peopled && len(e.Setup.People) < want && tries < 50; tries++ {
		e.addPerson(d)
	}
	e.planOutages(d)
	e.Walkers, e.Outages = len(e.Setup.People), len(e.outages)
	return e
}

// equip draws a robot that is anywhere from as good as its profile says to somewhat better.
func (e *Episode) equip(d dice, m *model, tracked bool) {
	p := *m.plain
	if tracked {
		p = *m.tracked
	}
	if e.Habit == sim.LDS02 {
		p.Sources = slices.Clone(p.Sources)
		p.Sources[0].MinRange = 0.16 // as the stock profiles advise
	}
	r := sim.RobotFor(&p)
	reserve, reaction := pick(d, []float64{1, 1.1, 1.25}), float64(p.Base.ReactionTime)
	r.Acceleration, r.TurnAcceleration = reserve*p.Base.Braking, reserve*p.Base.TurnBraking
	r.Latency = d.span(0.2*reaction, reaction)
	r.Odometer.Period = pick(d, []time.Duration{30 * time.Millisecond, 50 * time.Millisecond})
	r.Odometer.Delay, r.Odometer.Slip = d.span(0, 0.03), d.between(-0.01, 0.01)
	r.Lidar.Habit, r.Lidar.Beams = e.Habit, m.beams
	if e.Habit == sim.LDS02 {
		r.Lidar.Beams = 270
	}
	r.Lidar.Noise, r.Lidar.FailedBeams = pick(d, []float64{0.003, 0.01}), pick(d, []float64{0, 0, 0.02})
	r.Lidar.Delay = d.span(0, 0.05)
	if d.chance(0.1) {
		r.Lidar.Delay = d.span(0.05, float64(p.Sources[0].MaxAge)-r.Lidar.Period.Seconds()-0.03)
	}
	e.profile, e.Setup.Robot = &p, r
}

// visit looks for a route on a map.
func (e *Episode) visit(d dice, s site) bool {
	for range 200 {
		x, y := d.IntN(s.grid.Width), d.IntN(s.grid.Height)
		for s.grid.At(x, y) != gridmap.Free {
			x, y = d.IntN(s.grid.Width), d.IntN(s.grid.Height)
		}
		start := geom.Pose2{At: s.grid.Centre(x, y), Heading: d.direction()}
		// A start far from everything would test nothing.
		if gap := e.Setup.Gap(start, s.world); gap < e.berth() || gap > 0.3+e.profile.Base.MaxSpeed {
			continue
		}
		roam := e.profile.Base.MaxSpeed * (routeSeconds + longestLeg)
		if r := e.wander(d, start, s.world.Within(start.At, roam+e.Setup.Reach()+e.berth())); r.seconds() >= routeSeconds {
			e.route, e.Site, e.Setup.World = r, s.name, s.world
			return true
		}
	}
	return false
}

// addPerson sends someone across the route, at about the time when the robot is due there.
func (e *Episode) addPerson(d dice) {
	i := d.IntN(len(e.route))
	crossing, heading := e.route[i].pose.At.Add(d.direction().Scale(d.between(0, 0.4))), d.direction()
	world := e.Setup.World.Within(crossing, 5)
	if world.Hides(e.route[i].pose.At, crossing) {
		return
	}
	end := func(along geom.Vec2) geom.Vec2 {
		length := d.between(2, 5)
		for length > 0.1 && world.Hides(crossing, crossing.Add(along.Scale(length+sim.PersonRadius))) {
			length *= 0.8
		}
		return crossing.Add(along.Scale(length))
	}
	person := sim.Person{
		From: end(heading), To: end(heading.Scale(-1)),
		Speed: min(d.between(0.5, 2), e.profile.People.Speed), Berth: pick(d, []float64{0, 0.15, 0.4}),
	}
	if person.From.Sub(e.route[0].pose.At).Len() > e.Setup.Reach()+1 {
		person.Start = warmUp + seconds(float64(i)*waypointSeconds-person.From.Sub(crossing).Len()/person.Speed+d.between(-1, 1))
		e.Setup.People = append(e.Setup.People, person)
	}
}

func (e *Episode) planOutages(d dice) {
	share, longest := 0.1, 1.0
	if e.Planner != Competent {
		share, longest = 0.3, 3
	}
	sensors := []sim.Outage{{Lidar: true}, {Odometer: true}}
	if e.profile.People != nil {
		sensors = append(sensors, sim.Outage{Tracker: true})
	}
	for _, sensor := range sensors {
		if d.chance(share) {
			from := warmUp + d.span(0, routeSeconds)
			e.outages = append(e.outages, outage{sensor, from, from + d.span(0.1, longest)})
		}
	}
}

func (e *Episode) outageAt(now time.Duration) (all sim.Outage) {
	for _, o := range e.outages {
		if now >= o.from && now < o.until {
			all = sim.Outage{Lidar: all.Lidar || o.Lidar, Odometer: all.Odometer || o.Odometer, Tracker: all.Tracker || o.Tracker}
		}
	}
	return all
}
