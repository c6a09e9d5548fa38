package kinematics

import "motionshield/internal/geom"

// Masses is the weight of a robot and of whatever is added to it, ready to be placed.
type Masses struct {
	chain   *Chain
	Total   float64
	moments []geom.Vec3 // mass × centre, for each frame
	masses  []float64
	levers  []float64 // mass × lever, for each joint
}

// Masses gathers the links' inertial elements.
func (c *Chain) Masses() *Masses {
	m := &Masses{
		chain: c, moments: make([]geom.Vec3, len(c.frames)), masses: make([]float64, len(c.frames)), levers: make([]float64, len(c.Joints)),
	}
	for i, link := range c.Robot.Links {
		m.Add(i, link.CentreOfMass, link.Mass)
	}
	return m
}

// Add fixes a mass to a point of a link.
func (m *Masses) Add(link int, centre geom.Vec3, mass float64) {
	mount := m.chain.mounts[link]
	centre = mount.offset.Apply(centre)
	m.Total += mass
	m.masses[mount.frame] += mass
	m.moments[mount.frame] = m.moments[mount.frame].Add(centre.Scale(mass))
	for joint, lever := range m.chain.byJoint(m.chain.levers(mount.frame, centre, 0)) {
		m.levers[joint] += mass * lever
	}
}

// Centre is the centre of mass in a posture.
func (m *Masses) Centre(posture Posture) geom.Vec3 {
	var sum geom.Vec3
	for i, pose := range posture {
		sum = sum.Add(pose.At.Scale(m.masses[i])).Add(pose.Axes.Apply(m.moments[i]))
	}
	return sum.Scale(1 / m.Total)
}

// Levers bound how far the centre moves per unit of each joint.
func (m *Masses) Levers() []float64 {
	levers := make([]float64, len(m.levers))
	for j, lever := range m.levers {
		levers[j] = lever / m.Total
	}
	return levers
}
