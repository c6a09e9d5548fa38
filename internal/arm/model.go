package arm

import (
	"errors"
	"fmt"
	"math"
	"path/filepath"

	"motionshield/internal/kinematics"
	"motionshield/internal/profile"
	"motionshield/internal/spline"
	"motionshield/internal/urdf"
)

// Model is the arm that a profile and a robot description make together. It never changes.
type Model struct {
	Body   *kinematics.Body
	Limits spline.Limits
	hand   int // the gripper's link, or else the one that the last joint moves
}

// LoadModel reads the files that the profile names. The description stands in for a URDF file, if it names none.
func LoadModel(p *profile.Profile, description string) (*Model, error) {
	files := urdf.NewLocator(p.File.Dir, map[string]string{})
	for name, dir := range p.Arm.Packages {
		files.Packages[name] = p.Path(dir)
	}
	robot, meshes, err := loadRobot(p.Arm, description, files)
	if err != nil {
		return nil, err
	}
	var exemptions *urdf.Exemptions
	if p.Arm.SRDF != "" {
		path, err := files.Find(p.Arm.SRDF)
		if err != nil {
			return nil, err
		}
		if exemptions, err = urdf.LoadSRDF(path); err != nil {
			return nil, err
		}
	}
	chain, err := kinematics.NewChain(robot, p.Arm.Joints)
	if err != nil {
		return nil, fmt.Errorf("arm.joints: %w", err)
	}
	model := &Model{Limits: spline.Limits{Acceleration: p.Arm.MaxAcceleration}}
	if model.Body, err = kinematics.NewBody(chain, meshes, exemptions); err != nil {
		return nil, err
	}
	return model, errors.Join(model.limitVelocity(p.Arm), model.findHand(p.Arm))
}

func loadRobot(arm *profile.Arm, description string, files urdf.Locator) (*urdf.Robot, urdf.Locator, error) {
	if arm.URDF == "" {
		robot, err := urdf.Parse([]byte(description))
		return robot, files, err
	}
	path, err := files.Find(arm.URDF)
	if err != nil {
		return nil, files, err
	}
	files.Dir = filepath.Dir(path)
	robot, err := urdf.Load(path)
	return robot, files, err
}

func (m *Model) limitVelocity(arm *profile.Arm) error {
	for j, joint := range m.Body.Joints {
		limit := math.Inf(1)
		if joint.Velocity > 0 {
			limit = joint.Velocity
		}
		if arm.MaxVelocity != nil {
			limit = min(limit, arm.MaxVelocity[j])
		}
		if math.IsInf(limit, 1) {
			return fmt.Errorf("the URDF gives joint %q no velocity limit; give arm.max_velocity", joint.Name)
		}
		m.Limits.Velocity = append(m.Limits.Velocity, limit)
	}
	return nil
}

func (m *Model) findHand(arm *profile.Arm) error {
	robot := m.Body.Robot
	m.hand = robot.LinkOn(arm.Joints[len(arm.Joints)-1])
	if g := arm.Gripper; g != nil {
		if m.hand = robot.LinkNamed(g.Link); m.hand < 0 {
			return fmt.Errorf("arm.gripper.link: the robot has no link named %q", g.Link)
		} else if robot.JointNamed(g.Joint) == nil {
			return fmt.Errorf("arm.gripper.joint: the robot has no joint named %q", g.Joint)
		}
	}
	if arm.Support != nil && m.Body.Masses().Total == 0 {
		return errors.New("arm.support needs the links' masses, and the URDF has no <inertial> element")
	}
	return nil
}

// root is the frame in which the arm and its cell are placed.
func (m *Model) root() string { return m.Body.Robot.Links[0].Name }

// inHand reports whether a part belongs to the gripper, or is its load.
func (m *Model) inHand(part *kinematics.Part) bool { return m.Body.Robot.Below(part.Link, m.hand) }

// offBy is the difference of two positions of a joint. Whole turns of a continuous joint do not count.
func (m *Model) offBy(joint int, a, b float64) float64 {
	if m.Body.Joints[joint].Kind == urdf.Continuous {
		return math.Remainder(a-b, 2*math.Pi)
	}
	return a - b
}
