// Package armdemo plays a short story with the simulated arm, and checks that it goes as told.
package armdemo

import (
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"time"

	"motionshield/internal/armsim"
	"motionshield/pkg/msgs"
	"motionshield/pkg/policy"
)

const (
	stride       = 20 * time.Millisecond
	walkingSpeed = 1.0 // m/s
)

// Scene is one request and how it ended.
type Scene struct {
	Title    string `json:"title"`
	Outcome  string `json:"outcome"`
	Expected bool   `json:"expected"`
}

type story struct {
	*armsim.Rig
	out    io.Writer
	state  string
	scenes []Scene
}

// Play tells the story to out as it happens.
func Play(out io.Writer) ([]Scene, error) {
	p, err := armsim.Profile()
	if err != nil {
		return nil, err
	}
	rules, err := policy.Load(p.PolicyName())
	if err != nil {
		return nil, err
	}
	s := &story{out: out}
	if s.Rig, err = armsim.New(p, rules, armsim.Description(), armsim.Home()); err != nil {
		return nil, err
	}
	s.OnStep = s.narrate
	s.scene("The planner asks for a swing in 0.3 s", msgs.GoalSucceeded, func() *armsim.Goal { return s.swing(-1, 0.3) })
	s.scene("It asks to swing through the inspection station", msgs.GoalAborted, func() *armsim.Goal { return s.swing(-2.9, 3) })
	s.scene("A person walks up in mid-move, waits and leaves", msgs.GoalSucceeded, s.visit)
	s.scene("It asks to grasp a knife", msgs.GoalAborted, func() *armsim.Goal { return s.grasp("knife") })
	s.scene("It asks to grasp a glass with all its force", msgs.GoalSucceeded, func() *armsim.Goal {
		goal := s.grasp("glass")
		goal.Wait()
		s.say("the gripper was sent %.0f N", s.GripEffort)
		return goal
	})
	s.scene("It asks to let go in mid-air", msgs.GoalAborted, func() *armsim.Goal { return s.Grip(p.Arm.Gripper.Open, 0) })
	return s.scenes, nil
}

func (s *story) say(format string, args ...any) {
	fmt.Fprintf(s.out, "  %5.2f s  %s\n", s.Time.Seconds(), fmt.Sprintf(format, args...))
}

func (s *story) narrate() {
	if status := s.Core.Statuses(s.Now())[0]; status.State != s.state && s.Core.Arm().Moving() && status.State != "idle" {
		s.say("%s", status.Message)
		s.state = status.State
	}
}

func (s *story) scene(title string, expected int8, play func() *armsim.Goal) {
	fmt.Fprintf(s.out, "\n%s\n", title)
	s.state = ""
	status, outcome := play().Wait(), "done"
	if status != msgs.GoalSucceeded {
		outcome = strings.TrimPrefix(s.Core.Statuses(s.Now())[0].Message, "idle; ")
	}
	s.say("%s", outcome)
	s.scenes = append(s.scenes, Scene{title, outcome, status == expected})
}

func (s *story) swing(pan, seconds float64) *armsim.Goal {
	to := slices.Clone(s.Position)
	to[0] = pan
	return s.Follow(s.Move(to, time.Duration(seconds*float64(time.Second))))
}

func (s *story) visit() *armsim.Goal {
	const far, near, wait = 3.2, 1.0, 1.5 // m, m, s
	goal, walk := s.swing(1.5, 4), (far-near)/walkingSpeed
	for t := 0.0; t < 2*walk+wait; t += stride.Seconds() {
		s.People = []msgs.Detection3D{armsim.Person(0, near+walkingSpeed*max(0, math.Abs(t-walk-wait/2)-wait/2))}
		s.Run(stride)
	}
	s.People = nil
	return goal
}

func (s *story) grasp(class string) *armsim.Goal {
	at := s.Core.Arm().ToolAt(s.Position).At
	s.Objects, s.Grasped = []msgs.Detection3D{armsim.Detection(class, [3]float64{at.X, at.Y, at.Z}, [3]float64{0.04, 0.04, 0.04})}, 0.02
	s.Run(time.Second / 2)
	return s.Grip(0, 0)
}
