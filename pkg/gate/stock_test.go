package gate_test

import (
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"motionshield/pkg/gate"
	"motionshield/pkg/policy"
)

// These hold what a stock policy's invariants cannot state. `make mutate` runs the tests named TestStock.

func stock(t *testing.T, name string) *gate.Gate {
	p, err := policy.Load(name)
	require.NoError(t, err)
	return gate.New(p)
}

func suppose(t *testing.T, g *gate.Gate, action string, facts map[string]any) *gate.Decision {
	var d gate.Decision
	require.NoError(t, g.Suppose(gate.Case{Action: action, Facts: facts}, &d))
	return &d
}

func TestStockToolPathPausesWithinHalfAMetreOfAPerson(t *testing.T) {
	g := stock(t, "tool_path")
	for distance, pauses := range map[float64]bool{0: true, math.Nextafter(0.5, 0): true, 0.5: false} {
		d := suppose(t, g, "tool_path", map[string]any{
			"nearest_person": distance, "speed": 0.01, "in_caution_zone": false, "object_class": "standard", "tool_force": 0.0,
		})
		assert.True(t, d.Verdict.Admits())
		assert.Equal(t, pauses, d.Obliges("pause"), distance)
		assert.LessOrEqual(t, d.Packet().Constraints["speed"], 0.08)
	}
}

func TestStockHorismosDeniesASpeedOutsideItsRange(t *testing.T) {
	g := stock(t, "horismos")
	for speed, admitted := range map[float64]bool{-1e-9: false, 0: true, 2: true, 2 + 1e-9: false} {
		d := suppose(t, g, "drive", map[string]any{"speed": speed, "human_distance": 5.0, "estop": false, "zone": "open_floor"})
		assert.Equal(t, admitted, d.Verdict.Admits(), speed)
	}
}

func TestStockReadingsExpire(t *testing.T) {
	ages := map[string]time.Duration{}
	for _, name := range []string{"horismos", "three_laws"} {
		for _, fact := range stock(t, name).Policy().Bound() {
			ages[fact.Name] = fact.Binding.MaxAge
		}
	}
	const half = time.Second / 2
	assert.Equal(t, map[string]time.Duration{"human_distance": half, "estop": half, "zone": time.Second, "prevents_harm": half}, ages)
}
