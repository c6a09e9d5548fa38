package armsim

import (
	"motionshield/internal/deadman"
	"motionshield/internal/machine"
	"motionshield/pkg/msgs"
)

// deadMan is the real dead man's state, joined to the shield without delay.
type deadMan struct {
	deadman.Watch
	pending  bool // the shield owes it a heartbeat
	reported int  // overrides that the shield has been told of
}

// Announce implements machine.Sink.
func (r *Rig) Announce(now machine.Now, output string) {
	if r.deadMan.pending = output != ""; r.sends() {
		wills := r.ports.Wills(now, func(name string) string { return name })
		if !r.Silent[deadman.HeartbeatTopic] {
			r.deadMan.Hear(r.Time, deadman.Heartbeat{Shield: "simulated", Wills: wills, Pending: output})
		}
	}
	if output != "" && r.OnAnnounced != nil {
		r.OnAnnounced()
	}
}

// endEvent tells the dead man that an announced command has left.
func (r *Rig) endEvent() {
	if r.deadMan.pending && !r.Hung {
		r.Announce(r.Now(), "")
	}
}

func (r *Rig) playDeadMan() {
	d := &r.deadMan
	r.endEvent()
	wills := d.Due(r.Time).Wills
	if will := wills[r.profile.Arm.TrajectoryTopic()]; will != nil {
		r.toController(will)
	}
	for _, client := range r.ports.Clients {
		if will := wills[client.Name]; will != nil {
			r.toServer(client.Name, will, func(msgs.Message) {})
		}
	}
	if d.Overrides() > d.reported && !r.Hung && !r.Silent[deadman.ConfirmationTopic] {
		d.reported = d.Overrides()
		r.Core.Do(r.Now(), func() { r.ports.Override(r.Now()) })
	}
}
