package urdf

import (
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"

	"golang.org/x/net/html/charset"

	"motionshield/internal/geom"
)

const maxDepth = 64

// element is an XML element that remembers its line, which xml.Unmarshal does not.
type element struct {
	xml.StartElement
	line     int
	children []*element
}

// parseRobot returns the <robot> element of a URDF or SRDF.
func parseRobot(text []byte) (*element, error) {
	if len(text) > MaxBytes {
		return nil, fmt.Errorf("it is larger than %d MiB", MaxBytes>>20)
	}
	decoder := xml.NewDecoder(bytes.NewReader(text))
	decoder.CharsetReader = charset.NewReaderLabel
	open := []*element{{}}
	for {
		line, _ := decoder.InputPos()
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, err
		}
		switch token := token.(type) {
		case xml.StartElement:
			e, parent := &element{StartElement: token, line: line}, open[len(open)-1]
			if strings.Contains(token.Name.Space, "xacro") {
				return nil, e.errorf("this is xacro; expand it first, with `xacro FILE > robot.urdf`")
			}
			if len(open) > maxDepth {
				return nil, e.errorf("elements are nested more than %d deep", maxDepth)
			}
			parent.children, open = append(parent.children, e), append(open, e)
		case xml.EndElement:
			open = open[:len(open)-1]
		}
	}
	if robots := open[0].all("robot"); len(robots) == 1 {
		return robots[0], nil
	}
	return nil, errors.New("expected XML with one <robot> element at the top")
}

func (e *element) errorf(format string, args ...any) error {
	return fmt.Errorf("line %d: %s", e.line, fmt.Sprintf(format, args...))
}

func (e *element) all(name string) []*element {
	var found []*element
	for _, child := range e.children {
		if child.Name.Local == name {
			found = append(found, child)
		}
	}
	return found
}

func (e *element) first(name string) *element {
	if found := e.all(name); len(found) > 0 {
		return found[0]
	}
	return nil
}

// attribute is empty where the element or the attribute is absent.
func (e *element) attribute(name string) string {
	if e != nil {
		for _, attribute := range e.Attr {
			if attribute.Name.Local == name {
				return strings.TrimSpace(attribute.Value)
			}
		}
	}
	return ""
}

// reader keeps the first error, so that reading a value needs no check of its own.
type reader struct{ err error }

func (in *reader) fail(e *element, format string, args ...any) {
	if in.err == nil {
		in.err = e.errorf(format, args...)
	}
}

func (in *reader) child(e *element, name string) *element {
	if child := e.first(name); child != nil {
		return child
	}
	in.fail(e, "<%s> needs a <%s>", e.Name.Local, name)
	return e
}

func (in *reader) text(e *element, name string) string {
	value := e.attribute(name)
	if value == "" {
		in.fail(e, "<%s> needs the attribute %s", e.Name.Local, name)
	}
	return value
}

// numbers overwrites the values, unless the attribute is absent.
func (in *reader) numbers(e *element, name string, values ...*float64) {
	words := strings.Fields(e.attribute(name))
	if len(words) != 0 && len(words) != len(values) {
		in.fail(e, "%s=%q should hold %d numbers, apart by spaces", name, e.attribute(name), len(values))
		return
	}
	for i, word := range words {
		value, err := strconv.ParseFloat(word, 64)
		if err != nil || !geom.Finite(value) {
			in.fail(e, "%s=%q: %q is not a finite number", name, e.attribute(name), word)
			return
		}
		*values[i] = max(-maxNumber, min(value, maxNumber))
	}
}

func (in *reader) number(e *element, name string, value float64) float64 {
	in.numbers(e, name, &value)
	return value
}

// bound reads a limit, which some exporters write as -1 or as infinite to mean none.
func (in *reader) bound(e *element, name string) float64 {
	if value, _ := strconv.ParseFloat(e.attribute(name), 64); math.IsInf(value, 0) {
		return 0
	}
	return max(0, in.number(e, name, 0))
}

// size reads a number that must be given, where its element is, and not be negative.
func (in *reader) size(e *element, name string) float64 {
	if e == nil {
		return 0
	}
	in.text(e, name)
	value := in.number(e, name, 0)
	if value < 0 {
		in.fail(e, "%s is negative", name)
	}
	return value
}

func (in *reader) vector(e *element, name string, v geom.Vec3) geom.Vec3 {
	in.numbers(e, name, &v.X, &v.Y, &v.Z)
	return v
}
