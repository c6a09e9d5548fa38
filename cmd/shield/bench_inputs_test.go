//go:build z3

package main

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"math"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"motionshield/internal/bag/bagtest"
	"motionshield/internal/machine"
	"motionshield/internal/testfile"
	"motionshield/pkg/audit"
	"motionshield/pkg/gate"
	"motionshield/pkg/msgs"
	"motionshield/pkg/policy"
)

func repeated(count int, item func(i int) string) string {
	var text strings.Builder
	for i := range count {
		text.WriteString(item(i))
	}
	return text.String()
}

// officeMap is so many rooms of 5 m to a side, at 5 cm a cell, each with two doors and some furniture.
// A corridor along y = 0.75 is clear.
func officeMap(b *testing.B, rooms int) string {
	random, side := rand.New(rand.NewPCG(2, 2)), 100*rooms
	floor := image.NewGray(image.Rect(0, 0, side, side))
	paint := func(grey uint8, x, y, width, height int) {
		draw.Draw(floor, image.Rect(x, side-y, x+width, side-y-height), image.NewUniform(color.Gray{Y: grey}), image.Point{}, draw.Src)
	}
	paint(254, 2, 2, side-4, side-4)
	for room := range rooms * rooms {
		x, y := room%rooms*100, room/rooms*100
		paint(0, x, y, 100, 2)
		paint(0, x, y, 2, 100)
		paint(254, x+10+random.IntN(60), max(y, 2), 20, 2)
		paint(254, max(x, 2), y+10+random.IntN(60), 2, 20)
		for range 3 {
			paint(0, x+20+random.IntN(45), y+30+random.IntN(35), 2+random.IntN(16), 2+random.IntN(16))
		}
	}
	paint(254, 2, 2, side-4, 26)
	picture := testfile.Write(b, "map.pgm", fmt.Sprintf("P5 %d %d 255\n%s", side, side, floor.Pix))
	return testfile.Write(b, "map.yaml", "{image: "+picture+", resolution: 0.05, origin: [0, 0, 0], negate: 0, occupied_thresh: 0.65, free_thresh: 0.2}")
}

// corridorRoute goes from (1, 0.75) to (length, 0.75).
func corridorRoute(b *testing.B, length float64, waypoints int) string {
	return testfile.Write(b, "route.json", "[[1, 0.75]"+repeated(waypoints-1, func(i int) string {
		return fmt.Sprintf(", [%.6f, 0.75]", 1+(length-1)*float64(i+1)/float64(waypoints-1))
	})+"]")
}

// sitePolicy adds five rules to the stock ones for each area of a site.
func sitePolicy(b *testing.B, rules int, speed float64) string {
	const bound = "topic: t, message: std_msgs/msg/Float64, field: data, max_age: 1"
	return testfile.Write(b, "site.yaml", "include: [drive]\nfacts:\n  area: {type: number, min: 0, "+bound+"}\n  load: {type: number, min: 0, "+bound+"}\n"+
		repeated(rules/5, func(i int) string { return fmt.Sprintf("  door%d: {type: bool, optional: true, %s}\n", i, bound) })+
		"rules:\n"+repeated(rules/5, func(i int) string {
		limit := speed + float64(i%7)/100
		return fmt.Sprintf(`  - {name: door%[1]d, on: drive, when: %[2]s, require: door%[1]d}
  - {name: speed%[1]d, on: drive, when: %[2]s && speed > %[3]v, then: allow_with_constraints, cap: {speed: %[3]v}}
  - {name: person%[1]d, on: drive, when: %[2]s && (missing(human_distance) || human_distance < %[3]v + 1), then: deny}
  - {name: load%[1]d, on: drive, when: %[2]s && load > %[1]d + 5, then: allow_with_constraints, cap: {speed: 0.1, turn_rate: 0.5}}
  - {name: back%[1]d, on: drive, when: %[2]s && reversing && speed > 0.5 * clearance, then: allow_with_constraints, cap: {speed: 0.5 * clearance}}
`, i, fmt.Sprintf("area >= %d && area < %d", i, i+1), limit)
	}))
}

