package core

import (
	"motionshield/internal/machine"
	"motionshield/internal/profile"
	"motionshield/pkg/msgs"
	"motionshield/pkg/perception"
)

// connect lists the ports of the world and of every machine.
func (c *Core) connect() error {
	for _, m := range c.machines {
		c.ports.Add(c.timed(m.Ports()))
	}
	c.connectEStop()
	c.connectFrames("/tf", machine.Queued)
	c.connectFrames("/tf_static", machine.Latched)
	w, p := c.world, c.profile
	if p.Base != nil {
		sense(c, &w.Odometry.Feed, w.ReadOdometry)
	}
	for _, s := range w.Sources {
		c.connectSource(s)
	}
	if p.People != nil && p.People.Type == profile.Detections {
		sense(c, &w.Tracker, w.ReadDetections)
	} else if p.People != nil && p.People.Type == profile.Poses {
		sense(c, &w.Tracker, w.ReadPoses)
	}
	if p.Docking != nil && len(w.Sources) > 0 {
		sense(c, &perception.Feed{Topic: p.Docking.Topic}, w.ReadDock).Required = false
	}
	return c.connectFacts()
}

// timed moves the world's clock ahead of each of a machine's events.
func (c *Core) timed(ports machine.Ports) machine.Ports {
	for i, in := range ports.Inputs {
		if in.Reduce != nil {
			ports.Inputs[i].Reduce = func(cdr []byte) func(machine.Now) {
				apply := in.Reduce(cdr)
				return func(now machine.Now) { c.Do(now, func() { apply(now) }) }
			}
			continue
		}
		ports.Inputs[i].Receive = func(now machine.Now, cdr []byte) {
			c.world.Advance(now)
			in.Receive(now, cdr)
		}
	}
	for i, service := range ports.Services {
		ports.Services[i].Serve = func(now machine.Now, request []byte, reply func(msgs.Message)) {
			c.Do(now, func() { service.Serve(now, request, reply) })
		}
	}
	return ports
}

func (c *Core) listen(in machine.Input) *machine.Input {
	c.ports.Inputs = append(c.ports.Inputs, in)
	return &c.ports.Inputs[len(c.ports.Inputs)-1]
}

// sense subscribes to evidence. A message that does not decode breaks its feed.
func sense[T any, M interface {
	*T
	msgs.Message
}](c *Core, feed *perception.Feed, read func(M)) *machine.Input {
	message := M(new(T))
	return c.listen(machine.Input{Topic: feed.Topic, Type: message.TypeName(), Required: true, Receive: func(now machine.Now, cdr []byte) {
		c.change(now, func() {
			if err := msgs.Unmarshal(cdr, message); err != nil {
				feed.Break(perception.InvalidRule, "is malformed: %v", err)
				return
			}
			read(message)
		})
	}})
}

func (c *Core) connectSource(s *perception.Source) {
	switch w := c.world; s.Settings.Type {
	case profile.Scan:
		sense(c, &s.Feed, func(m *msgs.LaserScan) { w.ReadScan(s, m) })
	case profile.Range:
		sense(c, &s.Feed, func(m *msgs.Range) { w.ReadRange(s, m) })
	case profile.Grid:
		sense(c, &s.Feed, func(m *msgs.OccupancyGrid) { w.ReadGrid(s, m) })
	case profile.Cloud:
		reducer := w.NewCloudReducer(s)
		c.listen(machine.Input{Topic: s.Topic, Type: (&msgs.PointCloud2{}).TypeName(), Required: true, Reduce: func(cdr []byte) func(machine.Now) {
			apply := reducer.Reduce(cdr)
			return func(now machine.Now) { c.change(now, apply) }
		}})
	}
}

// connectFrames stores transforms. Only zones in the map frame make them worth deciding again on.
func (c *Core) connectFrames(topic string, delivery machine.Delivery) {
	message := &msgs.TFMessage{}
	c.listen(machine.Input{Topic: topic, Type: message.TypeName(), Delivery: delivery, Receive: func(now machine.Now, cdr []byte) {
		if c.world.Advance(now); msgs.Unmarshal(cdr, message) == nil {
			c.world.Frames.Update(message, delivery == machine.Latched)
		}
		if c.drive != nil && c.world.HasMapZones() {
			c.drive.Redecide(now)
		}
	}})
}

// connectEStop latches on true, and on a message that cannot be read. False releases nothing: only ~/reset does.
func (c *Core) connectEStop() {
	pressed := &msgs.Bool{}
	c.listen(machine.Input{Topic: "~/estop", Type: pressed.TypeName(), Delivery: machine.Switched, Receive: func(now machine.Now, cdr []byte) {
		if msgs.Unmarshal(cdr, pressed) != nil || pressed.Data {
			c.EStop(now)
		}
	}})
	c.ports.Services = append(c.ports.Services, machine.Service{
		Name: "~/reset", Type: "std_srvs/srv/Trigger",
		Serve: func(now machine.Now, _ []byte, reply func(msgs.Message)) {
			c.latch(now, false)
			reply(&msgs.TriggerResponse{Success: true, Message: "the emergency stop is released; motion needs a new command"})
		},
	})
}
