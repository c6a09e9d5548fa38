//go:build ros

package ros

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"regexp"
	"syscall"

	"motionshield/internal/plaintext"
)

// ErrFinding makes Main return 1 and print nothing.
var ErrFinding = errors.New("finding")

// stackTrace is what rclgo adds to each error: a trace, padded with NULs.
var stackTrace = regexp.MustCompile(`\ngoroutine \d+ \[running\]:[^\x00]*\x00*\n?`)

// Main runs a program as a node, until a signal ends its context, and returns its exit status.
func Main(name string, transport Transport, args []string, program func(context.Context, *Node) error) int {
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT)
	defer stop()
	signal.Ignore(syscall.SIGPIPE) // a closed console must not end the process before its stop is out
	node, err := Open(name, transport, args)
	if err == nil {
		err = errors.Join(program(ctx, node), node.Close())
	}
	switch {
	case err == nil:
		return 0
	case errors.Is(err, ErrFinding):
		return 1
	}
	fmt.Fprintf(os.Stderr, "%s: %s\n", name, plaintext.Lines(stackTrace.ReplaceAllString(err.Error(), "")))
	return 2
}
