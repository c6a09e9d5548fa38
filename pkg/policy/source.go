package policy

import (
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"motionshield/config"
	"motionshield/internal/yamlfile"
	"motionshield/pkg/facts"
)

// Limits on a policy and all that it includes.
const (
	formatVersion = 1
	maxFiles      = 32
	maxFacts      = 2000
	maxMembers    = 256
	maxClauses    = 2000
	maxActions    = 256
	maxExpression = 4096    // bytes
	maxOperations = 100_000 // in all expressions; aliases would let a small file hold far more
)

// source is one file as written. Expressions stay nodes, to keep their lines and to tell empty from absent.
type source struct {
	Version    *int
	Include    words
	Facts      map[string]factSource
	Rules      []ruleSource
	Invariants []invariantSource

	file     config.File
	lines    []string
	includes []*source // directly or not
}

type factSource struct {
	facts.Declaration `yaml:",inline"`
	About             string
	Topic             string
	Message           string
	Field             string
	MaxAge            float64 `yaml:"max_age"` // s
}

type clauseSource struct {
	Name    yaml.Node
	Because string
	On      yaml.Node
	When    yaml.Node
	Cap     map[string]yaml.Node
}

type ruleSource struct {
	Clause      clauseSource `yaml:",inline"`
	Require     yaml.Node
	Then        string
	Obligations words
}

type invariantSource struct {
	Clause clauseSource `yaml:",inline"`
	Must   words
}

// words is a list, or a single word without the brackets.
type words []string

func (w *words) UnmarshalYAML(node *yaml.Node) error {
	if node.Kind == yaml.ScalarNode {
		*w = words{node.Value}
		return nil
	}
	return node.Decode((*[]string)(w))
}

var (
	lineBreak = regexp.MustCompile("\r\n|[\r\n\u0085\u2028\u2029]") // as YAML counts them
	tagged    = regexp.MustCompile(`^(&\S+\s+)?!`)
)

func (s *source) at(path ...string) Position {
	return Position{s.file.Name, yamlfile.Line(s.file.Text, path...)}
}

// expression returns the text of a condition or cap.
func (s *source) expression(node *yaml.Node) (string, error) {
	if node.Kind == yaml.AliasNode {
		node = node.Alias
	}
	// YAML takes a leading ! for a tag and drops it, which would turn the condition into its opposite.
	if line := []rune(s.lines[min(node.Line, len(s.lines))-1]); tagged.MatchString(string(line[min(node.Column-1, len(line)):])) {
		return "", errors.New("put a condition that starts with ! in quotes")
	}
	if node.Kind != yaml.ScalarNode || node.Tag == "!!null" {
		return "", errors.New("expected an expression")
	}
	return node.Value, nil
}

// collector reads a file and those it includes, each once, included ones first.
type collector struct {
	ordered []*source
	seen    map[string]*source
}

func (c *collector) collect(file config.File) (*source, error) {
	key := file.Name
	if file.Dir != "" {
		key, _ = filepath.Abs(key) // without a working directory the file could not have been read
	}
	if s, found := c.seen[key]; found {
		if !slices.Contains(c.ordered, s) {
			return nil, fmt.Errorf("%s includes itself", file.Name)
		}
		return s, nil
	}
	if len(c.seen) == maxFiles {
		return nil, fmt.Errorf("a policy is made of at most %d files", maxFiles)
	}
	s := &source{file: file, lines: lineBreak.Split(strings.TrimPrefix(string(file.Text), "\ufeff"), -1)}
	c.seen[key] = s
	if err := yamlfile.Decode(file.Name, file.Text, s); err != nil {
		return nil, err
	}
	if s.Version != nil && *s.Version != formatVersion {
		return nil, s.at("version").errorf("this release reads policy version %d, not %d", formatVersion, *s.Version)
	}
	for _, name := range s.Include {
		if err := c.include(s, name); err != nil {
			return nil, s.at("include").errorf("%w", err)
		}
	}
	c.ordered = append(c.ordered, s)
	return s, nil
}

func (c *collector) include(parent *source, name string) error {
	file, err := config.Policy(name, parent.file.Dir)
	if err != nil {
		return err
	}
	child, err := c.collect(file)
	if err != nil {
		return err
	}
	for _, s := range append([]*source{child}, child.includes...) {
		if !slices.Contains(parent.includes, s) {
			parent.includes = append(parent.includes, s)
		}
	}
	return nil
}
