package perception

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"strings"
	"sync"
	"time"

	"motionshield/internal/geom"
	"motionshield/pkg/msgs"
)

const (
	mostFrames = 10000
	mostDepth  = 256 // also ends a loop in the tree
	// furthest bounds every position, in metres. It is beyond UTM coordinates, and keeps arithmetic exact enough.
	furthest = 1e8
)

// Frames is the TF tree, holding the latest transform of each frame. It never waits for one.
// It may be read from any thread.
type Frames struct {
	lock  sync.RWMutex
	links map[string]link // by child
}

type link struct {
	parent string
	pose   geom.Pose3
	stamp  time.Duration
	static bool
}

// Transform takes points from a source frame to a target frame.
type Transform struct {
	Pose           geom.Pose3
	oldest, newest time.Duration // stamps of the links that move
	moves          bool
	below          bool // the source hangs from the target
}

// PoseOf converts a ROS pose. It reports false for one that is not finite or has no valid rotation.
func PoseOf(p msgs.Pose) (geom.Pose3, bool) {
	q := p.Orientation
	axes, ok := geom.FromQuaternion(q.X, q.Y, q.Z, q.W)
	at := geom.Vec3(p.Position)
	return geom.Pose3{At: at, Axes: axes}, ok && at.Len() < furthest
}

// frameName drops the leading slash that ROS 1 drivers still write.
func frameName(written string) string { return strings.TrimPrefix(written, "/") }

// Update stores a message's transforms. A malformed one removes its link, so that what needs it is denied.
func (f *Frames) Update(message *msgs.TFMessage, static bool) {
	f.lock.Lock()
	defer f.lock.Unlock()
	if f.links == nil {
		f.links = map[string]link{}
	}
	if len(f.links) == mostFrames { // short-lived frames must not lock out new ones; live ones come again
		f.dropMoving()
	}
	for i := range message.Transforms {
		t := &message.Transforms[i]
		child := frameName(t.ChildFrameID)
		pose, ok := PoseOf(msgs.Pose{Position: msgs.Point(t.Transform.Translation), Orientation: t.Transform.Rotation})
		if _, known := f.links[child]; ok && (known || len(f.links) < mostFrames) {
			f.links[child] = link{frameName(t.Header.FrameID), pose, t.Header.Stamp.Duration(), static}
		} else {
			delete(f.links, child)
		}
	}
}

func (f *Frames) forgetMoving() {
	f.lock.Lock()
	defer f.lock.Unlock()
	f.dropMoving()
}

func (f *Frames) dropMoving() {
	maps.DeleteFunc(f.links, func(_ string, l link) bool { return !l.static })
}

// Lookup joins two frames by their latest transforms, however old.
func (f *Frames) Lookup(target, source string) (Transform, error) {
	f.lock.RLock()
	defer f.lock.RUnlock()
	t := Transform{oldest: math.MaxInt64, newest: math.MinInt64, below: true}
	up, down := frameName(source), frameName(target)
	upDepth, downDepth := f.depth(up), f.depth(down)
	upPose, downPose := geom.Origin3(), geom.Origin3()
	for up != down {
		if deepest := max(upDepth, downDepth); deepest == 0 || deepest == mostDepth {
			return t, fmt.Errorf("no transform joins frame %q to %q", source, target)
		}
		frame, depth, pose := &up, &upDepth, &upPose
		if downDepth > upDepth {
			frame, depth, pose, t.below = &down, &downDepth, &downPose, false
		}
		l := f.links[*frame]
		*frame, *depth, *pose = l.parent, *depth-1, l.pose.Then(*pose)
		if !l.static {
			t.moves, t.oldest, t.newest = true, min(t.oldest, l.stamp), max(t.newest, l.stamp)
		}
	}
	t.Pose = downPose.Inverse().Then(upPose)
	return t, nil
}

func (f *Frames) depth(frame string) int {
	for depth := range mostDepth {
		l, found := f.links[frame]
		if !found {
			return depth
		}
		frame = l.parent
	}
	return mostDepth
}

// Locate joins two frames by transforms that are fresh. Localisers date theirs ahead, so the limit holds both ways.
func (w *WorldState) Locate(target, source string) (Transform, error) {
	t, err := w.Frames.Lookup(target, source)
	if err != nil || !t.moves {
		return t, err
	}
	limit := w.profile.Frames.MaxAge.Duration()
	if off := max(w.Now.ROS-t.oldest, t.newest-w.Now.ROS); off > limit {
		return t, fmt.Errorf("the transform from %q to %q is %s s out of date, limit %s s", source, target, seconds(off), seconds(limit))
	}
	return t, nil
}

// Place is where a frame stood in the world frame at a time. Frames on a driving robot are placed by odometry.
func (w *WorldState) Place(frame string, stamp time.Duration) (geom.Pose3, error) {
	if frame == "" {
		return geom.Pose3{}, errors.New("its frame_id is empty")
	}
	t, err := w.Locate(w.profile.Frames.Base, frame)
	if w.profile.Base == nil {
		return t.Pose, err
	}
	if err == nil && (t.below || !t.moves) && frameName(frame) != w.Odometry.Frame {
		return w.Odometry.at(stamp).Lift().Then(t.Pose), nil
	}
	fixed, fixedErr := w.Locate(w.Odometry.Frame, frame)
	if err == nil || fixedErr == nil {
		return fixed.Pose, fixedErr
	}
	return t.Pose, err
}
