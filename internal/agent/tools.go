// Package agent is the desk at which planners ask for things. It knows who is asking, holds what needs approval,
// and carries admitted motions through the same machines that guard every other input.
package agent

import (
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/google/jsonschema-go/jsonschema"

	"motionshield/internal/authority"
)

// MaxArgumentBytes bounds the JSON of one call.
const MaxArgumentBytes = 64 << 10

// Tool is one thing that an agent can ask for.
type Tool struct {
	Name        string
	Description string
	ReadOnly    bool
	Schema      *jsonschema.Schema

	arguments reflect.Type
	validator *jsonschema.Resolved
}

// Call is a request that has been read. Nothing in it says who is asking.
type Call struct {
	Tool      string
	Arguments json.RawMessage // in one spelling, so that an approver sees exactly what will be done

	request any // a task, a query or a *stop; nil for a tool that does not exist
	fault   error
	dryRun  bool
}

type dryRun struct {
	Tool      string         `json:"tool" jsonschema:"a tool that moves the robot"`
	Arguments map[string]any `json:"arguments" jsonschema:"that tool's arguments"`
}

func offer[Arguments any](name, description string) Tool {
	return Tool{Name: name, Description: description, arguments: reflect.TypeFor[Arguments]()}
}

func readOnly(t Tool) Tool { t.ReadOnly = true; return t }

// toolsFor lists what the robot can do. No tool changes a policy, a profile, a sensor fact or the e-stop's reset.
func toolsFor(robot *Robot) ([]Tool, error) {
	tools := []Tool{
		readOnly(offer[whoami]("whoami", "Your name, scopes, caps, motion budget and expiry.")),
		readOnly(offer[state]("state", "Where the robot is, what holds it, what is moving it, and which proposals await approval.")),
		offer[stop]("stop", "Stop the robot. Always allowed. If something other than an agent is driving, this latches the emergency stop."),
		readOnly(offer[dryRun]("dry_run", "Decide a call to a motion tool without moving.")),
		offer[approve]("approve", "Approve another principal's waiting proposal. It is checked again and carried out once."),
		offer[delegate]("delegate", "Make a token that holds part of your authority for a time."),
		readOnly(offer[audit]("audit", "The latest calls, with who made them and what was decided.")),
	}
	if robot.Base != nil {
		tools = append(tools, offer[drive]("drive", "Drive at one velocity for a time. The shield slows or stops the base as it must."))
	}
	if robot.Routes != nil {
		tools = append(tools, offer[goTo]("go_to", "Drive to a point on the map, by your waypoints if they are safe and otherwise by a route that the shield plans."))
	}
	tools = append(tools, armTools(robot)...)
	for i := range tools {
		var err error
		t := &tools[i]
		if t.Schema, err = jsonschema.ForType(t.arguments, nil); err == nil {
			t.validator, err = t.Schema.Resolve(nil)
		}
		if err != nil {
			return nil, fmt.Errorf("tool %s: %w", t.Name, err)
		}
	}
	return tools, nil
}

// Tools lists what can be called. It never changes.
func (d *Desk) Tools() []Tool { return d.tools }

// Read turns a tool's name and JSON into a Call. Any goroutine may use it. What is wrong is told when the call is handled.
func (d *Desk) Read(name string, arguments []byte) Call {
	call := Call{Tool: fmt.Sprintf("%.40s", name)}
	call.Arguments, _ = json.Marshal(fmt.Sprintf("%.1000s", arguments)) // what cannot be read goes on the record as text
	i := slices.IndexFunc(d.tools, func(t Tool) bool { return t.Name == name })
	if i < 0 {
		return call
	}
	call.request = reflect.New(d.tools[i].arguments).Interface()
	if call.fault = d.tools[i].decode(arguments, call.request); call.fault != nil {
		if halt, stops := call.request.(*stop); stops {
			halt.salvage(arguments)
		}
		return call
	}
	if wrapper, ok := call.request.(*dryRun); ok && wrapper.Tool != name {
		inner, _ := json.Marshal(wrapper.Arguments) // it has just been JSON
		call = d.Read(wrapper.Tool, inner)
		call.dryRun = true
	} else {
		call.Arguments, call.fault = json.Marshal(call.request)
		call.dryRun = ok
	}
	if _, moves := call.request.(task); call.dryRun && !moves {
		call.request, call.fault = nil, errors.New("dry_run takes a tool that moves the robot")
	}
	return call
}

func (t *Tool) decode(arguments []byte, into any) error {
	if len(arguments) > MaxArgumentBytes {
		return fmt.Errorf("the arguments are over %d KiB", MaxArgumentBytes>>10)
	}
	if len(arguments) == 0 || string(arguments) == "null" {
		arguments = []byte("{}")
	}
	var loose any
	if err := json.Unmarshal(arguments, &loose); err != nil {
		return err
	}
	if err := t.validator.Validate(loose); err != nil {
		return err
	}
	if err := json.Unmarshal(arguments, into); err != nil {
		return err
	}
	if bounded, ok := into.(interface{ validate() error }); ok {
		return bounded.validate()
	}
	return nil
}

// demand is how much a call asks for, as the policy sees it.
type demand struct {
	authority.Caps
	duration    float64 // s
	jointTarget float64 // the largest magnitude among the joint targets
}
