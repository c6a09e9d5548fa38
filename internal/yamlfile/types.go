package yamlfile

import (
	"cmp"
	"maps"
	"math"
	"reflect"
	"strings"

	"gopkg.in/yaml.v3"
)

// keysOf gives the type that each key of a struct fills.
func keysOf(t reflect.Type) map[string]reflect.Type {
	keys := map[string]reflect.Type{}
	for field := range t.Fields() {
		switch key, flags, _ := strings.Cut(field.Tag.Get("yaml"), ","); {
		case flags == "inline" && field.Type.Kind() == reflect.Struct:
			maps.Copy(keys, keysOf(field.Type))
		case field.IsExported() && key != "-":
			keys[cmp.Or(key, strings.ToLower(field.Name))] = field.Type
		}
	}
	return keys
}

// layout is the types that a file can fill, by the names that the decoder gives them in its errors.
type layout map[string]part

type part struct {
	kind reflect.Kind
	keys map[string]reflect.Type // of a struct
}

func (l layout) add(t reflect.Type) layout {
	if _, known := l[t.String()]; known || t == reflect.TypeFor[yaml.Node]() {
		return l
	}
	l[t.String()] = part{kind: t.Kind()}
	switch t.Kind() {
	case reflect.Pointer, reflect.Slice, reflect.Array, reflect.Map:
		l.add(t.Elem())
	case reflect.Struct:
		l[t.String()] = part{t.Kind(), keysOf(t)}
		for _, inner := range l[t.String()].keys {
			l.add(inner)
		}
	}
	return l
}

func isWhole(kind reflect.Kind) bool { return kind >= reflect.Int && kind <= reflect.Uint64 }

func (l layout) hasWholeNumbers() bool {
	for _, p := range l {
		if isWhole(p.kind) {
			return true
		}
	}
	return false
}

// fraction finds a number that fills a whole one and is not. The decoder cuts such a number short without a word.
func (l layout) fraction(node *yaml.Node, t reflect.Type) *yaml.Node {
	switch kind := t.Kind(); {
	case node.Kind == yaml.AliasNode:
		return l.fraction(node.Alias, t)
	case kind == reflect.Pointer:
		return l.fraction(node, t.Elem())
	case isWhole(kind):
		var value float64
		if node.Tag == "!!float" && node.Decode(&value) == nil && value != math.Trunc(value) {
			return node
		}
	}
	for i, child := range node.Content {
		if inner := l.filledBy(node, i, t); inner != nil {
			if found := l.fraction(child, inner); found != nil {
				return found
			}
		}
	}
	return nil
}

// filledBy is the type that a node's i-th child fills, or nil.
func (l layout) filledBy(node *yaml.Node, i int, t reflect.Type) reflect.Type {
	kind := t.Kind()
	switch {
	case l[t.String()].kind == reflect.Invalid, node.Kind == yaml.MappingNode && i%2 == 0:
		return nil
	case node.Kind == yaml.SequenceNode && (kind == reflect.Slice || kind == reflect.Array):
		return t.Elem()
	case kind != reflect.Struct && kind != reflect.Map:
		return nil
	case node.Kind == yaml.SequenceNode || node.Content[i-1].Tag == "!!merge": // what << merges in
		return t
	case kind == reflect.Map:
		return t.Elem()
	default:
		return l[t.String()].keys[node.Content[i-1].Value]
	}
}
