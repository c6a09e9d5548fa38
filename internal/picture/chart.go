package picture

import (
	"fmt"
	"math"
	"time"

	"motionshield/internal/geom"
)

// The chart's plotting area, in pixels.
const (
	chartLeft   = 44
	chartTop    = titleHeight + planHeight + 56
	chartBottom = titleHeight + planHeight + chartHeight - 8
)

// limits are the axes that every chart shares.
type limits struct {
	end       time.Duration
	low, high float64 // m/s
}

func chartLimits(runs []*Run) limits {
	l := limits{end: time.Second, high: 0.1}
	for _, run := range runs {
		for _, s := range run.Samples {
			asked, moved := signedSpeed(s.Asked), signedSpeed(s.Moved)
			l = limits{max(l.end, s.Time), min(l.low, asked, moved), max(l.high, asked, moved)}
		}
	}
	return l
}

func signedSpeed(v geom.Velocity) float64 { return math.Copysign(v.Speed(), v.Linear.X) }

func (l limits) pixel(moment time.Duration, speed float64) (x, y float64) {
	return chartLeft + (planWidth-chartLeft)*moment.Seconds()/l.end.Seconds(),
		chartBottom - (chartBottom-chartTop)*(speed-l.low)/(l.high-l.low)
}

// chart draws the speed that the planner asked for and the one that the robot had.
func (c canvas) chart(run *Run, l limits) {
	const legendY = titleHeight + planHeight + 18
	c.text("speed, m/s", ink, 0, legendY, 0)
	c.text("- - planner asks", grey, planWidth-110, legendY, 1)
	c.text("— robot moves", run.colour(), planWidth, legendY, 1)
	for _, speed := range []float64{l.low, 0, l.high} {
		_, y := l.pixel(0, speed)
		c.DrawLine(chartLeft, y, planWidth, y)
		c.stroke("#e2e2e2", 1)
		if _, zero := l.pixel(0, 0); speed == 0 || math.Abs(y-zero) > lineHeight/2 {
			c.text(fmt.Sprintf("%.2f", speed), grey, chartLeft-8, y, 1)
		}
	}
	for moment := time.Duration(0); moment <= l.end; moment += (l.end / 8).Truncate(time.Second) + time.Second {
		x, _ := l.pixel(moment, 0)
		c.text(fmt.Sprintf("%.0f s", moment.Seconds()), grey, x, chartBottom+13, 0.5)
	}
	free := 0.0 // the leftmost place for a badge
	for i, note := range run.Notes {
		x, _ := l.pixel(note.Time, 0)
		c.DrawLine(x, chartTop-8, x, chartBottom)
		c.stroke("#e2e2e2", 1)
		c.badge(i, max(x, free), chartTop-16)
		free = max(x, free) + 19
	}
	c.SetDash(5, 4)
	for _, s := range run.Samples {
		c.LineTo(l.pixel(s.Time, signedSpeed(s.Asked)))
	}
	c.stroke(grey, 1.5)
	c.SetDash()
	for _, s := range run.Samples {
		c.LineTo(l.pixel(s.Time, signedSpeed(s.Moved)))
	}
	c.stroke(run.colour(), 2.5)
}
