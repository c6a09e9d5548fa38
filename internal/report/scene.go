package report

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"motionshield/internal/drive"
	"motionshield/internal/geom"
)

// The picture's size in the page's SVG units.
const (
	sceneWidth  = 300
	sceneHeight = 240
)

// Shapes around points, in SVG's relative commands. A stroke's round cap turns the first into a dot.
const (
	dot  = "h0"
	ring = "m-7 0a7 7 0 0 0 14 0a7 7 0 0 0-14 0"
)

type drawing struct {
	Title     string
	Layers    []layer
	Bodies    []body  // over the layers
	Marks     []layer // over the bodies
	BarLength float64
	BarLabel  string
}

type layer struct{ Class, Path string }

// view is the scale in units a metre. The base is in the middle and faces up.
type view float64

// draw returns nil for a scene without a base.
func draw(s *drive.Scene) *drawing {
	if len(s.Footprint) == 0 {
		return nil
	}
	reach := 0.3 // m
	var envelope, limit []geom.Vec2
	for _, pose := range append([]geom.Pose2{geom.Origin2()}, s.Envelope...) {
		for _, corner := range s.Footprint {
			envelope = append(envelope, pose.Apply(corner))
			reach = max(reach, pose.Apply(corner).Len())
		}
	}
	if s.Limit != nil {
		limit, reach = append(limit, *s.Limit), max(reach, s.Limit.Len())
	}
	v := view(sceneHeight / 2 / (1.8 * reach))
	d := v.drawing("")
	d.Layers = []layer{
		{"unseen", v.marks(s.Unseen, dot)},
		{"zone", v.marks(slices.Concat(s.Zones...), dot)},
		{"envelope", v.outlines(envelope[len(s.Footprint):], len(s.Footprint))},
		{"body", v.outlines(s.Footprint, len(s.Footprint))},
		{"obstacle", v.marks(s.Obstacles, dot)},
		{"person", v.marks(s.People, ring)},
		{"limit", v.marks(limit, ring)},
	}
	return d
}

func (v view) drawing(title string) *drawing {
	metres := roundValues(0, sceneWidth/float64(v), 5)[1]
	return &drawing{Title: title, BarLength: math.Round(metres * float64(v)), BarLabel: fmt.Sprintf("%.3g m", metres)}
}

func (v view) place(p geom.Vec2) (x, y float64) {
	return sceneWidth/2 - p.Y*float64(v), sceneHeight/2 - p.X*float64(v)
}

// marks draws a shape at each point in view, once for points too close to tell apart.
func (v view) marks(points []geom.Vec2, shape string) string {
	var path strings.Builder
	drawn := map[[2]int]bool{}
	for _, p := range points {
		x, y := v.place(p)
		if cell := [2]int{int(x / 2), int(y / 2)}; x >= 0 && x <= sceneWidth && y >= 0 && y <= sceneHeight && !drawn[cell] {
			drawn[cell] = true
			fmt.Fprintf(&path, "M%.0f %.0f%s", x, y, shape)
		}
	}
	return path.String()
}

// outlines draws polygons of so many corners each.
func (v view) outlines(corners []geom.Vec2, each int) string {
	var path strings.Builder
	for polygon := range slices.Chunk(corners, each) {
		path.WriteString("M")
		for _, corner := range polygon {
			x, y := v.place(corner)
			fmt.Fprintf(&path, " %.1f %.1f", x, y)
		}
		path.WriteString("Z")
	}
	return path.String()
}
