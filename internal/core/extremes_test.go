package core_test

import (
	"fmt"
	"math"
	"reflect"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"motionshield/pkg/msgs"
)

// eachNumber visits every numeric field of a message, and the first item of each list.
func eachNumber(v reflect.Value, path string, visit func(path string, field reflect.Value)) {
	switch {
	case v.Kind() == reflect.Pointer:
		eachNumber(v.Elem(), path, visit)
	case v.Kind() == reflect.Struct:
		for i := range v.NumField() {
			eachNumber(v.Field(i), path+"."+v.Type().Field(i).Name, visit)
		}
	case (v.Kind() == reflect.Slice || v.Kind() == reflect.Array) && v.Len() > 0:
		eachNumber(v.Index(0), path+"[0]", visit)
	case v.CanFloat() || v.CanInt() || v.CanUint():
		visit(path, v)
	}
}

// spoil sets a field to the nth extreme value of its type, and reports false when there are no more.
func spoil(field reflect.Value, n int) bool {
	bits := field.Type().Bits()
	floats := []float64{math.NaN(), inf, -inf, math.MaxFloat32, -math.MaxFloat32, 1e-40, math.MaxFloat64}
	switch {
	case field.CanFloat() && n < len(floats):
		field.SetFloat(floats[n])
	case field.CanInt() && n < 2:
		field.SetInt([]int64{1<<(bits-1) - 1, -1 << (bits - 1)}[n])
	case field.CanUint() && n < 2:
		field.SetUint([]uint64{math.MaxUint64 >> (64 - bits), 0}[n])
	default:
		return false
	}
	return true
}

type hazard struct {
	topic   string
	edits   []string
	message func(r *rig) msgs.Message
	// moved names the field in which zero, or a range beyond the maximum, truly says that the hazard is elsewhere.
	moved string
}

func hazards() map[string]hazard {
	front := msgs.Pose{Position: msgs.Point{X: 0.3}, Orientation: msgs.Yaw(0)}
	blocked := func(r *rig) { r.ranges = ahead(0.3, -inf); r.sense() }
	return map[string]hazard{
		"scan":     {topic: "scan", message: func(r *rig) msgs.Message { r.ranges = ahead(0.3, 0.08); return r.scan() }},
		"odometry": {topic: "odom", message: func(r *rig) msgs.Message { blocked(r); return r.odometry() }},
		"transform": {topic: "/tf_static", message: func(r *rig) msgs.Message {
			r.ranges = ahead(0.3, 0.08)
			r.each = func() { r.send("scan", r.scan()) }
			return &msgs.TFMessage{Transforms: []msgs.TransformStamped{{
				Header: r.header("base_footprint"), ChildFrameID: "base_scan", Transform: msgs.Transform{Translation: msgs.Vector3{X: lidarX}, Rotation: msgs.Yaw(0)},
			}}}
		}, moved: "Translation.X"},
		"command": {topic: "cmd_vel_in", message: func(r *rig) msgs.Message { blocked(r); return twist(0.2, 0) }},
		"range": {topic: "sonar", edits: []string{"", "  - {name: sonar, type: range, topic: sonar}"}, message: func(r *rig) msgs.Message {
			return &msgs.Range{Header: r.header("base_footprint"), FieldOfView: 0.5, MinRange: 0.02, MaxRange: 2, Range: 0.05}
		}, moved: ".Range"},
		"cloud": {topic: "points", edits: []string{"", camera}, message: func(r *rig) msgs.Message {
			r.mount("base_footprint", "camera_optical_frame", msgs.Vector3{X: 0.03, Z: 0.3}, msgs.Quaternion{X: -0.5, Y: 0.5, Z: -0.5, W: 0.5})
			return r.cloud(usual(), floor(0.05, 0.1, 0.4))
		}, moved: "Offset"},
		"grid": {topic: "grid", edits: []string{"", "  - {name: grid, type: grid, topic: grid}"}, message: func(r *rig) msgs.Message {
			origin := msgs.Pose{Position: msgs.Point{X: -0.05, Y: -0.025}, Orientation: msgs.Yaw(0)}
			return &msgs.OccupancyGrid{Header: r.header("odom"), Info: msgs.MapMetaData{Resolution: 0.05, Width: 3, Height: 1, Origin: origin}, Data: []int8{0, 0, 100}}
		}, moved: "Position.X"},
		"poses": {topic: "people", edits: []string{"", "people: {type: poses, topic: people}"}, message: func(r *rig) msgs.Message {
			return &msgs.PoseArray{Header: r.header("odom"), Poses: []msgs.Pose{front}}
		}},
		"detections": {topic: "people", edits: []string{"", "people: {topic: people}"}, message: func(r *rig) msgs.Message {
			return &msgs.Detection3DArray{Header: r.header("odom"), Detections: []msgs.Detection3D{{
				Bbox: msgs.BoundingBox3D{Center: front}, Results: []msgs.ObjectHypothesisWithPose{{Hypothesis: msgs.ObjectHypothesis{ClassID: "person", Score: 1}}},
			}}}
		}},
		"dock": {topic: "~/dock", edits: []string{"", "docking: {}"}, message: func(r *rig) msgs.Message {
			blocked(r)
			return &msgs.PoseStamped{Header: r.header("odom"), Pose: msgs.Pose{Position: msgs.Point{X: -1}}}
		}, moved: "Position.X"},
	}
}

