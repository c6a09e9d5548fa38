package report

import (
	"fmt"
	"math"
	"strings"

	"motionshield/internal/replay"
)

// The plot's size in the page's SVG units. One column is drawn to a unit, so a long recording makes no larger a page.
const (
	plotWidth  = 1000
	plotHeight = 160
)

type chart struct {
	Title              string
	Proposed, Admitted string // SVG paths
	Levels, Times      []tick
}

type tick struct {
	At    float64
	Label string
}

func charts(r *replay.Result) (all []chart) {
	for _, quantity := range []struct {
		title string
		of    func(replay.Motion) float64
	}{
		{"Speed, m/s", func(m replay.Motion) float64 { return m.Speed }},
		{"Turn rate, rad/s", func(m replay.Motion) float64 { return m.TurnRate }},
		{"Fastest joint, rad/s", func(m replay.Motion) float64 { return m.JointSpeed }},
	} {
		if max(quantity.of(r.Proposed), quantity.of(r.Admitted)) > 1e-9 {
			all = append(all, plot(quantity.title, r, quantity.of))
		}
	}
	return all
}

func plot(title string, r *replay.Result, of func(replay.Motion) float64) chart {
	// One absurd proposal must not flatten everything that was admitted.
	reach := 10 * max(of(r.Admitted), 1)
	var low, high float64
	for _, s := range r.Samples {
		low, high = min(low, of(s.Proposed), of(s.Admitted)), max(high, of(s.Proposed), of(s.Admitted))
	}
	low, high = max(low, -reach), min(high, reach)
	levels := roundValues(low, high, 4)
	pad := (high - low) / 12
	low, high = low-pad, high+pad
	y := func(v float64) float64 { return plotHeight * (high - min(max(v, low), high)) / (high - low) }
	c := chart{
		Title:    title,
		Proposed: steps(r, func(s replay.Sample) float64 { return y(of(s.Proposed)) }, y(0)),
		Admitted: steps(r, func(s replay.Sample) float64 { return y(of(s.Admitted)) }, y(0)),
	}
	for _, level := range levels {
		c.Levels = append(c.Levels, tick{y(level), fmt.Sprintf("%.3g", level)})
	}
	for _, t := range roundValues(0, r.Seconds, 10) {
		c.Times = append(c.Times, tick{column(r, t), fmt.Sprintf("%.6g s", t)})
	}
	return c
}

func column(r *replay.Result, seconds float64) float64 {
	return math.Round(plotWidth * seconds / max(r.Seconds, 1e-3))
}

// steps draws a value that holds from sample to sample. Within a column it keeps both extremes, so no stop vanishes.
func steps(r *replay.Result, y func(replay.Sample) float64, last float64) string {
	var path strings.Builder
	fmt.Fprintf(&path, "M0 %.1f", last)
	for rest := r.Samples; len(rest) > 0; {
		x, low, high := column(r, rest[0].Time), last, last
		for ; len(rest) > 0 && column(r, rest[0].Time) == x; rest = rest[1:] {
			last = y(rest[0])
			low, high = min(low, last), max(high, last)
		}
		if low < high {
			fmt.Fprintf(&path, "H%.0fV%.1fV%.1fV%.1f", x, low, high, last)
		}
	}
	return fmt.Sprintf("%sH%d", &path, plotWidth)
}

// roundValues lists at most about so many multiples of 1, 2 or 5 times a power of ten.
func roundValues(low, high, most float64) (values []float64) {
	rough := max((high-low)/most, 1e-9)
	step := math.Pow(10, math.Floor(math.Log10(rough)))
	for _, factor := range []float64{1, 2, 5, 10} {
		if step*factor >= rough*0.8 {
			step *= factor
			break
		}
	}
	for i := int(math.Ceil(low / step)); float64(i)*step <= high+step/1e6; i++ {
		values = append(values, float64(i)*step)
	}
	return values
}
