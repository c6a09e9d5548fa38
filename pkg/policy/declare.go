package policy

import (
	"errors"
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"time"

	"gopkg.in/yaml.v3"

	"motionshield/pkg/facts"
)

const longestMaxAge = 24 * time.Hour

var factName = regexp.MustCompile(`^[\pL_][\pL\d_]*$`)

// declareFacts lays out the engine's facts, then each file's own.
func (p *Policy) declareFacts(catalog facts.Catalog, sources []*source) error {
	for i := range catalog.Facts {
		engine := &catalog.Facts[i]
		fact := p.factNamed(engine.Name)
		fact.Engine = engine
		if err := fact.declare(engine.Declaration); err != nil {
			return fmt.Errorf("engine fact %s: %w", engine.Name, err)
		}
	}
	declaredIn := map[string]*source{}
	// Including files come first, as they may redeclare what they include.
	for _, s := range slices.Backward(sources) {
		lines := s.factLines()
		for _, name := range slices.Sorted(maps.Keys(s.Facts)) {
			var err error
			at := Position{s.file.Name, max(lines[name].Line, 1)}
			if winner, found := declaredIn[name]; found {
				err = checkRedeclaration(name, winner, s)
			} else {
				declaredIn[name], err = s, p.declareOwn(name, s.Facts[name], at)
			}
			if err != nil {
				return at.errorf("fact %s: %w", name, err)
			}
		}
	}
	return nil
}

func (s *source) factLines() map[string]yaml.Node {
	var file struct{ Facts map[string]yaml.Node }
	_ = yaml.Unmarshal(s.file.Text, &file) // it has passed a stricter reading
	return file.Facts
}

func (p *Policy) factNamed(name string) *Fact {
	if _, found := p.slots[name]; !found {
		p.slots[name] = Slot(len(p.Facts))
		p.Facts = append(p.Facts, Fact{Name: name})
	}
	return &p.Facts[p.slots[name]]
}

func checkRedeclaration(name string, winner, other *source) error {
	if !slices.Contains(winner.includes, other) && !reflect.DeepEqual(winner.Facts[name], other.Facts[name]) {
		return fmt.Errorf("%s declares it differently; declare it in the file that includes both", winner.file.Name)
	}
	if err := sameMeaning(other.Facts[name].Declaration, winner.Facts[name].Declaration); err != nil {
		return fmt.Errorf("it has %w as %s says", err, winner.file.Name)
	}
	return nil
}

func (p *Policy) declareOwn(name string, declared factSource, at Position) (err error) {
	if !factName.MatchString(name) || name == "true" || name == "false" {
		return errors.New("a name is letters, digits and _, and does not start with a digit")
	}
	if len(p.Facts) == maxFacts {
		return fmt.Errorf("a policy has at most %d facts", maxFacts)
	}
	fact := p.factNamed(name)
	fact.At = at
	if fact.Binding, err = declared.binding(); err != nil {
		return err
	}
	return fact.declare(declared.Declaration)
}

func (f factSource) binding() (*Binding, error) {
	switch {
	case f.Topic == "" && f.Message == "" && f.Field == "" && f.MaxAge == 0:
		return nil, nil
	case f.Topic == "" || f.Message == "" || f.Field == "":
		return nil, errors.New("topic, message, field and max_age go together")
	case f.MaxAge > 0 && f.MaxAge <= longestMaxAge.Seconds():
		return &Binding{f.Topic, f.Message, f.Field, time.Duration(f.MaxAge * float64(time.Second)).Round(time.Microsecond)}, nil
	default:
		return nil, fmt.Errorf("max_age is in seconds, above 0 and up to %v", longestMaxAge.Seconds())
	}
}
