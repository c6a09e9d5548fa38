package arm_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"motionshield/internal/armsim"
	"motionshield/internal/profile"
	"motionshield/internal/yamlfile"
	"motionshield/pkg/msgs"
)

// moveItSettings has the parameters that Humble's MoveIt reads. MoveIt ignores a misspelt one; decoding does not.
type moveItSettings struct {
	Plugin    string `yaml:"moveit_controller_manager"`
	Execution struct {
		Monitoring     bool    `yaml:"execution_duration_monitoring"`
		Scaling        float64 `yaml:"allowed_execution_duration_scaling"`
		Margin         float64 `yaml:"allowed_goal_duration_margin"`
		StartTolerance float64 `yaml:"allowed_start_tolerance"`
	} `yaml:"trajectory_execution"`
	Manager struct {
		Names       []string                    `yaml:"controller_names"`
		Controllers map[string]moveItController `yaml:",inline"`
	} `yaml:"moveit_simple_controller_manager"`
}

type moveItController struct {
	Type     string   `yaml:"type"`
	ActionNS string   `yaml:"action_ns"`
	Default  bool     `yaml:"default"`
	Joints   []string `yaml:"joints"`
}

func moveItDefaults() (s moveItSettings) {
	s.Execution.Monitoring, s.Execution.Scaling, s.Execution.Margin, s.Execution.StartTolerance = true, 1.1, 0.5, 0.01
	return s
}

// patience is how long MoveIt lets a plan run before it cancels it.
func (s moveItSettings) patience(planned float64) float64 {
	if !s.Execution.Monitoring {
		return math.Inf(1)
	}
	return planned*s.Execution.Scaling + s.Execution.Margin
}

func shippedSettings(t *testing.T, robot string) moveItSettings {
	path, settings := "../../launch/moveit/"+robot+"_controllers.yaml", moveItDefaults()
	text, err := yamlfile.Read(path)
	require.NoError(t, err)
	require.NoError(t, yamlfile.Decode(path, text, &settings))
	return settings
}

func TestMoveItsSettingsPointItAtTheStockProfiles(t *testing.T) {
	for _, robot := range []string{"panda", "so101"} {
		p, err := profile.Load(robot)
		require.NoError(t, err)
		settings := shippedSettings(t, robot)
		assert.Equal(t, "moveit_simple_controller_manager/MoveItSimpleControllerManager", settings.Plugin)
		assert.Equal(t, []string{p.Arm.Name, p.Arm.Gripper.Name}, settings.Manager.Names)
		assert.Equal(t, map[string]moveItController{
			p.Arm.Name:         {"FollowJointTrajectory", "follow_joint_trajectory", true, p.Arm.Joints},
			p.Arm.Gripper.Name: {"GripperCommand", "gripper_cmd", true, []string{p.Arm.Gripper.Joint}},
		}, settings.Manager.Controllers)
		assert.Equal(t, p.Arm.StartTolerance, settings.Execution.StartTolerance, "a start that MoveIt accepts, the shield does too")
	}
}

func TestMoveItsSettingsOutlastASlowedAndHeldMove(t *testing.T) {
	const planned, longestRetiming = 1.2, 3600
	r := start(t)
	r.People = []msgs.Detection3D{armsim.Person(0, 2.1)}
	r.settle()
	began, goal := r.Time, r.move(pose(pan, 1), planned)
	r.Run(seconds(0.5))
	r.People = []msgs.Detection3D{armsim.Person(0, 1)}
	r.Run(r.profile.Arm.MaxHold.Duration() - seconds(1))
	r.People = nil
	r.succeeds(goal)
	took := (r.Time - began).Seconds()
	assert.Greater(t, took, moveItDefaults().patience(planned))
	for _, robot := range []string{"panda", "so101"} {
		assert.Greater(t, shippedSettings(t, robot).patience(planned), took+longestRetiming, robot)
	}
}
