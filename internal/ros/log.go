//go:build ros

package ros

import (
	"time"

	"github.com/tiiuae/rclgo/pkg/rclgo"

	"motionshield/internal/plaintext"
)

// Severity grades a line of the log.
type Severity = rclgo.LogSeverity

// Severities.
const (
	Info  = rclgo.LogSeverityInfo
	Warn  = rclgo.LogSeverityWarn
	Error = rclgo.LogSeverityError
)

const (
	maxQueuedLines = 256
	drainTimeout   = time.Second
)

type line struct {
	severity Severity
	text     string
}

// Say logs one line to the console, ROS's log file and /rosout. It never waits: if the console is stuck, lines are lost.
func (n *Node) Say(severity Severity, text string) {
	select {
	case n.lines <- line{severity, text}:
	default:
	}
}

func (n *Node) startLog() {
	n.lines = make(chan line, maxQueuedLines)
	drained := make(chan struct{})
	go func() {
		defer close(drained)
		for l := range n.lines {
			_ = n.node.Logger().Log(l.severity, plaintext.Line(l.text)) // a failing log has nowhere to say so
		}
	}()
	n.drainLog = func() bool {
		close(n.lines)
		select {
		case <-drained:
			return true
		case <-time.After(drainTimeout):
			return false
		}
	}
}
