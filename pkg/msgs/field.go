package msgs

import (
	"fmt"
	"reflect"
	"regexp"
	"strconv"
	"strings"
)

// Kind is the sort of value in a Field.
type Kind uint8

// Integers of every width and floats are numbers.
const (
	KindNumber Kind = iota + 1
	KindBool
	KindString
)

// Value is what a Field read from one message.
type Value struct {
	Number float64 // a bool is 0 or 1
	Text   string
	Stamp  Time // the message's header.stamp; zero if it has no header
}

// Field reads one value out of serialized messages of one type. It is not safe for concurrent use.
type Field struct {
	path    string
	kind    Kind
	steps   []int // a field's index in a struct, or an item's in a list
	message Message
	header  *Header
}

// NewField finds a path such as "percentage", "twist.linear.x" or "buttons[4]" in the type that New knows by that name.
func NewField(typeName, path string) (*Field, error) {
	message, err := New(typeName)
	if err != nil {
		return nil, err
	}
	f := &Field{path: path, message: message}
	root := reflect.ValueOf(message).Elem()
	if header := root.FieldByName("Header"); header.IsValid() {
		f.header, _ = reflect.TypeAssert[*Header](header.Addr())
	}
	at := root.Type()
	for _, part := range strings.FieldsFunc(path, func(r rune) bool { return strings.ContainsRune(".[]", r) }) {
		if at, err = f.descend(at, part); err != nil {
			return nil, fmt.Errorf("%s has no field %q: %w", message.TypeName(), path, err)
		}
	}
	switch zero := reflect.Zero(at); {
	case zero.CanFloat() || zero.CanInt() || zero.CanUint():
		f.kind = KindNumber
	case at.Kind() == reflect.Bool:
		f.kind = KindBool
	case at.Kind() == reflect.String:
		f.kind = KindString
	default:
		return nil, fmt.Errorf("field %q of %s is not one number, bool or string: %w", path, message.TypeName(), choices(at))
	}
	return f, nil
}

func (f *Field) descend(from reflect.Type, part string) (reflect.Type, error) {
	if from.Kind() == reflect.Struct {
		for field := range from.Fields() {
			if field.IsExported() && rosName(field.Name) == part {
				f.steps = append(f.steps, field.Index[0])
				return field.Type, nil
			}
		}
	}
	if index, err := strconv.Atoi(part); err == nil && index >= 0 &&
		(from.Kind() == reflect.Slice || from.Kind() == reflect.Array && index < from.Len()) {
		f.steps = append(f.steps, index)
		return from.Elem(), nil
	}
	return nil, fmt.Errorf("at %q, %w", part, choices(from))
}

// choices says how a path can go on from a type.
func choices(from reflect.Type) error {
	next := "nothing more"
	if kind := from.Kind(); kind == reflect.Slice || kind == reflect.Array {
		next = "an index within the list, such as [0]"
	} else if kind == reflect.Struct {
		var names []string
		for field := range from.Fields() {
			if field.IsExported() {
				names = append(names, rosName(field.Name))
			}
		}
		next = "one of [" + strings.Join(names, ", ") + "]"
	}
	return fmt.Errorf("expected %s", next)
}

var word = regexp.MustCompile(`ID|DOF|UV|[A-Z][a-z0-9]*`)

// rosName turns ChildFrameID into child_frame_id.
func rosName(goName string) string {
	return strings.ToLower(strings.Join(word.FindAllString(goName, -1), "_"))
}

// TypeName is the full name of the message type.
func (f *Field) TypeName() string { return f.message.TypeName() }

// Kind says which part of a Value is filled.
func (f *Field) Kind() Kind { return f.kind }

// Read decodes a message and returns the field. It allocates only for a changed string or a longer list.
func (f *Field) Read(cdr []byte) (Value, error) {
	if err := Unmarshal(cdr, f.message); err != nil {
		return Value{}, err
	}
	at := reflect.ValueOf(f.message).Elem()
	for _, step := range f.steps {
		switch {
		case at.Kind() == reflect.Struct:
			at = at.Field(step)
		case step < at.Len():
			at = at.Index(step)
		default:
			return Value{}, fmt.Errorf("%s: the list has %d items", f.path, at.Len())
		}
	}
	var v Value
	switch {
	case at.Kind() == reflect.Float32:
		v.Number = asWritten(at.Float())
	case at.CanFloat():
		v.Number = at.Float()
	case at.CanInt():
		v.Number = float64(at.Int())
	case at.CanUint():
		v.Number = float64(at.Uint())
	case f.kind == KindString:
		v.Text = at.String()
	case at.Bool():
		v.Number = 1
	}
	if f.header != nil {
		v.Stamp = f.header.Stamp
	}
	return v, nil
}

// asWritten widens a float32 to the shortest decimal that stands for it. A battery's 0.2 would otherwise be
// 0.200000003, and pass a rule that stops the robot at 0.2 or less.
func asWritten(narrow float64) float64 {
	var text [32]byte
	wide, _ := strconv.ParseFloat(string(strconv.AppendFloat(text[:0], narrow, 'e', -1, 32)), 64)
	return wide
}
