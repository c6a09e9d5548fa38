//go:build ros

package ros

/*
#include <rcl/arguments.h>
#include <rcl_yaml_param_parser/parser.h>
*/
import "C"

import (
	"fmt"
	"path"
	"strings"
	"unsafe"
)

// Parameters returns what -p and --params-file give this node. A value is a bool, int64, float64 or string,
// or nil for a list.
func (n *Node) Parameters() map[string]any { return n.parameters }

// Parameter returns one parameter, or otherwise if it was not given.
func Parameter[T bool | string](n *Node, name string, otherwise T) (T, error) {
	given, found := n.parameters[name]
	if !found {
		return otherwise, nil
	}
	value, ok := given.(T)
	if !ok {
		return value, fmt.Errorf("the parameter %s must be a %T, not %v", name, otherwise, given)
	}
	return value, nil
}

func parametersOf(arguments *C.rcl_arguments_t, node string) (map[string]any, error) {
	values := map[string]any{}
	var given *C.rcl_params_t
	if err := check(C.rcl_arguments_get_param_overrides(arguments, &given), "read parameters"); err != nil || given == nil {
		return values, err
	}
	defer C.rcl_yaml_node_struct_fini(given)
	patterns := unsafe.Slice(given.node_names, given.num_nodes)
	for i, group := range unsafe.Slice(given.params, given.num_nodes) {
		if !namesNode(segments(C.GoString(patterns[i])), segments(node)) {
			continue
		}
		names := unsafe.Slice(group.parameter_names, group.num_params)
		for j, value := range unsafe.Slice(group.parameter_values, group.num_params) {
			values[C.GoString(names[j])] = valueOf(value)
		}
	}
	return values, nil
}

func segments(name string) []string { return strings.Split(path.Clean("/" + name)[1:], "/") }

// namesNode matches a key of a parameter file: * stands for one part of the name, and ** for any number.
func namesNode(pattern, name []string) bool {
	switch {
	case len(pattern) == 0:
		return len(name) == 0
	case pattern[0] == "**":
		return namesNode(pattern[1:], name) || len(name) > 0 && namesNode(pattern, name[1:])
	default:
		return len(name) > 0 && (pattern[0] == "*" || pattern[0] == name[0]) && namesNode(pattern[1:], name[1:])
	}
}

func valueOf(value C.rcl_variant_t) any {
	switch {
	case value.bool_value != nil:
		return bool(*value.bool_value)
	case value.integer_value != nil:
		return int64(*value.integer_value)
	case value.double_value != nil:
		return float64(*value.double_value)
	case value.string_value != nil:
		return C.GoString(value.string_value)
	}
	return nil
}
