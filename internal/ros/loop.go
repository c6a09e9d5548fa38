//go:build ros

package ros

/*
#include <rcl/rcl.h>

typedef struct {
	rcl_wait_set_t set;
	rcl_guard_condition_t wake;
} waiter;

static rcl_ret_t wait_on(waiter *w, rcl_subscription_t **readers, rcl_service_t **services, rcl_client_t **clients, int64_t timeout) {
	rcl_wait_set_t *set = &w->set;
	rcl_ret_t code = rcl_wait_set_clear(set);
	if (!code) code = rcl_wait_set_add_guard_condition(set, &w->wake, NULL);
	for (size_t i = 0; !code && i < set->size_of_subscriptions; i++) code = rcl_wait_set_add_subscription(set, readers[i], NULL);
	for (size_t i = 0; !code && i < set->size_of_services; i++) code = rcl_wait_set_add_service(set, services[i], NULL);
	for (size_t i = 0; !code && i < set->size_of_clients; i++) code = rcl_wait_set_add_client(set, clients[i], NULL);
	if (!code) code = rcl_wait(set, timeout);
	return code == RCL_RET_TIMEOUT ? RCL_RET_OK : code;
}
*/
import "C"

import (
	"context"
	"errors"
	"time"
	"unsafe"
)

// Loop is one thread that waits for messages, requests and replies, and handles them one at a time.
// Everything is added to it before Spin.
type Loop struct {
	node          *Node
	member        *member // that its subscriptions belong to
	waiter        *C.waiter
	subscriptions []*Subscription
	services      []*service
	clients       []*Client
	timer         func() time.Duration

	readers       []*reader
	readerHandles []*C.rcl_subscription_t
	serverHandles []*C.rcl_service_t
	clientHandles []*C.rcl_client_t
}

// NewLoop adds a loop to the node.
func (n *Node) NewLoop() (*Loop, error) { return n.newLoop(n.member) }

func (n *Node) newLoop(m *member) (*Loop, error) {
	w := allocate[C.waiter]()
	code := C.rcl_guard_condition_init(&w.wake, m.rcl.context, C.rcl_guard_condition_get_default_options())
	if code == C.RCL_RET_OK {
		code = C.rcl_wait_set_init(&w.set, 0, 1, 0, 0, 0, 0, m.rcl.context, C.rcutils_get_default_allocator())
	}
	n.onClose(func() error {
		defer C.free(unsafe.Pointer(w))
		return errors.Join(check(C.rcl_wait_set_fini(&w.set), "close a wait set"),
			check(C.rcl_guard_condition_fini(&w.wake), "close a guard condition"))
	})
	if err := check(code, "create a wait set"); err != nil {
		return nil, err
	}
	loop := &Loop{node: n, member: m, waiter: w}
	n.loops = append(n.loops, loop)
	return loop, nil
}

// BeforeWait sets a function that runs after each round of events, and returns the longest time to wait for the next.
func (l *Loop) BeforeWait(timer func() time.Duration) { l.timer = timer }

func (l *Loop) wake() { C.rcl_trigger_guard_condition(&l.waiter.wake) }

func (l *Loop) run(ctx context.Context) error {
	woken := make(chan struct{})
	stop := context.AfterFunc(ctx, func() { l.wake(); close(woken) })
	defer func() {
		if !stop() {
			<-woken
		}
	}()
	err := l.resize()
	for err == nil && ctx.Err() == nil {
		err = l.round()
	}
	return err
}

func (l *Loop) round() error {
	changed := false
	for _, s := range l.subscriptions {
		changed = s.updateReaders() || changed
	}
	if changed {
		if err := l.resize(); err != nil {
			return err
		}
	}
	// Without a timer the wait still ends now and then: Fast DDS can miss a guard condition set just as a wait ends.
	timeout := time.Second
	if l.timer != nil {
		timeout = max(l.timer(), 0)
	}
	code := C.wait_on(l.waiter, unsafe.SliceData(l.readerHandles), unsafe.SliceData(l.serverHandles),
		unsafe.SliceData(l.clientHandles), C.int64_t(timeout))
	if err := check(code, "wait"); err != nil {
		return err
	}
	deliverReady(l.waiter.set.subscriptions, l.readers)
	deliverReady(l.waiter.set.services, l.services)
	deliverReady(l.waiter.set.clients, l.clients)
	return nil
}

// deliverReady reads one array of a wait set, where rcl has cleared the entries with nothing to take.
func deliverReady[Handle any, Entity interface{ deliver() }](ready **Handle, entities []Entity) {
	for i, entry := range unsafe.Slice(ready, len(entities)) {
		if entry != nil {
			entities[i].deliver()
		}
	}
}

func (l *Loop) resize() error {
	l.readers, l.readerHandles = nil, nil
	for _, s := range l.subscriptions {
		for _, r := range s.readers {
			l.readers, l.readerHandles = append(l.readers, r), append(l.readerHandles, r.rcl)
		}
	}
	return check(C.rcl_wait_set_resize(&l.waiter.set, C.size_t(len(l.readers)), 1, 0,
		C.size_t(len(l.clients)), C.size_t(len(l.services)), 0), "resize a wait set")
}
