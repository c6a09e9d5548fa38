// Package importer turns the parameters of Nav2's collision monitor and of twist_mux into a profile.
package importer

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"motionshield/config"
	"motionshield/internal/plaintext"
	"motionshield/internal/profile"
)

// Result is a profile that loads, and what its reader should know.
type Result struct {
	Profile string `json:"profile"`
	// Unfilled lists the keys without which the profile holds the robot.
	Unfilled []string `json:"unfilled"`
	// Notes names each thing that was changed or left out.
	Notes []string `json:"notes"`
	// Needless names the parameters whose job the shield does without being told.
	Needless []string `json:"needless"`
}

// conversion is one import in progress.
type conversion struct {
	graph    graph
	draft    draft
	base     base
	notes    []string
	needless []string
	fault    error
}

// Import converts the collision monitor and the twist_mux that the files configure, or either alone.
func Import(files ...config.File) (*Result, error) {
	c := &conversion{graph: graph{byName: map[string]*node{}}, notes: []string{}, needless: []string{}}
	for _, file := range files {
		if err := c.graph.read(file); err != nil {
			return nil, err
		}
	}
	monitor, mux := c.only("collision monitor", isMonitor), c.only("twist_mux", isMux)
	if monitor.node == nil && mux.node == nil {
		return nil, errors.New("found neither a collision monitor (polygons, observation_sources) " +
			"nor a twist_mux (topics, locks) under a node's ros__parameters")
	}
	if monitor.node != nil {
		monitor.convertMonitor()
	}
	if mux.node != nil {
		mux.convertMux()
	}
	c.convertNeighbours()
	for _, g := range []group{monitor, mux} {
		if g.node != nil {
			g.noteUnused()
		}
	}
	if c.fault != nil {
		return nil, c.fault
	}
	return c.result()
}

func isMonitor(g group) bool {
	has := func(key string) bool { return g.node.parameters[key] != nil }
	return (has("polygons") || has("observation_sources")) && !g.node.is("collision_detector") && !has("frequency")
}

func isMux(g group) bool {
	return slices.ContainsFunc(g.members(), func(p *parameter) bool {
		return (strings.HasPrefix(p.name, "topics.") || strings.HasPrefix(p.name, "locks.")) &&
			(g.node.is("twist_mux") || strings.HasSuffix(p.name, ".priority"))
	})
}

// only finds the one node of a kind. Its node is nil if there is none.
func (c *conversion) only(kind string, is func(group) bool) (found group) {
	for _, n := range c.graph.nodes {
		if g := (group{conversion: c, node: n}); !is(g) {
			continue
		} else if found.node != nil {
			g.fail(g.members()[0].name, "starts a second %s (%s after %s); import one at a time", kind, n.name, found.node.name)
		} else {
			found = g
		}
	}
	return found
}

// needless says why a parameter has no key in a profile, if nothing is lost with it.
func needless(key string) string {
	switch key {
	case "use_sim_time":
		return "give it to the shield's node"
	case "odom_frame_id", "base_shift_correction", "transform_tolerance":
		return "the shield moves old returns by odometry, and never waits for TF"
	case "stop_pub_timeout":
		return "the shield keeps publishing its stop"
	case "state_topic":
		return "see ~/decision and /diagnostics"
	case "visualize", "polygon_pub_topic":
		return "see ~/markers"
	}
	return ""
}

func (g group) noteUnused() {
	for _, p := range g.members() {
		switch key := p.name[strings.LastIndex(p.name, ".")+1:]; {
		case p.used:
		case needless(key) != "":
			g.needless = append(g.needless, plaintext.Line(p.name+": "+needless(key)))
		case key == "sources_names":
			g.note(p.name, "is not carried over: a zone reacts to every source")
		case strings.HasSuffix(key, "_consecutive_points"):
			g.note(p.name, "is not carried over: see confirm_frames and release_frames, which belong to a source")
		default:
			g.note(p.name, "is not carried over")
		}
	}
}

var draftLine = regexp.MustCompile(`(?m)^: line \d+: `)

func (c *conversion) result() (*Result, error) {
	text, err := c.render()
	if err != nil {
		return nil, err
	}
	loaded, err := profile.Parse(config.File{Text: []byte(text)})
	if err != nil {
		return nil, fmt.Errorf("these parameters make no valid profile: %s", draftLine.ReplaceAllString(err.Error(), ""))
	}
	return &Result{Profile: text, Unfilled: loaded.Unfilled(), Notes: c.notes, Needless: c.needless}, nil
}
