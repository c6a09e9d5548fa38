package profile

// Actuator is a topic that moves the robot.
type Actuator struct{ Topic, Type string }

// Actuators lists the topics that the dead man guards.
func (p *Profile) Actuators() (actuators []Actuator) {
	if p.Base != nil {
		actuators = append(actuators, Actuator{p.Output.Topic, "geometry_msgs/msg/" + p.Output.Type})
	}
	if p.Arm != nil {
		actuators = append(actuators, Actuator{p.Arm.TrajectoryTopic(), "trajectory_msgs/msg/JointTrajectory"})
	}
	return actuators
}
