package importer

import (
	"fmt"
	"strconv"
	"strings"

	"gopkg.in/yaml.v3"

	"motionshield/internal/profile"
)

// draft is the part of a profile that an import can know. Keys left out keep the profile's defaults.
type draft struct {
	Frames struct {
		Base string `yaml:"base"`
	} `yaml:"frames,omitempty"`
	Inputs   []profile.Input `yaml:"inputs"`
	Locks    []profile.Lock  `yaml:"locks,omitempty"`
	Output   output          `yaml:"output"`
	Odometry struct {
		Topic string `yaml:"topic"`
	} `yaml:"odometry"`
	Zones   []profile.Zone `yaml:"zones,omitempty"`
	Sources []source       `yaml:"sources,omitempty"`
}

type output struct {
	Topic string `yaml:"topic"`
	Type  string `yaml:"type"`
}

type source struct {
	Name      string   `yaml:"name"`
	Type      string   `yaml:"type"`
	Topic     string   `yaml:"topic"`
	MaxAge    float64  `yaml:"max_age,omitempty"`
	MinRange  float64  `yaml:"min_range,omitempty"`
	MinHeight *float64 `yaml:"min_height,omitempty"`
	MaxHeight *float64 `yaml:"max_height,omitempty"`
	Occupied  int      `yaml:"occupied,omitempty"`
}

const head = `# Imported by "shield import". It holds the robot until the empty keys are filled in.
version: %d
policy: drive

base:
  drive: %s
  footprint:      # [[x, y], ...] in metres, around the whole body. A round robot gives radius instead.
  braking:        # m/s², measured: what the base achieves when sent zero
  turn_braking:   # rad/s², likewise
  max_speed: %-4s # m/s
  max_turn_rate: %-4s # rad/s

`

const noSources = `sources:          # at least one, such as [{name: scan, type: scan, topic: scan}]
`

func (c *conversion) render() (string, error) {
	drive := profile.Differential
	if c.base.holonomic {
		drive = profile.Holonomic
	}
	var text strings.Builder
	fmt.Fprintf(&text, head, profile.Version, drive, ifKnown(c.base.maxSpeed), ifKnown(c.base.maxTurnRate))
	encoder := yaml.NewEncoder(&text)
	encoder.SetIndent(2)
	if err := encoder.Encode(c.draft); err != nil {
		return "", err
	}
	if len(c.draft.Sources) == 0 {
		text.WriteString(noSources)
	}
	return text.String() + comment("Changed or left out", c.notes) + comment("Not needed", c.needless), nil
}

func comment(title string, lines []string) string {
	if len(lines) == 0 {
		return ""
	}
	return "\n# " + title + ":\n# - " + strings.Join(lines, "\n# - ") + "\n"
}

func ifKnown(limit float64) string {
	if limit == 0 {
		return ""
	}
	return strconv.FormatFloat(limit, 'f', -1, 64)
}
