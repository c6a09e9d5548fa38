package pin

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"strings"

	"gopkg.in/yaml.v3"

	"motionshield/internal/digest"
	"motionshield/internal/gridmap"
	"motionshield/internal/profile"
	"motionshield/pkg/policy"
)

// maxValueBytes keeps a pin readable: a longer value stands as its digest.
const maxValueBytes = 200

// settings maps a key such as base.margin to its value as JSON, or to the digest of what it names.
type settings map[string]string

// effectiveSettings pins what files say and not where they are, so that a pin holds on another computer.
func effectiveSettings(prof *profile.Profile, pol *policy.Policy) (settings, error) {
	var tree yaml.Node
	if err := tree.Encode(prof); err != nil {
		return nil, err
	}
	all := settings{}
	if err := all.add("", &tree); err != nil {
		return nil, err
	}
	all["policy"] = digest.Of(nil, pol.Canonical())
	return all, all.addFiles(prof)
}

func (s settings) add(name string, node *yaml.Node) error {
	isMapping := node.Kind == yaml.MappingNode
	if len(node.Content) == 0 || !isMapping && node.Content[0].Kind != yaml.MappingNode {
		return s.addValue(name, node)
	}
	for i, child := range node.Content {
		childName := fmt.Sprintf("%s[%d]", name, i)
		if isMapping && i%2 == 0 {
			continue
		} else if isMapping {
			childName = strings.TrimPrefix(name+"."+node.Content[i-1].Value, ".")
		}
		if err := s.add(childName, child); err != nil {
			return err
		}
	}
	return nil
}

func (s settings) addValue(name string, node *yaml.Node) error {
	var value any
	if err := node.Decode(&value); err != nil {
		return err
	}
	text, err := json.Marshal(value)
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	if s[name] = string(text); len(text) > maxValueBytes {
		s[name] = digest.Of(nil, text)
	}
	return nil
}

func (s settings) addFiles(prof *profile.Profile) error {
	for i := range prof.Zones {
		if mask := prof.Zones[i].Mask; mask != "" {
			if err := s.addGrid(fmt.Sprintf("zones[%d].mask", i), prof.Path(mask)); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s settings) addGrid(name, path string) error {
	grid, err := gridmap.Load(path)
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	// Ten digits, because the last bit of a sine differs between processors.
	placement := fmt.Appendf(nil, "%d %d %.10g %.10g\n", grid.Width, grid.Height, grid.Resolution, grid.Origin)
	cells, err := binary.Append(placement, binary.LittleEndian, grid.Cells)
	s[name] = digest.Of(nil, cells)
	return err
}
