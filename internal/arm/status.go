package arm

import (
	"fmt"
	"strings"

	"motionshield/internal/machine"
)

// Status implements machine.Machine.
func (m *Machine) Status(now machine.Now) machine.Status {
	status := func(level machine.Level, state, message string) machine.Status {
		return machine.Status{Name: "arm", Level: level, State: state, Message: message}
	}
	if fault, obstructed := m.obstructed(); obstructed {
		return status(machine.Error, "held: "+fault.Rule+" "+fault.Topic, "held: "+fault.Because)
	}
	switch mo := m.motion; {
	case mo != nil && mo.ending != nil:
		return status(machine.Warn, "stopping", "stopping: "+mo.ending.reason)
	case mo != nil && mo.roomyRate == 1 && now.Mono-mo.roomySince >= speedUpDelay/2: // a cap can lapse for a moment at each detection
		return status(machine.Warn, "clear", "clear again, and about to speed up")
	case mo != nil && mo.rate == 0:
		return status(machine.Warn, "paused", "paused on its path: "+explain(&m.restraint))
	case mo != nil && mo.rate < 1:
		return status(machine.Warn, "slowed", fmt.Sprintf("slowed to %.0f%%: %s", 100*mo.rate, explain(&m.restraint)))
	case mo != nil:
		return status(machine.OK, "moving", "moving as asked")
	case m.last.reason != "":
		return status(machine.Warn, "refused", "idle; the last command failed: "+m.last.reason)
	case len(m.model.Body.Nested) > 0:
		return status(machine.OK, "idle", "idle; too close together to be checked against each other: "+strings.Join(m.model.Body.Nested, ", "))
	}
	return status(machine.OK, "idle", "idle")
}
