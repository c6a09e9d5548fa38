// Package sight keeps track of the space around an arm that a depth camera has shown to be free.
package sight

import (
	"math"

	"motionshield/internal/geom"
	"motionshield/internal/solid"
)

const (
	// binsAcross divides each face of a cube about the camera, so that a bin is 0.9° wide at most.
	binsAcross = 128
	// So many bins may be empty between the rays of a thin cloud, and beside the arm, where a stereo camera sees with one eye.
	thinCloudGap, outlineGap = 1, 3
)

// View is one cloud as its camera saw it: the nearest return in each direction.
type View struct {
	toCamera geom.Pose3
	bins     [solid.CubeFaces][binsAcross * binsAcross]bin
	used     [solid.CubeFaces]bool
}

// bin holds squared ranges, which are infinite where nothing came back.
type bin struct{ arm, other float32 }

var nothing = float32(math.Inf(1))

// sighting is what a view tells of a place.
type sighting int

const (
	seen        sighting = iota // the camera sees past it
	behindArm                   // only the arm is in the way
	behindOther                 // something else is
	blank                       // it is out of view, or nothing came back
)

// Begin empties the view, and places its camera in the arm's root frame.
func (v *View) Begin(camera geom.Pose3) {
	v.toCamera, v.used = camera.Inverse(), [solid.CubeFaces]bool{}
}

// Add takes a return, in the root frame.
func (v *View) Add(point geom.Vec3, onArm bool) {
	face, index, squared := locate(solid.Place(&v.toCamera, point))
	if !v.used[face] {
		v.used[face] = true
		for i := range v.bins[face] {
			v.bins[face][i] = bin{nothing, nothing}
		}
	}
	b := &v.bins[face][index]
	if onArm && squared < b.arm {
		b.arm = squared
	} else if !onArm && squared < b.other {
		b.other = squared
	}
}

func locate(ray geom.Vec3) (face int, index uint, squared float32) {
	face, across, down := solid.OnCube(ray)
	column, row := min(uint(int((across+1)*(binsAcross/2))), binsAcross-1), min(uint(int((down+1)*(binsAcross/2))), binsAcross-1)
	return face, row*binsAcross + column, float32(ray.Dot(ray))
}

// bridge fills short runs of empty bins between two with returns. Where an empty row meets an empty column, that takes
// a second round.
func (v *View) bridge() {
	for i := range 2 * len(v.bins) {
		if face := &v.bins[i/2]; v.used[i/2] {
			for k := range binsAcross {
				bridgeLine(face[k*binsAcross:], 1)
			}
			for k := range binsAcross {
				bridgeLine(face[k:], binsAcross)
			}
		}
	}
}

func bridgeLine(bins []bin, step int) {
	last := -1 // with a return
	for k := range binsAcross {
		here := &bins[k*step]
		if *here == (bin{nothing, nothing}) {
			continue
		}
		if empty := k - last - 1; last >= 0 && empty > 0 {
			between := bin{min(here.arm, bins[last*step].arm), min(here.other, bins[last*step].other)}
			for i := last + 1; i < k && (empty <= thinCloudGap || empty <= outlineGap && between.arm < nothing); i++ {
				bins[i*step] = between
			}
		}
		last = k
	}
}

// along takes a place in the camera's frame.
func (v *View) along(ray geom.Vec3) sighting {
	face, index, squared := locate(ray)
	switch b := &v.bins[face][index]; {
	case !v.used[face] || *b == bin{nothing, nothing}:
		return blank
	case b.other <= squared:
		return behindOther
	case b.arm <= squared:
		return behindArm
	}
	return seen
}
