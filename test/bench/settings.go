//go:build ros

package main

import (
	"fmt"
	"os"
	"path/filepath"

	"gopkg.in/yaml.v3"

	"motionshield/config"
)

const (
	stockProfile = "turtlebot3_burger"
	cameraSource = "{name: camera, type: cloud, topic: %s, field_of_view: 1.4}"
)

// settings is a profile, by section.
type settings map[string]any

func stockSettings() (s settings) {
	must(0, yaml.Unmarshal(must(config.Profile(stockProfile)).Text, &s))
	return s
}

func parse(format string, values ...any) (value any) {
	must(0, yaml.Unmarshal(fmt.Appendf(nil, format, values...), &value))
	return value
}

// add appends an entry, given as YAML, to a section that is a list.
func (s settings) add(section, format string, values ...any) {
	entries, _ := s[section].([]any)
	s[section] = append(entries, parse(format, values...))
}

func (s settings) write(folder string) (path string) {
	path = filepath.Join(folder, "profile.yaml")
	must(0, os.WriteFile(path, must(yaml.Marshal(s)), 0o600))
	return path
}