func whatIfs(b *testing.B, lines int) string {
	return testfile.Write(b, "cases.jsonl", repeated(lines, func(i int) string {
		return fmt.Sprintf(`{"action": "drive", "facts": {"speed": 0.%d, "unknown_ahead": %d}}`+"\n", i%30, i%2)
	}))
}

// recording is a drive in which a wall comes too close for one second in five.
func recording(b *testing.B, span time.Duration) string {
	wall := func(t time.Duration) float32 {
		if t%(5*time.Second) > 4*time.Second {
			return 0.16
		}
		return 3
	}
	return bagtest.Write(b, bagtest.Drive{Span: span, Speed: 0.2, Received: time.Hour, Stamped: time.Hour, Wall: wall}.Entries())
}

// record holds decisions that differ from one to the next, so that none are folded.
func record(b *testing.B, decisions int) string {
	dir := b.TempDir()
	rules, err := policy.Load("drive")
	require.NoError(b, err)
	var kinds [2]gate.Decision
	for i := range kinds {
		require.NoError(b, gate.New(rules).Suppose(gate.Case{Action: "drive", Facts: map[string]any{"speed": 0.2, "unknown_ahead": float64(i)}}, &kinds[i]))
	}
	const sitting = 2000 // fewer than the writer's queue holds
	command := &msgs.Twist{Linear: msgs.Vector3{X: 0.2}}
	for left := decisions; left > 0; left -= sitting {
		writer, err := audit.Open(audit.Options{Dir: dir, Node: "/shield"})
		require.NoError(b, err)
		for i := range min(left, sitting) {
			writer.Record(time.Now(), &machine.Record{Action: "drive", Principal: "nav", Fresh: true, Proposal: command, Output: command, Decision: &kinds[i%2]})
		}
		require.NoError(b, writer.Close())
	}
	return dir
}

// meshedRobot is a URDF whose body is a ball of so many triangles.
func meshedRobot(b *testing.B, triangles int) string {
	random := rand.New(rand.NewPCG(3, 3))
	stl := binary.LittleEndian.AppendUint32(bytes.Repeat([]byte{0}, 80), uint32(triangles))
	for range triangles {
		for range 4 {
			x, y, z := random.NormFloat64(), random.NormFloat64(), random.NormFloat64()
			for _, coordinate := range []float64{x, y, z} {
				stl = binary.LittleEndian.AppendUint32(stl, math.Float32bits(float32(0.3*coordinate/math.Sqrt(x*x+y*y+z*z))))
			}
		}
		stl = append(stl, 0, 0)
	}
	return testfile.Write(b, "robot.urdf", `<robot name="r"><link name="base_link"><collision><geometry><mesh filename="`+
		testfile.Write(b, "body.stl", string(stl))+`"/></geometry></collision></link></robot>`)
}

// monitorParameters defines so many zones, and lists one in ten.
func monitorParameters(b *testing.B, zones int) string {
	return testfile.Write(b, "params.yaml", "collision_monitor:\n  ros__parameters:\n    observation_sources: [scan]\n    scan: {type: scan, topic: scan}\n"+
		"    polygons: ["+repeated(zones/10, func(i int) string { return fmt.Sprintf("z%d, ", i) })+"]\n"+repeated(zones, func(i int) string {
		return fmt.Sprintf("    z%d: {type: polygon, action_type: stop, points: [1.0, 1.0, 1.0, -1.0, 0.0, -1.0, 0.0, 1.0], min_points: 4, visualize: true}\n", i)
	}))
}

func zonedProfile(b *testing.B, zones int) string {
	return testfile.Write(b, "robot.yaml", "policy: "+sitePolicy(b, zones, 0.3)+"\nbase: {radius: 0.2}\nzones:\n"+repeated(zones, func(i int) string {
		return fmt.Sprintf("  - {name: z%[1]d, type: keep_out, polygon: [[%[1]d, 0], [%[1]d.5, 0], [%[1]d.5, 2], [%[1]d, 2]]}\n", i)
	}))
}
