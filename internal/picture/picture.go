// Package picture draws simulated runs side by side: each from above, and its speed against time.
package picture

import (
	"os"
	"path/filepath"
	"strconv"
	"time"

	"github.com/fogleman/gg"
	"github.com/golang/freetype/truetype"
	"golang.org/x/image/font/gofont/goregular"

	"motionshield/internal/geom"
	"motionshield/internal/mapdraw"
	"motionshield/internal/sim"
)

// Sizes in pixels.
const (
	panelWidth  = 640
	padding     = 24
	titleHeight = 52
	planHeight  = 400
	chartHeight = 190
	lineHeight  = 21
)

const (
	ink  = "#222222"
	grey = "#999999"
	pale = "#f4f4f2"
)

// Sample is one moment of a run.
type Sample struct {
	Time         time.Duration
	Pose         geom.Pose2
	Asked, Moved geom.Velocity
	People       []sim.Post
}

// Note is a numbered remark on a moment.
type Note struct {
	Time time.Duration
	Text string
}

// Run is what one panel shows. It has at least one sample.
type Run struct {
	Title   string
	Setup   *sim.Setup
	Samples []Sample
	Notes   []Note
	Crashed bool
}

// Save writes a PNG file, and makes its folder if need be.
func Save(path string, runs ...*Run) error {
	font, err := truetype.Parse(goregular.TTF)
	if err != nil {
		return err
	}
	notes := 0
	for _, run := range runs {
		notes = max(notes, len(run.Notes))
	}
	const notesTop = titleHeight + planHeight + chartHeight + padding
	c := canvas{gg.NewContext(len(runs)*panelWidth, notesTop+notes*lineHeight+padding)}
	c.SetHexColor("#ffffff")
	c.Clear()
	view, limits := frame(runs), chartLimits(runs)
	for i, run := range runs {
		c.Push()
		c.Translate(float64(i*panelWidth+padding), 0)
		c.SetFontFace(truetype.NewFace(font, &truetype.Options{Size: 20}))
		c.text(run.Title, ink, 0, titleHeight/2+4, 0)
		c.SetFontFace(truetype.NewFace(font, &truetype.Options{Size: 13}))
		c.plan(run, view)
		c.chart(run, limits)
		for n, note := range run.Notes {
			y := float64(notesTop + n*lineHeight + lineHeight/2)
			c.badge(n, 9, y)
			c.text(note.Text, ink, 26, y, 0)
		}
		c.Pop()
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	return c.SavePNG(path)
}

func (r *Run) colour() string {
	if r.Crashed {
		return mapdraw.Red
	}
	return mapdraw.Blue
}

func (r *Run) at(moment time.Duration) *Sample {
	i := 0
	for i < len(r.Samples)-1 && r.Samples[i].Time < moment {
		i++
	}
	return &r.Samples[i]
}

type canvas struct{ *gg.Context }

// text is centred on y; align is 0 for left, 1 for right.
func (c canvas) text(s, colour string, x, y, align float64) {
	c.SetHexColor(colour)
	c.DrawStringAnchored(s, x, y, align, 0.35)
}

func (c canvas) stroke(colour string, width float64) {
	c.SetHexColor(colour)
	c.SetLineWidth(width)
	c.Stroke()
}

func (c canvas) fill(colour string) {
	c.SetHexColor(colour)
	c.Fill()
}

func (c canvas) badge(index int, x, y float64) {
	c.DrawCircle(x, y, 9)
	c.fill(ink)
	c.text(strconv.Itoa(index+1), "#ffffff", x, y, 0.5)
}
