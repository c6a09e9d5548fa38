// Package yamlfile reads the YAML that users write, with errors that name the line.
package yamlfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"reflect"
	"regexp"
	"strconv"
	"strings"

	"gopkg.in/yaml.v3"

	"motionshield/internal/bounded"
)

// MaxBytes is the largest file accepted.
const MaxBytes = 4 << 20

// Read returns a file's bytes, refusing one over MaxBytes.
func Read(path string) ([]byte, error) { return bounded.ReadFile(path, MaxBytes) }

var (
	unknownKey = regexp.MustCompile(`field (.+) not found in type \S+`)
	wrongType  = regexp.MustCompile("cannot unmarshal !!(\\w+)( `.*`)? into (\\S+)")
)

// Decode fills into from one YAML document. An unknown or repeated key is an error. The name starts each message.
func Decode(name string, text []byte, into any) error {
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	decoder.KnownFields(true)
	err := decoder.Decode(into)
	if errors.Is(err, io.EOF) {
		return fmt.Errorf("%s is empty", name)
	}
	for err == nil {
		var next yaml.Node
		if err = decoder.Decode(&next); err == nil && next.Content[0].Tag != "!!null" {
			return fmt.Errorf("%s: line %d: a second document starts here; keep one to a file", name, next.Line)
		}
	}
	types := layout{}.add(reflect.TypeOf(into))
	if errors.Is(err, io.EOF) {
		var document yaml.Node
		if types.hasWholeNumbers() && yaml.Unmarshal(text, &document) == nil {
			if cut := types.fraction(document.Content[0], reflect.TypeOf(into)); cut != nil {
				return fmt.Errorf("%s: line %d: expected a whole number, found `%s`", name, cut.Line, cut.Value)
			}
		}
		return nil
	}
	message := strings.TrimPrefix(strings.TrimPrefix(err.Error(), "yaml: "), "unmarshal errors:\n  ")
	if strings.HasPrefix(message, "found ") { // the parser omits the first line's number
		message = "line 1: " + message
	}
	if mishap := savingMishap(text, message); mishap != "" {
		return fmt.Errorf("%s: %s", name, mishap)
	}
	message = unknownKey.ReplaceAllString(message, `unknown key "$1"`)
	return fmt.Errorf("%s: %s", name, wrongType.ReplaceAllStringFunc(message, types.explainType))
}

// savingMishap names what an editor or a paste has left at the line where reading failed, or at the one before.
func savingMishap(text []byte, message string) string {
	var failed int
	_, _ = fmt.Sscanf(message, "line %d:", &failed) // without a line there is nowhere to look
	lines := strings.Split(string(text), "\n")
	for number := max(failed-1, 1); number <= min(failed, len(lines)); number++ {
		line, _, _ := strings.Cut(strings.TrimLeft(lines[number-1], " \ufeff"), "#")
		switch {
		case strings.HasPrefix(line, "\t") && strings.HasPrefix(message, fmt.Sprintf("line %d: found ", failed)):
			return fmt.Sprintf("line %d: a tab indents this line; YAML takes only spaces", number)
		case strings.HasPrefix(line, "```"):
			return fmt.Sprintf("line %d: this line is a Markdown fence; remove it", number)
		case strings.Contains(line, ":\u00a0") || strings.HasPrefix(line, "\u00a0"):
			return fmt.Sprintf("line %d: a no-break space stands for a space here; retype it", number)
		}
	}
	return ""
}

func (l layout) explainType(message string) string {
	parts := wrongType.FindStringSubmatch(message)
	found := strings.TrimSpace(parts[2])
	if found == "" {
		found = map[string]string{"seq": "a list", "map": "keys with values"}[parts[1]]
	}
	if unquoted := (yaml.Node{Kind: yaml.ScalarNode, Value: strings.Trim(found, "`")}); parts[1] == "str" &&
		(unquoted.ShortTag() == "!!int" || unquoted.ShortTag() == "!!float") {
		found += " in quotes"
	}
	wanted := "keys with values"
	switch kind := l[parts[3]].kind; {
	case kind == reflect.Slice || kind == reflect.Array:
		wanted = "a list"
	case kind == reflect.Float32 || kind == reflect.Float64:
		wanted = "a number"
	case isWhole(kind):
		wanted = "a whole number"
	case kind == reflect.Bool:
		wanted = "true or false"
	case kind == reflect.String:
		wanted = "text"
	}
	return "expected " + wanted + ", found " + found
}

// Line is where a key stands in the text, or else its nearest parent. Numbers in the path index lists.
func Line(text []byte, path ...string) int {
	var document yaml.Node
	if yaml.Unmarshal(text, &document) != nil || len(document.Content) == 0 {
		return 1
	}
	node := document.Content[0]
	line := node.Line
	for _, key := range path {
		parent := node
		for i, child := range parent.Content {
			if parent.Kind == yaml.SequenceNode && strconv.Itoa(i) == key {
				node, line = child, child.Line
			} else if parent.Kind == yaml.MappingNode && i%2 == 0 && child.Value == key {
				node, line = parent.Content[i+1], child.Line
			}
		}
		if node == parent {
			break
		}
	}
	return line
}
