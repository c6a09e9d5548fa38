package sandbox

import (
	"bytes"
	_ "embed"
	"slices"

	"motionshield/internal/armsim"
	"motionshield/internal/profile"
	"motionshield/pkg/msgs"
	"motionshield/pkg/policy"
)

//go:embed arm_agents.yaml
var armSections []byte

// ArmProfile is the simulated arm's profile, with tool paths and an agent.
func ArmProfile() (*profile.Profile, error) {
	p, err := armsim.Profile()
	if err != nil {
		return nil, err
	}
	file := p.File
	file.Text = slices.Concat(bytes.Replace(file.Text, []byte("\npolicy: arm\n"), []byte("\npolicy: agents\n"), 1), armSections)
	return profile.Parse(file)
}

// NewArm starts the simulated arm over its table, on which a block stands with its middle at (0.5, 0.2, 0.06).
func NewArm(p *profile.Profile, rules *policy.Policy) (*Sandbox, error) {
	rig, err := armsim.New(p, rules, armsim.Description(), armsim.Home())
	if err != nil {
		return nil, err
	}
	const side, height = 0.04, 0.12
	rig.Objects = []msgs.Detection3D{armsim.Detection("block", [3]float64{0.5, 0.2, height / 2}, [3]float64{side, side, height})}
	rig.Grasped = side / 2
	s := &Sandbox{Core: rig.Core, Arm: rig, simulation: rig}
	s.Step(warmUp)
	return s, nil
}
