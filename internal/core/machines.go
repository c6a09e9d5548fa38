package core

import "motionshield/internal/arm"

// addMachines appends the machines that follow the base's.
func (c *Core) addMachines() error {
	if c.profile.Arm == nil {
		return c.addPlanners(nil)
	}
	guard, err := arm.New(c.profile, c.world, c.sink)
	if err != nil {
		return err
	}
	c.machines = append(c.machines, guard)
	return c.addPlanners(guard)
}

// Arm is the arm's machine, or nil if the profile has no arm.
func (c *Core) Arm() *arm.Machine {
	for _, m := range c.machines {
		if guard, ok := m.(*arm.Machine); ok {
			return guard
		}
	}
	return nil
}
