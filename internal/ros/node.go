//go:build ros

package ros

/*
#include <rcl/rcl.h>
#include <rcl/logging.h>
#include <rcl/logging_rosout.h>

// Humble's rcl connects a node to /rosout by itself. Later ones, which have this header, leave it to the caller.
#if __has_include(<rcl/node_type_cache.h>)
#define OWN_ROSOUT 1
#else
#define OWN_ROSOUT 0
#endif

static rcl_ret_t connect_rosout(rcl_node_t *node, bool on) {
	if (!OWN_ROSOUT || !rcl_logging_rosout_enabled()) return RCL_RET_OK;
	return on ? rcl_logging_rosout_init_publisher_for_node(node) : rcl_logging_rosout_fini_publisher_for_node(node);
}
*/
import "C"

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"unsafe"

	"github.com/tiiuae/rclgo/pkg/rclgo"
)

// member is one DDS participant, with its one node.
type member struct {
	context *rclgo.Context
	node    *rclgo.Node
	rcl     *C.rcl_node_t
}

func join(name, namespace string, args []string) (*member, error) {
	parsed, _, err := rclgo.ParseArgs(args)
	if err != nil {
		return nil, fmt.Errorf("cannot read --ros-args: %w", err)
	}
	m := &member{}
	if m.context, err = rclgo.NewContextWithOpts(parsed, nil); err != nil {
		return nil, fmt.Errorf("cannot start ROS: %w", err)
	}
	if m.node, err = m.context.NewNode(name, namespace); err != nil {
		return nil, errors.Join(err, m.context.Close())
	}
	m.rcl = handle[C.rcl_node_t](m.node, "rcl_node_t")
	return m, nil
}

func (m *member) leave() error { return errors.Join(m.node.Close(), m.context.Close()) }

// Node is this process's place in the graph. Create its publishers and loops, then call Spin, then Close.
type Node struct {
	*member
	unshared   bool
	annex      *member // see NewBulkLoop
	parameters map[string]any
	loops      []*Loop
	finalizers []func() error
	lines      chan line
	drainLog   func() bool
}

// Open joins the graph. args is the command line, of which only what follows --ros-args is read.
func Open(name string, transport Transport, args []string) (n *Node, err error) {
	n = &Node{unshared: transport.applies()}
	enter := func() (err error) {
		n.member, err = join(name, "", args)
		return err
	}
	if n.unshared {
		err = withoutSharedMemory(enter)
	} else {
		err = enter()
	}
	if err != nil {
		return nil, err
	}
	n.startLog()
	if err := check(C.connect_rosout(n.rcl, true), "connect to /rosout"); err != nil {
		return nil, errors.Join(err, n.Close())
	}
	n.onClose(func() error { return check(C.connect_rosout(n.rcl, false), "leave /rosout") })
	if n.parameters, err = parametersOf(&n.rcl.context.global_arguments, n.Name()); err != nil {
		return nil, errors.Join(err, n.Close())
	}
	return n, nil
}

// OwnArgs returns the arguments that are not for ROS.
func OwnArgs(args []string) []string {
	var own []string
	forROS := false
	for _, arg := range args {
		switch {
		case arg == "--ros-args":
			forROS = true
		case forROS:
			forROS = arg != "--"
		default:
			own = append(own, arg)
		}
	}
	return own
}

// Name returns the node's name with its namespace, after remapping.
func (n *Node) Name() string { return n.node.FullyQualifiedName() }

// Resolve returns a topic's full name, after remapping.
func (n *Node) Resolve(topic string) (string, error) { return n.resolve(topic, false) }

// ResolveService returns a service's full name, after remapping.
func (n *Node) ResolveService(name string) (string, error) { return n.resolve(name, true) }

func (n *Node) resolve(name string, isService bool) (string, error) {
	given := C.CString(name)
	defer C.free(unsafe.Pointer(given))
	var full *C.char
	code := C.rcl_node_resolve_name(n.rcl, given, C.rcutils_get_default_allocator(), C.bool(isService), false, &full)
	defer C.free(unsafe.Pointer(full))
	return C.GoString(full), check(code, fmt.Sprintf("resolve the name %q", name))
}

// Spin runs every loop, each on a thread of its own, until ctx ends or one fails.
func (n *Node) Spin(ctx context.Context) error {
	// A thread that wakes from C needs a free processor slot, or it waits up to 10 ms for Go to reclaim one.
	const spareSlots = 3
	runtime.GOMAXPROCS(max(runtime.GOMAXPROCS(0), len(n.loops)+spareSlots))

	tasks := []func(context.Context) error{n.followPublishers}
	for _, loop := range n.loops {
		tasks = append(tasks, loop.run)
	}
	return Together(ctx, tasks...)
}

func (n *Node) onClose(finalize func() error) { n.finalizers = append(n.finalizers, finalize) }

// Close leaves the graph. Nothing may use the node during or after it.
// The order is explicit, because rclgo's own is random and crashes.
func (n *Node) Close() error {
	if !n.drainLog() {
		return errors.New("the console does not take the log")
	}
	var err error
	for _, finalize := range slices.Backward(n.finalizers) {
		err = errors.Join(err, finalize())
	}
	return errors.Join(err, n.leave())
}
