package urdf

import (
	"fmt"

	"motionshield/internal/bounded"
)

// Exemptions are the pairs of links that an SRDF excuses from collision checks.
type Exemptions struct {
	pairs map[[2]string]bool // true if excused, false if asked for
	links map[string]bool
}

// Excuses reports whether a pair need not be checked. A nil Exemptions excuses none.
func (x *Exemptions) Excuses(a, b string) bool {
	if x == nil {
		return false
	}
	if excused, listed := x.pairs[pair(a, b)]; listed {
		return excused
	}
	return x.links[a] || x.links[b]
}

func pair(a, b string) [2]string { return [2]string{min(a, b), max(a, b)} }

// LoadSRDF reads an SRDF file.
func LoadSRDF(path string) (*Exemptions, error) {
	text, err := bounded.ReadFile(path, MaxBytes)
	if err != nil {
		return nil, err
	}
	exemptions, err := ParseSRDF(text)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return exemptions, nil
}

// ParseSRDF reads disable_default_collisions, enable_collisions and disable_collisions; each overrides the one before.
func ParseSRDF(text []byte) (*Exemptions, error) {
	root, err := parseRobot(text)
	if err != nil {
		return nil, err
	}
	var in reader
	x := &Exemptions{map[[2]string]bool{}, map[string]bool{}}
	for _, e := range root.all("disable_default_collisions") {
		x.links[in.text(e, "link")] = true
	}
	for _, e := range root.all("enable_collisions") {
		x.pairs[pair(in.text(e, "link1"), in.text(e, "link2"))] = false
	}
	for _, e := range root.all("disable_collisions") {
		x.pairs[pair(in.text(e, "link1"), in.text(e, "link2"))] = true
	}
	return x, in.err
}
