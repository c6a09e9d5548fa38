package core

import (
	"crypto/rand"

	"motionshield/internal/agent"
	"motionshield/internal/route"
)

// addPlanners appends the machines that govern whole plans. They come last, since they act through the others.
func (c *Core) addPlanners(arm agent.Arm) error {
	robot := agent.Robot{Profile: c.profile, World: c.world, Arm: arm, EStop: c.EStop}
	if c.drive != nil {
		robot.Base = c.drive
	}
	if c.profile.Routes != nil {
		robot.Routes = route.NewMachine(c.profile, c.world, c.sink)
		c.machines = append(c.machines, robot.Routes)
	}
	if c.profile.Agents == nil {
		return nil
	}
	desk, err := agent.NewDesk(robot, c.sink, rand.Text)
	c.machines = append(c.machines, desk)
	return err
}

// Desk is where agents ask for things, or nil if the profile has no agents. Use it inside Do.
func (c *Core) Desk() *agent.Desk {
	desk, _ := c.machines[len(c.machines)-1].(*agent.Desk)
	return desk
}
