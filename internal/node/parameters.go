package node

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"motionshield/pkg/msgs"
)

const readOnly = "the shield's settings are read-only: edit the profile and restart, or edit the policy and call ~/reload"

// parameters is what `ros2 param` shows. A value is a bool, float64 or string.
type parameters map[string]any

// addSettings takes a pin's flat view of the profile. Lists stay JSON text, since a parameter cannot nest.
func (p parameters) addSettings(settings map[string]string) {
	for key, text := range settings {
		var value any
		if json.Unmarshal([]byte(text), &value) != nil || valueOf(value).Type == msgs.ParameterNotSet {
			value = text
		}
		p["profile."+strings.NewReplacer("[", ".", "]", "").Replace(key)] = value
	}
}

// accept refuses a given parameter that would have no effect. What `ros2 param dump` wrote passes.
func (p parameters) accept(given map[string]any) error {
	for _, name := range slices.Sorted(maps.Keys(given)) {
		switch value, known := p[name]; {
		case !known:
			return fmt.Errorf("unknown parameter %q: the node takes config, pin, key_file and use_sim_time; all else is in the profile", name)
		case fmt.Sprint(value) != fmt.Sprint(given[name]):
			return fmt.Errorf("the parameter %s only reports that it is %v: set it in the profile", name, value)
		}
	}
	return nil
}

func valueOf(value any) msgs.ParameterValue {
	switch value := value.(type) {
	case bool:
		return msgs.ParameterValue{Type: msgs.ParameterBool, BoolValue: value}
	case float64:
		return msgs.ParameterValue{Type: msgs.ParameterDouble, DoubleValue: value}
	case string:
		return msgs.ParameterValue{Type: msgs.ParameterString, StringValue: value}
	}
	return msgs.ParameterValue{}
}

func (p parameters) list(request *msgs.ListParametersRequest) msgs.Message {
	var result msgs.ListParametersResult
	prefixes := request.Prefixes
	if len(prefixes) == 0 {
		prefixes = []string{""}
	}
	for _, name := range slices.Sorted(maps.Keys(p)) {
		if !slices.ContainsFunc(prefixes, func(prefix string) bool { return within(name, prefix, request.Depth) }) {
			continue
		}
		result.Names = append(result.Names, name)
		if dot := strings.LastIndex(name, "."); dot >= 0 && !slices.Contains(result.Prefixes, name[:dot]) {
			result.Prefixes = append(result.Prefixes, name[:dot])
		}
	}
	return &msgs.ListParametersResponse{Result: result}
}

// within reports whether a name is the prefix, or at most depth levels under it. Zero is any depth.
func within(name, prefix string, depth uint64) bool {
	rest, under := strings.CutPrefix(name, prefix+".")
	return name == prefix || (under || prefix == "") && (depth == 0 || uint64(strings.Count(rest, ".")) < depth)
}

func (p parameters) get(request *msgs.GetParametersRequest) msgs.Message {
	var response msgs.GetParametersResponse
	for _, name := range request.Names {
		response.Values = append(response.Values, valueOf(p[name]))
	}
	return &response
}

func (p parameters) types(request *msgs.GetParameterTypesRequest) msgs.Message {
	var response msgs.GetParameterTypesResponse
	for _, name := range request.Names {
		response.Types = append(response.Types, valueOf(p[name]).Type)
	}
	return &response
}

func (p parameters) describe(request *msgs.DescribeParametersRequest) msgs.Message {
	var response msgs.DescribeParametersResponse
	for _, name := range request.Names {
		response.Descriptors = append(response.Descriptors, msgs.ParameterDescriptor{Name: name, Type: valueOf(p[name]).Type, ReadOnly: true})
	}
	return &response
}

func (parameters) set(request *msgs.SetParametersRequest) msgs.Message {
	return &msgs.SetParametersResponse{Results: slices.Repeat([]msgs.SetParametersResult{{Reason: readOnly}}, len(request.Parameters))}
}

func (parameters) setAtomically(*msgs.SetParametersAtomicallyRequest) msgs.Message {
	return &msgs.SetParametersAtomicallyResponse{Result: msgs.SetParametersResult{Reason: readOnly}}
}
