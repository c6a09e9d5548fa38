package importer

import (
	"slices"
	"strings"

	"motionshield/internal/profile"
)

const defaultTimeout = 0.5 // s

func (g group) convertMux() {
	kind := g.commandType("use_stamped", "twist_mux 4.4 and later")
	var inputs []profile.Input
	for _, name := range g.sub("topics").subgroups() {
		in := g.sub("topics").sub(name)
		in.require("topic", "timeout", "priority")
		timeout := defaultTimeout
		if in.number("timeout", 0) > 0 {
			timeout = in.within("timeout", 0, 0.02, 60)
		} else {
			in.note("timeout", "never expires and becomes %v: the shield always stops when its driver falls silent", timeout)
		}
		inputs = append(inputs, profile.Input{
			Name: name, Topic: in.text("topic", ""), Type: kind, Timeout: profile.Seconds(timeout), Priority: in.priority(),
		})
	}
	for _, name := range g.sub("locks").subgroups() {
		lock := g.sub("locks").sub(name)
		lock.require("topic", "timeout", "priority")
		g.draft.Locks = append(g.draft.Locks, profile.Lock{
			Name: name, Topic: lock.text("topic", ""), Timeout: profile.Seconds(lock.within("timeout", 0, 0, 3600)), Priority: lock.priority(),
		})
	}
	if len(inputs) == 0 && len(g.draft.Inputs) == 0 {
		g.fail("topics", "is missing; if twist_mux has a file of topics too, give both files")
	} else if len(inputs) > 0 {
		g.chain(inputs, kind)
	}
}

func (g group) priority() int { return int(g.within("priority", 0, 0, 255)) }

// chain puts the shield in the place of both twist_mux and the monitor, whichever of them came first.
func (g group) chain(inputs []profile.Input, kind string) {
	monitor, out := g.draft.Inputs, g.draft.Output.Topic
	g.draft.Inputs = inputs
	if len(monitor) > 0 {
		fed := slices.IndexFunc(inputs, func(in profile.Input) bool {
			return strings.TrimPrefix(in.Topic, "/") == strings.TrimPrefix(out, "/")
		})
		if fed < 0 {
			g.note("topics", "replace the monitor's input %s, on the assumption that twist_mux fed it", monitor[0].Topic)
			return
		}
		inputs[fed].Topic, inputs[fed].Type = monitor[0].Topic, monitor[0].Type
		g.sub("topics").sub(inputs[fed].Name).note("topic",
			"was the monitor's output and becomes its input, %s; the other inputs are now checked too", monitor[0].Topic)
	}
	g.draft.Output = output{"cmd_vel_out", kind}
	g.note("topics", "go out on cmd_vel_out, as from twist_mux: keep your remapping, or set output.topic")
}