// Each message shows a hazard that stops forward motion. No extreme value in any one field may lift that stop.
func TestNoExtremeValueLetsMotionThrough(t *testing.T) {
	for name, h := range hazards() {
		t.Run(name, func(t *testing.T) {
			var why []string
			forward := func(change func(msgs.Message)) float64 {
				r := newRig(t, h.edits...)
				r.ranges = nil // from here on, only the hazard's own scans count
				r.run(400 * ms)
				r.ranges = all(3)
				m := h.message(r)
				if h.topic != "scan" && h.topic != "/tf_static" {
					r.send("scan", r.scan())
				}
				change(m)
				if r.send(h.topic, m); r.each != nil {
					r.each()
				}
				r.now.ROS += 60 * ms // the first scan has gone stale
				r.core.Tick(r.now)
				if h.topic != "cmd_vel_in" {
					r.ask(0.2, 0)
				}
				r.core.Markers(r.now)
				require.False(t, math.IsNaN(r.out.Linear.X+r.out.Angular.Z))
				why = r.decision.Packet().Violations
				return r.out.Linear.X
			}
			require.Zero(t, forward(func(msgs.Message) {}))
			require.Regexp(t, `^(stopping|separation)_distance$`, strings.Join(why, " "), "nothing but the hazard stops it")
			eachNumber(reflect.ValueOf(h.message(newRig(t, h.edits...))), "", func(path string, _ reflect.Value) {
				for n, more := 0, true; more; n++ {
					var value string
					speed := forward(func(m msgs.Message) {
						eachNumber(reflect.ValueOf(m), "", func(at string, field reflect.Value) {
							if at == path {
								more = spoil(field, n)
								value = fmt.Sprint(field)
							}
						})
					})
					excused := h.moved != "" && strings.HasSuffix(path, h.moved) && (value == "0" || value == "1e-40" || path == ".Range" && value[0] != 'N' && value[0] != '-')
					assert.True(t, speed < 1e-30 || excused, "%s = %s gives %v m/s", path, value, speed)
				}
			})
		})
	}
}

// FuzzEvidence feeds any bytes to any input of a core that has every kind.
func FuzzEvidence(f *testing.F) {
	edits := []string{"", camera + "\n  - {name: sonar, type: range, topic: sonar}\n  - {name: grid, type: grid, topic: grid}\npeople: {topic: people}\ndocking: {}"}
	for _, h := range hazards() {
		f.Add(h.topic, msgs.Append(nil, h.message(newRig(f, h.edits...))))
	}
	f.Fuzz(func(t *testing.T, topic string, cdr []byte) {
		r := newRig(t, edits...)
		if r.inputs[topic].Topic == "" {
			return
		}
		r.mount("base_footprint", "camera_optical_frame", msgs.Vector3{}, msgs.Yaw(0))
		r.deliver(topic, cdr)
		r.run(100*ms, 0.2, 0)
		r.core.Markers(r.now)
		assert.Zero(t, r.out, "one message cannot stand in for four silent sources")
	})
}
