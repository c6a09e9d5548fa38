package core

// addMachines appends the machines that follow the base's.
func (c *Core) addMachines() error { return c.addPlanners(nil) }
