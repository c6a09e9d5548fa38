package campaign

import (
	"math"
	"math/rand/v2"
	"time"

	"motionshield/internal/geom"
	"motionshield/internal/sim"
)

// dice draws an episode's choices.
type dice struct{ *rand.Rand }

func newDice(seed, stream uint64) dice { return dice{rand.New(rand.NewPCG(seed, stream))} }

func (d dice) between(low, high float64) float64 { return low + (high-low)*d.Float64() }
func (d dice) chance(share float64) bool         { return d.Float64() < share }
func (d dice) sign() float64                     { return float64(2*d.IntN(2) - 1) }
func (d dice) direction() geom.Vec2              { return geom.Unit(d.between(-math.Pi, math.Pi)) }

// span is a whole number of steps between two numbers of seconds.
func (d dice) span(low, high float64) time.Duration { return seconds(d.between(low, high)) }

func seconds(s float64) time.Duration { return time.Duration(s * float64(time.Second)).Round(sim.Step) }

func pick[T any](d dice, options []T) T { return options[d.IntN(len(options))] }
