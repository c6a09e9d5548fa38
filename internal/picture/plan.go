package picture

import (
	"time"

	"motionshield/internal/geom"
	"motionshield/internal/mapdraw"
	"motionshield/internal/sim"
)

const planWidth = panelWidth - 2*padding

// view is the part of the world that every panel shows.
type view struct {
	centre geom.Vec2
	scale  float64 // pixels a metre
}

func frame(runs []*Run) view {
	var visited sim.World
	for _, run := range runs {
		for _, sample := range run.Samples {
			visited.Posts = append(visited.Posts, sim.Post{At: sample.Pose.At, Radius: run.Setup.Reach() + 0.4})
		}
	}
	low, high := visited.Bounds()
	return view{low.Add(high).Scale(0.5), min(planWidth/(high.X-low.X), planHeight/(high.Y-low.Y))}
}

func (v view) pixel(p geom.Vec2) (x, y float64) {
	return planWidth/2 + (p.X-v.centre.X)*v.scale, titleHeight + planHeight/2 - (p.Y-v.centre.Y)*v.scale
}

// plan draws a run from above.
func (c canvas) plan(run *Run, v view) {
	c.DrawRectangle(0, titleHeight, planWidth, planHeight)
	c.ClipPreserve()
	c.fill(pale)
	world := run.Setup.World.Within(v.centre, planWidth/v.scale)
	for _, wall := range world.Walls {
		c.MoveTo(v.pixel(wall.From))
		c.LineTo(v.pixel(wall.To))
	}
	c.stroke(ink, 3)
	c.discs(v, world.Posts, ink)
	const strobe = 500 * time.Millisecond
	last := &run.Samples[len(run.Samples)-1]
	for moment := run.Samples[0].Time; moment < last.Time; moment += strobe {
		c.discs(v, run.at(moment).People, mapdraw.Yellow+"30")
		c.body(v, &run.Setup.Body, run.at(moment).Pose)
		c.stroke(run.colour()+"50", 1)
	}
	for _, sample := range run.Samples {
		c.LineTo(v.pixel(sample.Pose.At))
	}
	c.stroke(run.colour(), 2.5)
	c.discs(v, last.People, mapdraw.Yellow)
	c.body(v, &run.Setup.Body, last.Pose)
	c.fill(run.colour() + "c0")
	c.ResetClip() // text under a clip takes a pass over the whole picture for each letter
	c.badges(run, v)

	const bar = 0.5 // metres
	c.DrawLine(12, titleHeight+planHeight-12, 12+bar*v.scale, titleHeight+planHeight-12)
	c.stroke(grey, 2)
	c.text("0.5 m", grey, 12, titleHeight+planHeight-24, 0)
}

// badges puts each note where the robot then was, moving down those that would hide another.
func (c canvas) badges(run *Run, v view) {
	var previous, place geom.Vec2
	for i, note := range run.Notes {
		var at geom.Vec2
		if at.X, at.Y = v.pixel(run.at(note.Time).Pose.At); i > 0 && at.Sub(previous).Len() < lineHeight {
			place.Y += lineHeight
		} else {
			previous, place = at, at
		}
		c.badge(i, place.X, place.Y)
	}
}

func (c canvas) discs(v view, posts []sim.Post, colour string) {
	for _, post := range posts {
		x, y := v.pixel(post.At)
		c.DrawCircle(x, y, max(post.Radius*v.scale, 1.5))
	}
	c.fill(colour)
}

func (c canvas) body(v view, body *sim.Body, pose geom.Pose2) {
	if len(body.Corners) == 0 {
		x, y := v.pixel(pose.At)
		c.DrawCircle(x, y, body.Radius*v.scale)
		return
	}
	for _, corner := range body.Corners {
		c.LineTo(v.pixel(pose.Apply(corner)))
	}
	c.ClosePath()
}
