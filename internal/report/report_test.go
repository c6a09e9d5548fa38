package report

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"motionshield/internal/drive"
	"motionshield/internal/geom"
	"motionshield/internal/replay"
	"motionshield/pkg/gate"
)

func TestTextFromARecordingStaysText(t *testing.T) {
	const odd = "<script>\x1b[2J\nforged"
	packet := gate.Packet{Violations: []string{odd}, Proof: []gate.Step{{Rule: odd, Because: odd, Facts: []gate.FactValue{{Name: odd}}}}}
	result := &replay.Result{
		Profile: odd, Seconds: 1, Notes: []string{odd}, Proposed: replay.Motion{Speed: 1},
		Samples:       []replay.Sample{{Proposed: replay.Motion{Speed: 1}}},
		Topics:        []replay.Topic{{Name: odd, As: odd, Proposals: true}},
		Rules:         []*replay.Rule{{Name: odd, Because: odd}},
		Interventions: []*replay.Intervention{{Packet: packet, Scene: &drive.Scene{}}},
		Against:       &replay.Comparison{Profile: odd, Changes: []*replay.Change{{To: replay.Outcome{Violations: []string{odd}}}}},
	}
	var page, text strings.Builder
	require.NoError(t, HTML(&page, odd, result))
	require.Contains(t, page.String(), "&lt;script&gt;")
	require.NotRegexp(t, `<script|src=|https?:|NaN|ZgotmplZ`, page.String())
	require.NoError(t, Text(&text, result))
	require.Contains(t, text.String(), "<script>?[2J?forged")
	require.NotRegexp(t, "\x1b|\nforged", text.String())
}

func TestALongRecordingMakesASmallPageThatKeepsABriefStop(t *testing.T) {
	cruise := replay.Motion{Speed: 1}
	result := &replay.Result{Seconds: 3600, Proposed: cruise, Admitted: cruise}
	for i := range 360_000 {
		at := float64(i) / 100
		result.Samples = append(result.Samples, replay.Sample{Time: at, Proposed: cruise, Admitted: cruise})
		if i%10 == 0 {
			result.Interventions = append(result.Interventions, &replay.Intervention{Start: at, End: at})
		}
	}
	result.Samples[180_000].Admitted = replay.Motion{}
	speed := charts(result)[0]
	require.Contains(t, speed.Admitted, "H500V11.4V148.6V11.4")
	require.NotContains(t, speed.Proposed, "H500")
	var page strings.Builder
	require.NoError(t, HTML(&page, "long", result))
	require.Less(t, page.Len(), 200_000)
}

func TestTheSceneHasForwardUpAndLeftOnTheLeft(t *testing.T) {
	body := geom.Circle(0.1)
	ahead := geom.Vec2{X: 1}
	layers := map[string]string{}
	for _, l := range draw(&drive.Scene{Footprint: body.Ring(), Limit: &ahead, Obstacles: []geom.Vec2{ahead, {Y: 0.9}, {Y: 0.9}, {X: 50}}}).Layers {
		layers[l.Class] = l.Path
	}
	require.Equal(t, "M150 53h0M90 120h0", layers["obstacle"])
	require.Equal(t, "M150 53"+ring, layers["limit"])
}
