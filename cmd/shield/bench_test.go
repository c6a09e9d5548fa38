//go:build z3

package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/require"
)

func processorTime(b *testing.B) time.Duration {
	var usage syscall.Rusage
	require.NoError(b, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// BenchmarkCommands runs each command in process, on inputs of a small size, a large one and about ten times that.
func BenchmarkCommands(b *testing.B) {
	picture := filepath.Join(b.TempDir(), "picture")
	plan := func(b *testing.B, rooms, waypoints int, y float64) string {
		length := float64(5*rooms - 1)
		return fmt.Sprintf("plan --map %s --radius 0.22 --start 1,0.75 --goal %v,%v %s", officeMap(b, rooms), length, y, corridorRoute(b, length, waypoints))
	}
	fixed := func(line string) func(*testing.B, int) string { return func(*testing.B, int) string { return line } }
	maps, minutes, decisions := []int{4, 20, 63}, []int{1, 6, 60}, []int{100, 20_000, 200_000}
	for _, c := range []struct {
		name  string
		sizes []int
		line  func(b *testing.B, size int) string
	}{
		{"token", []int{1}, fixed("token")},
		{"facts", []int{1}, fixed("facts")},
		{"demo", []int{1}, fixed("demo")},
		{"demo_picture", []int{1}, fixed("demo --picture " + picture)},
		{"demo_arm", []int{1}, fixed("demo arm")},
		{"verify_agents", []int{1}, fixed("verify agents")},
		{"verify/rules", []int{20, 200, 1990}, func(b *testing.B, n int) string { return "verify --timeout 10m " + sitePolicy(b, n, 0.3) }},
		{"verify_against/rules", []int{20, 200, 1990}, func(b *testing.B, n int) string {
			return "verify --timeout 10m " + sitePolicy(b, n, 0.3) + " --against " + sitePolicy(b, n, 0.4)
		}},
		{"check/lines", []int{1, 10_000, 100_000}, func(b *testing.B, n int) string { return "check --policy drive " + whatIfs(b, n) }},
		{"plan_recovered/rooms", maps, func(b *testing.B, n int) string { return plan(b, n, 2, float64(5*n)-0.6) }},
		{"plan_picture/rooms", maps, func(b *testing.B, n int) string { return plan(b, n, 2, 0.75) + " --picture " + picture }},
		{"plan_forwarded/waypoints", []int{100, 10_000, 100_000}, func(b *testing.B, n int) string { return plan(b, 4, n, 0.75) }},
		{"scan-map/rooms", maps, func(b *testing.B, n int) string { return "scan-map " + officeMap(b, n) }},
		{"scan-map_route/rooms", maps, func(b *testing.B, n int) string {
			return "scan-map " + officeMap(b, n) + " --route " + corridorRoute(b, float64(5*n-1), 2)
		}},
		{"replay/minutes", minutes, func(b *testing.B, n int) string {
			return "replay --config turtlebot3_burger --report " + picture + " " + recording(b, time.Duration(n)*time.Minute)
		}},
		{"audit_verify/decisions", decisions, func(b *testing.B, n int) string { return "audit verify " + record(b, n) }},
		{"audit_show/decisions", decisions, func(b *testing.B, n int) string { return "audit show --proof " + record(b, n) }},
		{"init/triangles", []int{1000, 100_000, 1_000_000}, func(b *testing.B, n int) string { return "init " + meshedRobot(b, n) }},
		{"import/zones", []int{10, 250, 2500}, func(b *testing.B, n int) string { return "import " + monitorParameters(b, n) }},
		{"pin/zones_and_rules", []int{10, 100, 1000}, func(b *testing.B, n int) string { return "pin " + zonedProfile(b, n) }},
	} {
		for _, size := range c.sizes {
			b.Run(fmt.Sprint(c.name, "=", size), func(b *testing.B) {
				args := strings.Fields(c.line(b, size))
				out, err := os.Create(filepath.Join(b.TempDir(), "output"))
				require.NoError(b, err)
				defer out.Close()
				before := processorTime(b)
				for b.Loop() {
					var complaint strings.Builder
					require.NotEqual(b, exitBadInput, run(args, nil, out, &complaint), &complaint)
				}
				b.ReportMetric((processorTime(b)-before).Seconds()*1000/float64(b.N), "cpu-ms/op")
			})
		}
	}
}

// BenchmarkTools times a call from an MCP client to its reply. A motion is a dry run, since its own reply waits for the robot.
func BenchmarkTools(b *testing.B) {
	dryRun := func(tool, arguments string) [2]string {
		return [2]string{"dry_run", fmt.Sprintf(`{"tool": %q, "arguments": %s}`, tool, arguments)}
	}
	goTo := func(waypoints int) [2]string {
		return dryRun("go_to", `{"goal": [1, 0], "waypoints": [[0, 0]`+
			repeated(waypoints-1, func(i int) string { return fmt.Sprintf(",[%.4f,0]", float64(i+1)/float64(waypoints-1)) })+"]}")
	}
	moveTool := func(waypoints int) [2]string {
		return dryRun("move_tool", `{"speed": 0.2, "force": 1, "waypoints": [[0.5, 0, 0.3]`+
			repeated(waypoints-1, func(i int) string { return fmt.Sprintf(",[0.5,%.3f,0.3%d]", float64(i)/1000, i%2) })+"]}")
	}
	across := func(rooms int) [2]string { // as far as the stock budget reaches
		far := float64(5*min(rooms, 16)) - 0.6
		return dryRun("go_to", fmt.Sprintf(`{"goal": [%v, %v]}`, far, far))
	}
	for _, c := range []struct {
		name        string
		rooms       int
		arm, denied bool
		call        [2]string
	}{
		{name: "whoami", call: [2]string{"whoami", "{}"}},
		{name: "state", call: [2]string{"state", "{}"}},
		{name: "audit", call: [2]string{"audit", `{"count": 100}`}},
		{name: "stop", call: [2]string{"stop", "{}"}},
		{name: "approve", denied: true, call: [2]string{"approve", `{"id": "0"}`}},
		{name: "delegate", call: [2]string{"delegate", `{"name": "d", "scopes": ["state"], "budget": 1, "lifetime": 0.01}`}},
		{name: "drive", call: dryRun("drive", `{"forward": 0.2, "duration": 1}`)},
		{name: "go_to/waypoints=2", call: goTo(2)},
		{name: "go_to/waypoints=500", call: goTo(500)},
		{name: "go_to/waypoints=5000", call: goTo(5000)},
		{name: "go_to/rooms=4", rooms: 4, call: across(4)},
		{name: "go_to/rooms=20", rooms: 20, call: across(20)},
		{name: "go_to/rooms=63", rooms: 63, call: across(63)},
		{name: "move_joint", arm: true, call: dryRun("move_joint", `{"joints": {"pan": 1}}`)},
		{name: "move_tool/waypoints=2", arm: true, call: moveTool(2)},
		{name: "move_tool/waypoints=25", arm: true, call: moveTool(25)},
		{name: "move_tool/waypoints=250", arm: true, call: moveTool(250)},
		{name: "grasp", denied: true, arm: true, call: dryRun("grasp", `{"force": 5}`)},
		{name: "release", arm: true, call: dryRun("release", "{}")},
	} {
		b.Run(c.name, func(b *testing.B) {
			var flags []string
			if c.arm {
				flags = []string{"--arm"}
			} else if c.rooms > 0 {
				flags = []string{"--map", officeMap(b, c.rooms), "--start", "1,0.75"}
			}
			session := connected(b, flags...)
			var reply *mcp.CallToolResult
			for b.Loop() {
				b.StopTimer()
				time.Sleep(60 * time.Millisecond) // stays under the limit on calls
				b.StartTimer()
				var err error
				reply, err = session.CallTool(b.Context(), &mcp.CallToolParams{Name: c.call[0], Arguments: json.RawMessage(c.call[1])})
				require.NoError(b, err)
			}
			require.Equal(b, c.denied, reply.IsError, reply.StructuredContent)
		})
	}
}
