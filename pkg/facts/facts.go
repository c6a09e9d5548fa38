// Package facts declares what the engine measures and which actions it decides. Each domain has one YAML file here.
package facts

import (
	"embed"
	"fmt"
	"io/fs"
	"maps"
	"reflect"
	"slices"
	"strings"

	"motionshield/internal/yamlfile"
)

//go:embed *.yaml
var domains embed.FS

// Type is the kind of value that a fact holds.
type Type string

// The types of fact.
const (
	Number Type = "number"
	Bool   Type = "bool"
	Enum   Type = "enum"
)

// Declaration is a fact's type and range, as the engine's files and users' policies both write it.
type Declaration struct {
	Type     Type     `yaml:"type" json:"type"`
	Unit     string   `yaml:"unit" json:"unit,omitempty"`
	Min      *float64 `yaml:"min" json:"min,omitempty"`
	Max      *float64 `yaml:"max" json:"max,omitempty"`
	Values   []string `yaml:"values" json:"values,omitempty"`
	Optional bool     `yaml:"optional" json:"optional,omitempty"`
}

// Range says in words which values are valid.
func (d Declaration) Range() string {
	switch {
	case d.Type == Bool:
		return "true or false"
	case d.Type == Enum:
		return "one of " + strings.Join(d.Values, ", ")
	case d.Min != nil && d.Max != nil:
		return fmt.Sprintf("a number from %v to %v", *d.Min, *d.Max)
	case d.Min != nil:
		return fmt.Sprintf("a number from %v up", *d.Min)
	case d.Max != nil:
		return fmt.Sprintf("a number up to %v", *d.Max)
	default:
		return "a finite number"
	}
}

// Fact is something that the engine measures.
type Fact struct {
	Name        string `yaml:"-" json:"name"`
	Declaration `yaml:",inline"`
	Cappable    bool     `yaml:"cappable" json:"cappable,omitempty"` // part of the proposal, which the engine can lower
	Actions     []string `yaml:"on" json:"actions"`                  // by default those of its file, or all if that names none
	About       string   `yaml:"about" json:"about"`
}

// Catalog is all that the engine knows, sorted by name.
type Catalog struct {
	Actions []string `json:"actions"`
	Facts   []Fact   `json:"facts"`
}

// Engine reads the catalog that is built into this program.
func Engine() (Catalog, error) { return Read(domains) }

// Read merges domain files. Two domains may measure one fact if they declare it alike.
func Read(files fs.FS) (Catalog, error) {
	var catalog Catalog
	byName := map[string]Fact{}
	names, _ := fs.Glob(files, "*.yaml") // fails only on a malformed pattern
	for _, file := range names {
		actions, declared, err := readDomain(files, file)
		if err != nil {
			return Catalog{}, err
		}
		catalog.Actions = union(catalog.Actions, actions)
		for name, fact := range declared {
			if fact.Name = name; fact.Actions == nil {
				fact.Actions = actions
			}
			if earlier, found := byName[name]; found {
				if !reflect.DeepEqual(earlier.Declaration, fact.Declaration) || earlier.Cappable != fact.Cappable {
					return Catalog{}, fmt.Errorf("engine facts %s: another domain declares %s differently", file, name)
				}
				fact.Actions, fact.About = union(earlier.Actions, fact.Actions), earlier.About+". "+fact.About
			}
			byName[name] = fact
		}
	}
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		fact := byName[name]
		if fact.Actions == nil {
			fact.Actions = catalog.Actions
		}
		catalog.Facts = append(catalog.Facts, fact)
	}
	return catalog, nil
}

func readDomain(files fs.FS, name string) ([]string, map[string]Fact, error) {
	var domain struct {
		Actions []string
		Facts   map[string]Fact
	}
	text, err := fs.ReadFile(files, name)
	if err == nil {
		err = yamlfile.Decode("engine facts "+name, text, &domain)
	}
	return domain.Actions, domain.Facts, err
}

func union(a, b []string) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(a, b))))
}
