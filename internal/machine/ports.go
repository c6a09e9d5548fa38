package machine

import "motionshield/pkg/msgs"

// Ports lists what a driver must connect. Names are as before remapping; types are like "sensor_msgs/msg/LaserScan".
type Ports struct {
	Inputs   []Input
	Outputs  []Output
	Services []Service
	Clients  []Client
}

// Delivery says what a topic needs from the transport. Every input hears reliable and best-effort publishers.
type Delivery uint8

// Deliveries.
const (
	Newest   Delivery = iota // only the latest message matters
	Queued                   // every message matters
	Latched                  // transient local
	Switched                 // every message matters, from volatile and transient-local publishers alike
)

// Input is a subscription. Exactly one of Receive and Reduce is set; neither keeps cdr after it returns.
type Input struct {
	Topic, Type string
	Delivery    Delivery
	// Required is true where silence holds the robot.
	Required bool
	// Proposes is true where the messages are proposals, not evidence.
	Proposes bool
	Receive  func(now Now, cdr []byte)
	// Reduce does the heavy work on a large message, and may run on a thread of its own, one call at a time.
	// What it returns is then run as an event.
	Reduce func(cdr []byte) func(now Now)
}

// Deliver hands a message to the input on the caller's thread.
func (in *Input) Deliver(now Now, cdr []byte) {
	if in.Reduce != nil {
		in.Reduce(cdr)(now)
		return
	}
	in.Receive(now, cdr)
}

// Output is a publication.
type Output struct {
	Topic, Type string
	Delivery    Delivery
	// Actuator is true where the topic moves the robot, so that any other publisher on it is a bypass.
	Actuator bool
	// LastWill is the stop for the dead man to publish once, on an actuator that a zero does not stop.
	// It returns nil while there is nothing to stop.
	LastWill func(now Now) msgs.Message
	// Surveyed, if set, is told from time to time whether the shield is the topic's only publisher. Only the node calls it.
	Surveyed func(now Now, alone bool)
	// Overridden says that the dead man has published an announced will, perhaps after the command. Run it as an event.
	Overridden func(now Now)
}

// Service is a server. Serve calls reply once, then or during a later event.
type Service struct {
	Name, Type string
	Serve      func(now Now, request []byte, reply func(response msgs.Message))
}

// Client is a service that the machine calls.
type Client struct {
	Name, Type string
	// LastWill is the request for the dead man to send once. It returns nil while there is nothing to stop.
	LastWill func(now Now) msgs.Message
}

// Add appends another set of ports.
func (p *Ports) Add(more Ports) {
	p.Inputs = append(p.Inputs, more.Inputs...)
	p.Outputs = append(p.Outputs, more.Outputs...)
	p.Services = append(p.Services, more.Services...)
	p.Clients = append(p.Clients, more.Clients...)
}

// Wills serializes each last will, under the name that resolve gives its port. It is nil if there is none.
func (p *Ports) Wills(now Now, resolve func(name string) string) (wills map[string][]byte) {
	add := func(name string, lastWill func(Now) msgs.Message) {
		if lastWill == nil {
			return
		} else if will := lastWill(now); will != nil {
			if wills == nil {
				wills = map[string][]byte{}
			}
			wills[resolve(name)] = msgs.Append(nil, will)
		}
	}
	for _, output := range p.Outputs {
		add(output.Topic, output.LastWill)
	}
	for _, client := range p.Clients {
		add(client.Name, client.LastWill)
	}
	return wills
}

// Override calls each output's Overridden.
func (p *Ports) Override(now Now) {
	for _, output := range p.Outputs {
		if output.Overridden != nil {
			output.Overridden(now)
		}
	}
}
