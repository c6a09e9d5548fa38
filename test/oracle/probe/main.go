// Command probe answers the arm oracle's questions, a JSON line for a JSON line.
//
//	probe poses URDF      joint positions by name in, every link's pose out
//	probe admit PROFILE   a start, boxes and a trajectory in, what the controller is sent out
package main

import (
	"encoding/json"
	"errors"
	"io"
	"log"
	"maps"
	"os"
	"slices"
	"time"

	"motionshield/internal/armsim"
	"motionshield/internal/geom"
	"motionshield/internal/kinematics"
	"motionshield/internal/profile"
	"motionshield/internal/urdf"
	"motionshield/pkg/msgs"
	"motionshield/pkg/policy"
)

func main() {
	modes := map[string]func(string) error{"poses": poses, "admit": admit}
	if len(os.Args) != 3 || modes[os.Args[1]] == nil {
		log.Fatal("usage: probe poses URDF | probe admit PROFILE")
	}
	if err := modes[os.Args[1]](os.Args[2]); !errors.Is(err, io.EOF) {
		log.Fatal(err)
	}
}

func serve[Question any](answer func(Question) (any, error)) error {
	in, out := json.NewDecoder(os.Stdin), json.NewEncoder(os.Stdout)
	for {
		var question Question
		if err := in.Decode(&question); err != nil {
			return err
		}
		reply, err := answer(question)
		if err = errors.Join(err, out.Encode(reply)); err != nil {
			return err
		}
	}
}

func poses(path string) error {
	robot, err := urdf.Load(path)
	if err != nil {
		return err
	}
	return serve(func(byName map[string]float64) (any, error) {
		names, positions := slices.Sorted(maps.Keys(byName)), []float64{}
		for _, name := range names {
			positions = append(positions, byName[name])
		}
		chain, err := kinematics.NewChain(robot, names)
		if err != nil {
			return nil, err
		}
		placed := map[string]geom.Pose3{}
		for i, link := range robot.Links {
			placed[link.Name] = chain.LinkPose(chain.Place(positions, nil), i)
		}
		return placed, nil
	})
}

type proposal struct {
	Start      []float64
	Boxes      []msgs.Detection3D
	Trajectory msgs.JointTrajectory
}

func admit(path string) error {
	p, err := profile.Load(path)
	if err != nil {
		return err
	}
	rules, err := policy.Load(p.PolicyName())
	if err != nil {
		return err
	}
	rig, err := armsim.New(p, rules, "", make([]float64, len(p.Arm.Joints)))
	if err != nil {
		return err
	}
	rig.Stalled = true // the arm is only ever put at each start
	guard := rig.Core.Arm()
	return serve(func(asked proposal) (any, error) {
		guard.Stop(rig.Now())
		rig.Position, rig.Objects, rig.OnPublish = asked.Start, asked.Boxes, nil
		rig.Run(100 * time.Millisecond)
		if !rig.RunUntil(time.Minute, func() bool { return !guard.Moving() }) {
			return nil, errors.New("the last trajectory did not end")
		}
		var sent *msgs.JointTrajectory
		rig.OnPublish = func(_ string, message msgs.Message) { sent, _ = message.(*msgs.JointTrajectory) }
		reason := guard.Propose(rig.Now(), "oracle", &asked.Trajectory, false).Reason()
		return map[string]any{"sent": sent, "reason": reason, "nested": guard.Model().Body.Nested}, nil
	})
}
