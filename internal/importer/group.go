package importer

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"motionshield/internal/plaintext"
)

// group reads the parameters of a node that share a prefix, and keeps track of which have been accounted for.
type group struct {
	*conversion
	node   *node
	prefix string // empty, or ends with a dot
}

func (g group) sub(name string) group { return group{g.conversion, g.node, g.prefix + name + "."} }

// find returns nil for a parameter that neither the node nor the wildcard "/**" has.
func (g group) find(key string) *parameter {
	p := g.node.parameters[g.prefix+key]
	if every := g.graph.byName["**"]; p == nil && every != nil {
		p = every.parameters[g.prefix+key]
	}
	if p != nil {
		p.used = true
	}
	return p
}

// members lists the group's parameters in the order written.
func (g group) members() []*parameter { return g.node.byPrefix[g.prefix] }

// subgroups lists the names one level down.
func (g group) subgroups() (names []string) {
	listed := map[string]bool{}
	for _, p := range g.members() {
		if name, _, nested := strings.Cut(p.name[len(g.prefix):], "."); nested && !listed[name] {
			names, listed[name] = append(names, name), true
		}
	}
	return names
}

// place names a parameter with its line, or with the group's first line if it is absent.
func (g group) place(key string) string {
	if p := g.find(key); p != nil {
		return p.place()
	}
	name := strings.TrimSuffix(g.prefix+key, ".")
	if members := g.members(); len(members) > 0 {
		return (&parameter{name: name, file: members[0].file, line: members[0].line}).place()
	}
	return name
}

func (g group) note(key, format string, args ...any) {
	g.notes = append(g.notes, plaintext.Line(g.place(key)+" "+fmt.Sprintf(format, args...)))
}

// fail keeps the first fault only: later ones may follow from it.
func (g group) fail(key, format string, args ...any) {
	if g.fault == nil {
		g.fault = errors.New(plaintext.Line(g.place(key) + " " + fmt.Sprintf(format, args...)))
	}
}

// leaveOut accounts for the whole group with one note.
func (g group) leaveOut(format string, args ...any) {
	g.note("", "is left out: "+format, args...)
	for _, p := range g.members() {
		p.used = true
	}
}

func value[T any](g group, key, expected string, absent T) T {
	p := g.find(key)
	if p == nil {
		return absent
	}
	var v T
	if p.value.Decode(&v) != nil || p.value.Tag == "!!null" {
		g.fail(key, "must be %s", expected)
		return absent
	}
	return v
}

func (g group) flag(key string, absent bool) bool { return value(g, key, "true or false", absent) }

func (g group) text(key, absent string) string {
	return strings.TrimSpace(value(g, key, "text", absent))
}

// listed reads a list of subgroups' names.
func (g group) listed(key string) []string {
	const most = 256
	names := value[[]string](g, key, "a list of names", nil)
	if len(names) > most {
		g.fail(key, "has %d entries; the limit is %d", len(names), most)
		return nil
	}
	return slices.DeleteFunc(names, func(name string) bool { return name == "" }) // ROS has no empty list but [""]
}

func (g group) require(keys ...string) {
	for _, key := range keys {
		if g.find(key) == nil {
			g.fail(key, "is missing")
		}
	}
}

func (g group) number(key string, absent float64) float64 {
	n := value(g, key, "a number", absent)
	if math.IsNaN(n) {
		g.fail(key, "must be a number")
	}
	return n
}

// within reads a number and brings it into the range that a profile takes.
func (g group) within(key string, absent, low, high float64) float64 {
	n := g.number(key, absent)
	kept := min(max(n, low), high)
	if kept != n {
		g.note(key, "is %v and becomes %v, the nearest that is carried over", n, kept)
	}
	return kept
}

// corners reads Humble's flat list of numbers or Jazzy's string of pairs.
func (g group) corners(key string) (corners [][]float64) {
	const expected = `[x, y, x, y, ...] or "[[x, y], [x, y], ...]"`
	written := g.find(key).value
	if written.Kind == yaml.ScalarNode {
		if yaml.Unmarshal([]byte(written.Value), &corners) != nil {
			g.fail(key, "must be %s", expected)
		}
	} else if written.Decode(&corners) != nil {
		corners = slices.Collect(slices.Chunk(value[[]float64](g, key, expected, nil), 2))
	}
	if slices.ContainsFunc(corners, func(corner []float64) bool { return len(corner) != 2 }) {
		g.fail(key, "must hold an x and a y for each corner")
		return nil
	}
	return corners
}
