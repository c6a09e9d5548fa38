//go:build ros

package node

import (
	"errors"
	"maps"
	"strings"
	"time"

	"motionshield/internal/machine"
	"motionshield/internal/pin"
	"motionshield/internal/profile"
	"motionshield/internal/ros"
	"motionshield/internal/version"
	"motionshield/pkg/msgs"
)

func (n *Node) parameters() parameters {
	loaded := n.rules.Load()
	all := parameters{
		"config": n.config, "pin": n.pin, "key_file": n.keyFile, "use_sim_time": n.clock.Simulated != nil,
		"version": version.String(), "digest": loaded.Digest,
	}
	all.addSettings(loaded.Settings)
	return all
}

func (n *Node) checkParameters() error { return n.parameters().accept(n.ros.Parameters()) }

// serveSettings offers the parameter services and ~/reload, on a thread that a slow proof may occupy.
func (n *Node) serveSettings() error {
	loop, err := n.ros.NewLoop()
	if err != nil {
		return err
	}
	return errors.Join(
		serve(n, loop, "~/list_parameters", parameters.list),
		serve(n, loop, "~/get_parameters", parameters.get),
		serve(n, loop, "~/get_parameter_types", parameters.types),
		serve(n, loop, "~/describe_parameters", parameters.describe),
		serve(n, loop, "~/set_parameters", parameters.set),
		serve(n, loop, "~/set_parameters_atomically", parameters.setAtomically),
		serve(n, loop, "~/reload", func(parameters, *msgs.TriggerRequest) msgs.Message { return n.reload() }),
	)
}

func serve[Request any, Pointer interface {
	*Request
	msgs.Message
}](n *Node, loop *ros.Loop, name string, answer func(parameters, Pointer) msgs.Message) error {
	typeName := strings.TrimSuffix(Pointer(new(Request)).TypeName(), "_Request")
	return loop.Serve(name, typeName, func(cdr []byte, reply ros.Reply) {
		request := Pointer(new(Request))
		err := msgs.Unmarshal(cdr, request)
		if err == nil {
			err = reply(msgs.Append(nil, answer(n.parameters(), request)))
		}
		n.sink.complain(name, err)
	})
}

// reload swaps in the policy as it now is on disk. Any failure keeps the old one.
func (n *Node) reload() *msgs.TriggerResponse {
	loaded, err := n.loadRules()
	if err == nil {
		err = n.checkProfileUnchanged(loaded)
	}
	if err == nil {
		err = errors.New("the shield is not running")
		n.Do(func(now machine.Now) {
			if err = n.core.Reload(now, loaded.policy); err == nil && n.sink.record != nil {
				n.sink.record.Reconfigured(time.Now(), loaded.Digest)
			}
		})
	}
	if err != nil {
		refusal := "the old policy stays: " + err.Error()
		n.ros.Say(ros.Error, refusal)
		n.sink.note(refusal)
		return &msgs.TriggerResponse{Message: refusal}
	}
	n.rules.Store(loaded)
	n.ros.Say(ros.Info, "reloaded the policy, "+loaded.Digest)
	return &msgs.TriggerResponse{Success: true, Message: loaded.Digest}
}

// checkProfileUnchanged keeps a reload from seeming to apply a new limit in the profile.
func (n *Node) checkProfileUnchanged(loaded *rules) error {
	onDisk, err := profile.Load(n.config)
	if err != nil {
		return err
	}
	pinned, err := pin.Of(onDisk, loaded.policy, n.key)
	if err != nil {
		return err
	}
	inForce := maps.Clone(n.rules.Load().Settings)
	inForce["policy"] = pinned.Settings["policy"]
	if !maps.Equal(pinned.Settings, inForce) || onDisk.Policy != n.profile.Policy {
		return errors.New("the profile, or a file that it names, has changed too, which takes a restart")
	}
	return nil
}
