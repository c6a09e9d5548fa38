// Package campaign runs seeded closed-loop episodes with no guard, with Nav2's collision monitor and with the shield,
// and lets the simulator's ground truth judge them.
package campaign

import (
	"embed"
	"errors"
	"fmt"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"motionshield/config"
	"motionshield/internal/gridmap"
	"motionshield/internal/profile"
	"motionshield/internal/sim"
	"motionshield/pkg/policy"
)

//go:embed robots/*.yaml
var robots embed.FS

// Campaign is what episodes are drawn from. It does not change, so episodes can run side by side.
type Campaign struct {
	fleet  []model
	sites  []site
	policy *policy.Policy
}

// model is one kind of robot.
type model struct {
	name           string
	plain, tracked *profile.Profile // without and with a people tracker
	beams          int
	habits         []sim.Habit
}

// site is a world made from a map.
type site struct {
	name  string
	grid  *gridmap.Grid
	world *sim.World
}

// New prepares a campaign with a policy, by name or path, on generated worlds and on the given Nav2 maps.
func New(policyName string, maps ...string) (*Campaign, error) {
	rules, err := policy.Load(policyName)
	if err != nil {
		return nil, err
	}
	turtle, plain := []sim.Habit{sim.Gazebo, sim.LDS01, sim.LDS02}, []sim.Habit{sim.Gazebo}
	c := &Campaign{policy: rules, fleet: []model{
		{name: "turtlebot3_burger", beams: 360, habits: turtle},
		{name: "turtlebot3_waffle", beams: 360, habits: turtle},
		{name: "round", beams: 360, habits: plain},
		{name: "long", beams: 720, habits: plain},
		{name: "holonomic", beams: 540, habits: []sim.Habit{sim.Gazebo, sim.LDS01}},
	}}
	for i := range c.fleet {
		if err := c.fleet[i].load(); err != nil {
			return nil, err
		}
	}
	for _, file := range maps {
		grid, err := gridmap.Load(file)
		if err != nil {
			return nil, err
		}
		c.sites = append(c.sites, site{strings.TrimSuffix(filepath.Base(file), ".yaml"), grid, sim.FromMap(grid)})
	}
	return c, nil
}

func (m *model) load() (err error) {
	file := config.File{Name: m.name}
	if slices.Contains(config.Profiles(), m.name) {
		file, err = config.Profile(m.name)
	} else {
		file.Text, err = robots.ReadFile("robots/" + m.name + ".yaml")
	}
	if err != nil {
		return err
	}
	if m.plain, err = profile.Parse(file); err != nil {
		return err
	}
	file.Text = fmt.Appendf(nil, "%s\npeople: {topic: people}\n", file.Text)
	m.tracked, err = profile.Parse(file)
	return err
}

// Run plays count episodes from a first seed, each in every arm, on all cores.
func (c *Campaign) Run(first uint64, count int) (*Report, error) {
	results := make([]Result, count)
	faults := make([]error, runtime.GOMAXPROCS(0))
	var taken atomic.Int64
	var workers sync.WaitGroup
	for worker := range faults {
		workers.Go(func() {
			for i := int(taken.Add(1)) - 1; i < count && faults[worker] == nil; i = int(taken.Add(1)) - 1 {
				results[i], faults[worker] = c.result(first + uint64(i))
			}
		})
	}
	workers.Wait()
	if err := errors.Join(faults...); err != nil {
		return nil, err
	}
	return &Report{Results: results}, nil
}

func (c *Campaign) result(seed uint64) (Result, error) {
	episode := c.Episode(seed)
	result := Result{Kind: episode.Kind, Outcomes: map[Arm]Outcome{}}
	for _, arm := range Arms() {
		outcome, err := episode.Play(arm, nil)
		if err != nil {
			return result, fmt.Errorf("seed %d: %w", seed, err)
		}
		result.Outcomes[arm] = outcome
	}
	return result, nil
}
