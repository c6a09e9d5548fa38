package importer

import (
	"fmt"
	"strings"

	"gopkg.in/yaml.v3"

	"motionshield/config"
	"motionshield/internal/yamlfile"
)

// Limits on one file, counted with its aliases expanded.
const (
	maxEntries = 20000
	maxDepth   = 16
)

// parameter is one value of a ROS parameter file.
type parameter struct {
	name  string // dotted, as ROS has it
	file  string
	value *yaml.Node
	line  int
	used  bool
}

// node is the parameters of one ROS node. As in ROS, a later value replaces an earlier one.
type node struct {
	name       string
	parameters map[string]*parameter
	byPrefix   map[string][]*parameter // the members of each group, in the order first written
}

func (n *node) set(p parameter) {
	if earlier := n.parameters[p.name]; earlier != nil {
		*earlier = p
		return
	}
	n.parameters[p.name] = &p
	prefix := ""
	for part := range strings.SplitAfterSeq(p.name, ".") {
		n.byPrefix[prefix] = append(n.byPrefix[prefix], &p)
		prefix = p.name[:len(prefix)+len(part)]
	}
}

// graph is the nodes of all files, in order of appearance.
type graph struct {
	nodes   []*node
	byName  map[string]*node
	entries int
}

func (g *graph) read(file config.File) error {
	var root yaml.Node
	if err := yamlfile.Decode(file.Name, file.Text, &root); err != nil {
		return err
	}
	return g.walk(file.Name, root.Content[0], nil, nil, 0)
}

// walk descends through namespaces until ros__parameters names an owner, and then through parameter groups.
func (g *graph) walk(file string, at *yaml.Node, owner *node, path []string, depth int) error {
	if at.Kind != yaml.MappingNode {
		return nil
	}
	for i := 0; i+1 < len(at.Content); i += 2 {
		key, value := at.Content[i], at.Content[i+1]
		if value.Kind == yaml.AliasNode {
			value = value.Alias
		}
		if g.entries++; g.entries > maxEntries || depth+strings.Count(key.Value, ".") > maxDepth {
			return fmt.Errorf("%s: line %d: more than %d entries or %d levels", file, key.Line, maxEntries, maxDepth)
		}
		next, nextPath := owner, append(path[:len(path):len(path)], key.Value)
		switch {
		case key.Tag == "!!merge":
			nextPath = path
		case owner == nil && key.Value == "ros__parameters":
			next, nextPath = g.node(strings.Trim(strings.Join(path, "/"), "/")), nil
		case owner != nil && value.Kind != yaml.MappingNode:
			owner.set(parameter{name: strings.Join(nextPath, "."), file: file, value: value, line: key.Line})
		}
		if err := g.walk(file, value, next, nextPath, depth+1); err != nil {
			return err
		}
	}
	return nil
}

func (g *graph) node(name string) *node {
	if g.byName[name] == nil {
		g.byName[name] = &node{name, map[string]*parameter{}, map[string][]*parameter{}}
		g.nodes = append(g.nodes, g.byName[name])
	}
	return g.byName[name]
}

// named finds a node by its name in any namespace. One that is absent has no parameters.
func (g *graph) named(name string) *node {
	for _, n := range g.nodes {
		if n.is(name) {
			return n
		}
	}
	return &node{}
}

func (n *node) is(name string) bool { return strings.HasSuffix("/"+n.name, "/"+name) }

func (p *parameter) place() string { return fmt.Sprintf("%s: line %d: %s", p.file, p.line, p.name) }
