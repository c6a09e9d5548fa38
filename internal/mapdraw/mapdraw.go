// Package mapdraw draws paths and marks on a map, with a legend.
package mapdraw

import (
	"image"
	"math"

	"github.com/fogleman/gg"

	"motionshield/internal/geom"
	"motionshield/internal/gridmap"
)

// Colours that stay apart for colour-blind readers.
const (
	Red    = "#d55e00"
	Green  = "#009e73"
	Blue   = "#0072b2"
	Yellow = "#e69f00"
)

// Sizes in pixels.
const (
	wantedWidth  = 800
	legendHeight = 28
	markRadius   = 6
)

// Picture is a map with its origin at the lower left.
type Picture struct {
	canvas  *gg.Context
	grid    *gridmap.Grid
	zoom    int
	legendX float64
}

// New draws the map: free cells white, unknown ones grey and obstacles dark.
func New(grid *gridmap.Grid) *Picture {
	zoom := wantedWidth/max(grid.Width, grid.Height) + 1
	pixels := image.NewRGBA(image.Rect(0, 0, max(grid.Width*zoom, wantedWidth), grid.Height*zoom+legendHeight))
	p := &Picture{gg.NewContextForRGBA(pixels), grid, zoom, 2 * markRadius}
	p.canvas.SetHexColor("#fff")
	p.canvas.Clear()
	for y := range grid.Height * zoom {
		for x := range grid.Width * zoom {
			grey := uint8(205)
			if value := grid.At(x/zoom, grid.Height-1-y/zoom); value != gridmap.Unknown {
				grey = math.MaxUint8 - 2*uint8(value)
			}
			pixel := pixels.Pix[pixels.PixOffset(x, y):]
			pixel[0], pixel[1], pixel[2] = grey, grey, grey
		}
	}
	return p
}

// pixel pulls far points in along their bearing, because the rasteriser's time grows with a line's length.
func (p *Picture) pixel(point geom.Vec2) (x, y float64) {
	c, limit := p.grid.ToCells(point), float64(4*(p.grid.Width+p.grid.Height))
	if !(c.Len() <= limit) {
		c = geom.Unit(point.Unrotate(p.grid.Origin.Heading).Angle()).Scale(limit)
	}
	return c.X * float64(p.zoom), (float64(p.grid.Height) - c.Y) * float64(p.zoom)
}

// Path draws a line through the points.
func (p *Picture) Path(label, colour string, points []geom.Vec2) {
	if len(points) == 0 {
		return
	}
	for _, point := range points {
		p.canvas.LineTo(p.pixel(point))
	}
	p.canvas.SetHexColor(colour)
	p.canvas.SetLineWidth(3)
	p.canvas.Stroke()
	p.legend(label, colour)
}

// Marks draws a dot at each point.
func (p *Picture) Marks(label, colour string, points ...geom.Vec2) {
	if len(points) == 0 {
		return
	}
	for _, point := range points {
		x, y := p.pixel(point)
		p.canvas.DrawCircle(x, y, markRadius)
	}
	p.canvas.SetHexColor(colour)
	p.canvas.Fill()
	p.legend(label, colour)
}

func (p *Picture) legend(label, colour string) {
	y := float64(p.canvas.Height() - legendHeight/2)
	p.canvas.SetHexColor(colour)
	p.canvas.DrawCircle(p.legendX, y, markRadius)
	p.canvas.Fill()
	p.canvas.SetHexColor("#000")
	p.canvas.DrawStringAnchored(label, p.legendX+2*markRadius, y, 0, 0.35)
	width, _ := p.canvas.MeasureString(label)
	p.legendX += width + 6*markRadius
}

// Save writes a PNG file.
func (p *Picture) Save(path string) error { return p.canvas.SavePNG(path) }
