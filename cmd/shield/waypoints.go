package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"motionshield/internal/bounded"
	"motionshield/internal/geom"
	"motionshield/internal/yamlfile"
)

// readWaypoints reads [[x, y], ...] from a file, or from standard input if the name is "-".
func readWaypoints(command *cobra.Command, name string) ([]geom.Vec2, error) {
	var text []byte
	var err error
	if name == "-" {
		name = "standard input"
		text, err = bounded.Read(name, command.InOrStdin(), yamlfile.MaxBytes)
	} else {
		text, err = yamlfile.Read(name)
	}
	if err != nil {
		return nil, err
	}
	var pairs []*[]*float64 // pointers, so that a null is not read as zero or dropped
	if err := yamlfile.Decode(name, text, &pairs); err != nil {
		return nil, err
	}
	points := make([]geom.Vec2, len(pairs))
	for i, pair := range pairs {
		valid := pair != nil && len(*pair) == 2 && (*pair)[0] != nil && (*pair)[1] != nil
		if valid {
			points[i] = geom.Vec2{X: *(*pair)[0], Y: *(*pair)[1]}
		}
		if !valid || !points[i].Finite() {
			return nil, fmt.Errorf("%s: line %d: waypoint %d is not two finite numbers [x, y]", name, yamlfile.Line(text, fmt.Sprint(i)), i)
		}
	}
	return points, nil
}
