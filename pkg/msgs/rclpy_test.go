//go:build ros

package msgs

import (
	"bytes"
	"encoding/json"
	"math/rand/v2"
	"os"
	"os/exec"
	"reflect"
	"testing"

	"github.com/stretchr/testify/require"
)

// plain gives the fields by their ROS names, as they come out of JSON.
func plain(v reflect.Value) any {
	switch v.Kind() {
	case reflect.Pointer, reflect.Interface:
		return plain(v.Elem())
	case reflect.Struct:
		fields := map[string]any{}
		for field, value := range v.Fields() {
			if isOnWire(field) && field.Name != "HasVariance" {
				fields[rosName(field.Name)] = plain(value)
			}
		}
		if r, ok := reflect.TypeAssert[Range](v); ok && !r.HasVariance {
			delete(fields, "variance")
		}
		return fields
	case reflect.Slice, reflect.Array:
		items := []any{}
		for _, item := range v.Seq2() {
			items = append(items, plain(item))
		}
		return items
	case reflect.String, reflect.Bool:
		return v.Interface()
	}
	return v.Convert(reflect.TypeFor[float64]()).Float()
}

func TestEveryTypeAgreesWithRclpyInBothDirections(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 8))
	var requests bytes.Buffer
	var sent []Message
	for round := range 16 {
		for _, m := range All() {
			fill(reflect.ValueOf(m), random, round%4)
			switch m := m.(type) {
			case *Range:
				m.HasVariance = os.Getenv("ROS_DISTRO") != "humble"
			case *DescribeParametersResponse: // its ranges are lists of at most one
				fill(reflect.ValueOf(m), random, 1)
			}
			sent = append(sent, m)
			request := map[string]any{"type": m.TypeName(), "cdr": appendOrdered(nil, m, byte(round/4%2))}
			require.NoError(t, json.NewEncoder(&requests).Encode(request))
		}
	}
	peer := exec.CommandContext(t.Context(), "python3", "../../test/msgs/rclpy_peer.py")
	peer.Stdin, peer.Stderr = &requests, os.Stderr
	output, err := peer.Output()
	require.NoError(t, err)
	answers := json.NewDecoder(bytes.NewReader(output))
	for _, m := range sent {
		var answer struct {
			Fields any
			CDR    []byte
		}
		require.NoError(t, answers.Decode(&answer))
		require.Equal(t, plain(reflect.ValueOf(m)), answer.Fields, "rclpy reading %s", m.TypeName())
		back, err := New(m.TypeName())
		require.NoError(t, err)
		require.NoError(t, Unmarshal(answer.CDR, back))
		require.Equal(t, answer.Fields, plain(reflect.ValueOf(back)), "rclpy writing %s", m.TypeName())
	}
}
