package main

import (
	"bytes"
	"encoding/json"
	"path/filepath"
	"strings"
	"testing"

	"motionshield/internal/testfile"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// twoRooms writes a map 6 m by 3 m, with a wall at x = 3 whose doorway is 0.6 m wide and centred on y = 2.4.
func twoRooms(t *testing.T) string {
	pixels := bytes.Repeat([]byte{254}, 60*30)
	for row := range 30 {
		if row < 3 || row >= 9 {
			pixels[row*60+30] = 0
		}
	}
	return filepath.Join(testfile.Folder(t, map[string]string{
		"rooms.pgm":  "P5 60 30 255\n" + string(pixels),
		"rooms.yaml": "{image: rooms.pgm, resolution: 0.1, origin: [0, 0, 0], negate: 0, occupied_thresh: 0.65, free_thresh: 0.2}",
	}), "rooms.yaml")
}

func TestPlanForwardsRecoversOrHalts(t *testing.T) {
	for _, c := range []struct {
		radius, path, outcome string
		status                int
	}{
		{"0.2", "\ufeff[[1, 1], [2, 2.4],\r\n [4, 2.4], [5, 1e0]]\r\n", "forwarded", exitSuccess},
		{"0.2", "[[1, 1], [1e300, 1], [5, 1]]", "recovered", exitSuccess},
		{"0.2", "[]", "recovered", exitSuccess},
		{"0.35", "[[1, 1], [5, 1]]", "halted", exitFinding},
	} {
		picture := filepath.Join(t.TempDir(), "plan.png")
		status, output, _ := shieldAnswers(c.path, "plan", "--json", "--map", twoRooms(t), "--radius", c.radius,
			"--start", "1,1", "--goal", "5, 1", "--picture", picture, "-")
		require.Equal(t, c.status, status, output)
		var report struct {
			Outcome string
			Path    [][2]float64
		}
		require.NoError(t, json.Unmarshal([]byte(output), &report))
		assert.Equal(t, c.outcome, report.Outcome)
		if c.outcome == "halted" {
			assert.Contains(t, output, `"path":[]`)
		} else {
			assert.Equal(t, [2][2]float64{{1, 1}, {5, 1}}, [2][2]float64{report.Path[0], report.Path[len(report.Path)-1]})
		}
		requirePicture(t, picture)
	}
}

func TestPlanNamesBadInput(t *testing.T) {
	for want, c := range map[string][]string{
		"line 2: waypoint 1": {"[[1, 1],\n[5, null]]"},
		"waypoint 2":         {"[[1, 1], [2, 2], [5, 1, 0]]"},
		"waypoint 0":         {"[null]"},
		"expected a number":  {"[[1, NaN]]"},
		"is empty":           {""},
		"--start takes":      {"[]", "--start", "1,nan"},
		"--radius takes":     {"[]", "--radius", "-1"},
	} {
		status, _, output := shieldAnswers(c[0], append([]string{"plan", "-", "--map", twoRooms(t), "--radius", "0.2", "--start", "1,1", "--goal", "5,1"}, c[1:]...)...)
		assert.Equal(t, exitBadInput, status, want)
		assert.Contains(t, output, want)
	}
}

func TestScanMapReportsTheDoorway(t *testing.T) {
	picture := filepath.Join(t.TempDir(), "survey.png")
	status, output, _ := shieldSays("scan-map", twoRooms(t), "--json", "--picture", picture)
	assert.Equal(t, exitFinding, status)
	assert.Contains(t, output, `{"kind":"pinch_point","position":[3.05,2.4],`)
	requirePicture(t, picture)

	status, output, _ = shieldSays("scan-map", twoRooms(t), "--json", "--narrow", "0.5", "--sight", "0.5")
	assert.Equal(t, exitSuccess, status)
	assert.JSONEq(t, `{"findings": []}`, output)
}

func TestARouteOnStandardInputIsNeverCutShort(t *testing.T) {
	route := "- [1, 1]\n- [1, 2]\n" + strings.Repeat("#\n", 3<<20) + "- [99, 99]\n"
	status, _, output := shieldAnswers(route, "plan", "--map", twoRooms(t), "--radius", "0.1", "--start", "1,1", "--goal", "1,2", "-")
	assert.Equal(t, exitBadInput, status)
	assert.Contains(t, output, "standard input is larger than 4 MiB")
}
