// Package replay runs a recording through the core, to show what the shield would have done.
//
// It is open loop: the recorded robot does not react to what the shield admits.
package replay

import (
	"context"
	"fmt"
	"slices"
	"time"

	"motionshield/internal/bag"
	"motionshield/internal/machine"
	"motionshield/internal/profile"
)

// Every timeout that stops a robot has run out after this much silence, so the rest of a gap needs no ticks.
const longestTimeout = 2 * time.Minute

// Options says how to replay.
type Options struct {
	Names
	Profile *profile.Profile
	Against *profile.Profile // optional
	Scenes  bool             // keep the scene at interventions
	// Progress, if set, is called after each message.
	Progress func(done, total int64)
}

// Run replays a recording. The same recording and options always give the same result.
func Run(ctx context.Context, recording *bag.Bag, options Options) (*Result, error) {
	first, err := newShield(options.Profile, recording, options.Names)
	if err != nil {
		return nil, err
	}
	first.keepsScenes = options.Scenes
	p := player{shields: []*shield{first}, nextTick: machine.TickPeriod}
	if options.Against != nil {
		second, err := newShield(options.Against, recording, options.Names)
		if err != nil {
			return nil, fmt.Errorf("with %s: %w", options.Against.File.Name, err)
		}
		p.shields = append(p.shields, second)
		first.Against = &Comparison{Profile: second.Profile, Decisions: second.Decisions, Changes: []*Change{}}
	}
	var notes []string
	if p.clock, notes, err = newClock(recording, first.bindings); err != nil {
		return nil, err
	}
	first.Notes = append([]string{}, slices.Concat(recording.Notes, notes, first.Notes)...)
	topics, total := p.topics(recording)
	var done int64
	err = recording.Read(topics, func(m bag.Message) error {
		p.play(m)
		if done++; options.Progress != nil {
			options.Progress(done, total)
		}
		return ctx.Err()
	})
	first.finish(p.clock.now.Mono)
	first.noteUndecided()
	return &first.Result, err
}

// player keeps one or two shields in step.
type player struct {
	shields  []*shield
	clock    *clock
	nextTick time.Duration // monotonic
}

func (p *player) topics(recording *bag.Bag) (names []string, messages int64) {
	wanted := map[string]bool{p.clock.topic: true}
	for _, s := range p.shields {
		for _, b := range s.bindings {
			wanted[b.topic.Name] = true
		}
	}
	for _, topic := range recording.Topics {
		if wanted[topic.Name] {
			names, messages = append(names, topic.Name), messages+topic.Count
		}
	}
	return names, messages
}

func (p *player) play(m bag.Message) {
	for until := p.clock.now.Mono + min(p.clock.gapTo(m), longestTimeout); p.nextTick <= until; p.nextTick += machine.TickPeriod {
		now := p.clock.pass(p.nextTick - p.clock.now.Mono)
		for _, s := range p.shields {
			s.tick(now)
		}
	}
	now := p.clock.arrive(m)
	p.nextTick = max(p.nextTick, now.Mono)
	for _, s := range p.shields {
		s.deliver(now, m)
	}
	if first := p.shields[0]; first.Against != nil {
		first.Against.add(now.Mono, first.answer, p.shields[1].answer)
	}
}
