//go:build ros

package main

import (
	"context"
	"errors"
	"fmt"
	"math"
	"syscall"
	"time"

	"gopkg.in/yaml.v3"

	"motionshield/internal/action"
	"motionshield/internal/armsim"
	"motionshield/internal/machine"
	"motionshield/internal/ros"
	"motionshield/pkg/msgs"
)

const (
	moveTime    = 800 * time.Millisecond
	servoPeriod = 34 * time.Millisecond
)

// measureArm times each of an arm's interfaces, with trajectories and a cell of the usual size and of ten times that.
func (p *probe) measureArm() error {
	for _, scale := range []int{1, 10} {
		if err := p.timeArm(100*scale, 20*scale, servoPeriod/time.Duration(scale)); err != nil {
			return err
		}
	}
	return nil
}

func armSettings(obstacles int) (s settings) {
	must(0, yaml.Unmarshal(must(armsim.Profile()).File.Text, &s))
	arm := s["arm"].(settings)
	delete(s, "people")
	delete(arm, "objects")
	arm["gripper"].(settings)["assumed_object"] = "block"
	for i := range obstacles - 1 { // on a ring, 0.2 m outside the hand's
		y, x := math.Sincos(2 * math.Pi * float64(i) / float64(obstacles))
		arm.add("obstacles", "{name: box%d, min: [%f, %f, 0], max: [%f, %f, 0.4]}", i, 0.75*x-0.03, 0.75*y-0.03, 0.75*x+0.03, 0.75*y+0.03)
	}
	return s
}

func (p *probe) timeArm(points, obstacles int, streamPeriod time.Duration) (err error) {
	node, err := ros.Open("arm", ros.Ordinary, nil)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, node.Close()) }()
	a, profile := newArmPeer(node), armSettings(obstacles).write(p.folder)
	defer p.startNode("shield_deadman", profile).end(syscall.SIGINT)
	shield := p.startNode("shield_node", profile)
	defer shield.end(syscall.SIGINT)
	err = ros.Together(p.ctx, node.Spin, a.run, func(context.Context) error {
		for began := time.Now(); !a.follow(2).succeeded || !a.grip(0.04).succeeded; time.Sleep(200 * time.Millisecond) {
			if time.Since(began) > patience {
				return errors.New("no goal succeeded")
			}
		}
		fmt.Printf("%d obstacles, %d trials; median and worst\n", obstacles, p.trials)
		rows := []struct {
			title string
			trial func(i int) armTrial
		}{
			{fmt.Sprintf("action, %d points", points), func(int) armTrial { return a.follow(points) }},
			{fmt.Sprintf("topic, %d points", points), func(int) armTrial { return a.publish(a.swing(points), moveTime+200*time.Millisecond) }},
			{fmt.Sprintf("topic, a point every %v", streamPeriod), func(int) armTrial { return a.publish(a.jog(), streamPeriod) }},
			{"gripper", func(i int) armTrial { return a.grip(0.04 * float64(i%2)) }},
		}
		for _, row := range rows {
			var trials []armTrial
			for i := range p.trials {
				trials = append(trials, row.trial(i))
			}
			p.reportArm(row.title, trials)
			time.Sleep(500 * time.Millisecond)
		}
		return nil
	})
	if err != nil {
		return fmt.Errorf("%w\n%s", err, shield.output())
	}
	return nil
}

func (p *probe) reportArm(title string, trials []armTrial) {
	var commands, results []time.Duration
	for _, trial := range trials {
		if trial.succeeded {
			commands, results = append(commands, trial.command), append(results, trial.result)
		}
	}
	figures := func(name string, samples []time.Duration) string {
		if len(samples) == 0 || percentile(samples, 100) == 0 {
			return ""
		}
		return fmt.Sprintf("; to %s %v, %v", name, percentile(samples, 50), percentile(samples, 100))
	}
	p.report(len(commands) == len(trials), "%s: %d passed%s%s", title, len(commands), figures("the controller", commands), figures("the result, less the move", results))
}

// armTrial counts from the sending of a command.
type armTrial struct {
	succeeded       bool
	command, result time.Duration
}

// swing turns the first joint by 0.4 rad, towards its zero and past it.
func (a *armPeer) swing(points int) *msgs.JointTrajectory {
	from := a.position()
	trajectory, turn := &msgs.JointTrajectory{JointNames: a.joints}, -math.Copysign(0.4, from[0])
	for i := range points {
		u := float64(i) / float64(points-1)
		point := msgs.JointTrajectoryPoint{Positions: armsim.Home(), Velocities: make([]float64, len(from)), TimeFromStart: msgs.TimeOf(time.Duration(u * float64(moveTime)))}
		point.Positions[0], point.Velocities[0] = from[0]+turn*u*u*(3-2*u), turn*6*u*(1-u)/moveTime.Seconds()
		trajectory.Points = append(trajectory.Points, point)
	}
	return trajectory
}

func (a *armPeer) jog() *msgs.JointTrajectory {
	point := msgs.JointTrajectoryPoint{Positions: a.position(), Velocities: make([]float64, len(a.joints)), TimeFromStart: msgs.TimeOf(servoPeriod)}
	point.Positions[0], point.Velocities[0] = point.Positions[0]+0.2*servoPeriod.Seconds(), 0.2
	return &msgs.JointTrajectory{JointNames: a.joints, Points: []msgs.JointTrajectoryPoint{point}}
}

func (a *armPeer) publish(trajectory *msgs.JointTrajectory, pause time.Duration) (trial armTrial) {
	sent := a.begin()
	a.Publish(shieldedTopic, trajectory)
	trial.command, trial.succeeded = a.firstCommand(sent)
	time.Sleep(time.Until(sent.Add(pause)))
	return trial
}

func (a *armPeer) follow(points int) armTrial {
	trial := a.call(a.follower, &msgs.FollowJointTrajectoryGoal{Trajectory: *a.swing(points)}, &msgs.FollowJointTrajectoryResult{})
	trial.result -= moveTime
	return trial
}

func (a *armPeer) grip(position float64) armTrial {
	time.Sleep(30 * time.Millisecond) // for the fingers to be reported
	return a.call(a.gripper, &msgs.GripperCommandGoal{Command: msgs.GripperCommand{Position: position}}, &msgs.GripperCommandResult{})
}

func (a *armPeer) call(client *action.Client, goal, result msgs.Message) (trial armTrial) {
	ended, sent := make(chan armTrial, 1), a.begin()
	a.do(func(now machine.Now) {
		client.Send(now, goal, result, func(_ machine.Now, end action.Outcome) {
			ended <- armTrial{succeeded: end.Succeeded, result: time.Since(sent)}
		})
	})
	select {
	case trial = <-ended:
		trial.command, _ = a.firstCommand(sent)
	case <-time.After(3 * moveTime):
	}
	return trial
}
