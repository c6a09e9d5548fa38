package replay

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"motionshield/internal/bag"
	"motionshield/internal/machine"
	"motionshield/internal/plaintext"
)

const (
	twistType   = "geometry_msgs/msg/Twist"
	stampedType = "geometry_msgs/msg/TwistStamped"
)

// Names says where in a recording the profile's topics are.
type Names struct {
	Namespace string            // of the recorded robot
	Input     string            // the topic of the proposals
	Remap     map[string]string // from the profile's name to the recording's
}

// resolve expands a name as the node would.
func (n Names) resolve(name string) string {
	if strings.HasPrefix(name, "/") {
		return name
	}
	return path.Join("/", n.Namespace, strings.Replace(name, "~", "shield", 1))
}

// binding feeds one of the core's inputs from a recorded topic.
type binding struct {
	input *machine.Input
	topic bag.Topic
}

func isCommand(typeName string) bool { return typeName == twistType || typeName == stampedType }

// fits lets Twist and TwistStamped stand in for each other: a recording is often older than the robot's distribution.
func fits(topic bag.Topic, in *machine.Input) bool {
	return topic.Encoding == "cdr" && (topic.Type == in.Type || in.Proposes && isCommand(topic.Type) && isCommand(in.Type))
}

type binder struct {
	Names
	topics   []bag.Topic
	bindings []binding
	lacks    []string
}

// bind matches the core's inputs with the recording's topics, or lists everything that the recording lacks.
func bind(ports machine.Ports, topics []bag.Topic, names Names) ([]binding, error) {
	b := binder{Names: names, topics: topics}
	remap, err := b.remapping(ports.Inputs)
	if err != nil {
		return nil, err
	}
	var proposers []*machine.Input
	for i := range ports.Inputs {
		in := &ports.Inputs[i]
		name, remapped := remap[b.resolve(in.Topic)]
		if !remapped {
			name = b.resolve(in.Topic)
		}
		if in.Proposes {
			proposers = append(proposers, in)
		}
		switch topic, recorded := b.find(name); {
		case in.Proposes && names.Input != "" && !remapped: // Input alone says where they are
		case recorded && fits(topic, in):
			b.bindings = append(b.bindings, binding{in, topic})
		case recorded || remapped || in.Required && !in.Proposes:
			b.lack(name, in, "--remap "+in.Topic+":=")
		}
	}
	if len(proposers) > 0 && (names.Input != "" || !slices.ContainsFunc(b.bindings, func(x binding) bool { return x.input.Proposes })) {
		b.bindProposals(proposers, ports.Outputs)
	}
	if len(b.lacks) > 0 {
		return nil, fmt.Errorf("the recording lacks\n  %s\nIt holds\n%s", strings.Join(b.lacks, "\n  "), inventory(topics))
	}
	return b.bindings, nil
}

func (b *binder) remapping(inputs []machine.Input) (map[string]string, error) {
	remap := map[string]string{}
	var known []string
	for _, in := range inputs {
		known = append(known, b.resolve(in.Topic))
	}
	for _, from := range slices.Sorted(maps.Keys(b.Remap)) {
		if !slices.Contains(known, b.resolve(from)) {
			return nil, fmt.Errorf("cannot remap %q: the profile reads %s", from, strings.Join(known, ", "))
		}
		remap[b.resolve(from)] = b.resolve(b.Remap[from])
	}
	return remap, nil
}

// bindProposals takes the topic that the user names; or else what drove the unshielded robot; or else the only one that fits.
func (b *binder) bindProposals(proposers []*machine.Input, outputs []machine.Output) {
	if b.bindMoves(proposers, outputs) {
		return
	}
	var candidates, drove []binding
	for _, topic := range b.topics {
		i := slices.IndexFunc(proposers, func(in *machine.Input) bool { return fits(topic, in) && b.resolve(in.Topic) == topic.Name })
		if i < 0 {
			i = slices.IndexFunc(proposers, func(in *machine.Input) bool { return fits(topic, in) })
		}
		if i < 0 || b.Input != "" && topic.Name != b.resolve(b.Input) {
			continue
		}
		if b.Input != "" || fits(topic, proposers[0]) { // a stray String is no agent's proposal
			candidates = append(candidates, binding{proposers[i], topic})
		}
		if slices.ContainsFunc(outputs, func(out machine.Output) bool { return out.Actuator && b.resolve(out.Topic) == topic.Name }) {
			drove = append(drove, binding{proposers[i], topic})
		}
	}
	switch {
	case len(drove) > 0:
		b.bindings = append(b.bindings, drove[0])
	case len(candidates) == 1:
		b.bindings = append(b.bindings, candidates[0])
	case b.Input != "":
		b.lack(b.resolve(b.Input), proposers[0], "--input ")
	default:
		b.lack(b.resolve(proposers[0].Topic), proposers[0], "--input ")
	}
}

func (b *binder) find(name string) (bag.Topic, bool) {
	if i := slices.IndexFunc(b.topics, func(topic bag.Topic) bool { return topic.Name == name }); i >= 0 {
		return b.topics[i], true
	}
	return bag.Topic{}, false
}

func (b *binder) lack(name string, in *machine.Input, flag string) {
	line := fmt.Sprintf("%s (%s)", name, in.Type)
	if i := slices.IndexFunc(b.topics, func(topic bag.Topic) bool { return fits(topic, in) }); i >= 0 {
		line += "; try " + flag + b.topics[i].Name
	}
	b.lacks = append(b.lacks, plaintext.Line(line))
}

func inventory(topics []bag.Topic) string {
	if len(topics) == 0 {
		return "  no messages"
	}
	lines := make([]string, len(topics))
	for i, topic := range topics {
		if topic.Encoding != "cdr" {
			topic.Type += " as " + topic.Encoding + ", not CDR"
		}
		lines[i] = plaintext.Line(fmt.Sprintf("  %s (%s) x%d", topic.Name, topic.Type, topic.Count))
	}
	return strings.Join(lines, "\n")
}
