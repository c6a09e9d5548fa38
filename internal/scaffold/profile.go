package scaffold

import (
	"cmp"
	_ "embed"
	"fmt"
	"strings"
	"text/template"

	"motionshield/config"
	"motionshield/internal/geom"
	"motionshield/internal/profile"
	"motionshield/internal/urdf"
)

//go:embed profile.yaml.tmpl
var layout string

// Draft is a profile that lacks only what a URDF cannot tell.
type Draft struct {
	Text     string   `json:"profile"`
	Unfilled []string `json:"unfilled"` // the robot is held until these keys are given
}

// Profile drafts a profile. The base frame is the named link, or else base_footprint, base_link or the root.
func Profile(robot *urdf.Robot, frame string, meshes urdf.Locator) (Draft, error) {
	base := robot.LinkNamed(cmp.Or(frame, "base_footprint"))
	if base < 0 && frame != "" {
		return Draft{}, fmt.Errorf("the robot has no link named %q", frame)
	} else if base < 0 {
		base = max(0, robot.LinkNamed("base_link"))
	}
	footprint, err := Footprint(robot, base, meshes)
	if err != nil {
		return Draft{}, err
	}
	var atZero []string
	for _, link := range robot.Links {
		if link.Joint.Kind != urdf.Fixed && link.Joint.Kind != urdf.Continuous {
			atZero = append(atZero, link.Joint.Name)
		}
	}
	var text strings.Builder
	err = template.Must(template.New("profile").Parse(layout)).Execute(&text, struct {
		Name, Frame string
		Footprint   []geom.Vec2
		AtZero      []string
	}{robot.Name, robot.Links[base].Name, footprint, atZero})
	if err != nil {
		return Draft{}, err
	}
	parsed, err := profile.Parse(config.File{Name: "the draft", Text: []byte(text.String())})
	if err != nil {
		return Draft{}, fmt.Errorf("its shapes give no usable footprint; is a mesh in millimetres, with no scale?\n%w", err)
	}
	return Draft{text.String(), parsed.Unfilled()}, nil
}
