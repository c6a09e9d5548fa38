// Package sysmon, once imported, keeps the Go runtime's monitor thread at its idle pace of one look in 10 ms.
//
// Each time the monitor takes a processor slot back from a thread that waits in C, it returns to one look in 20 µs.
// A ROS node does little else than wait in C, so the monitor woke 1,700 times a second: a quarter of the node's
// processor time. Go has no setting for this, but Linux lets a thread's sleeps run late by its timer slack.
// A thread inherits that from its creator, and the monitor is the first thread that the runtime creates.
package sysmon

/*
#cgo LDFLAGS: -Wl,--wrap=pthread_create
#include <pthread.h>
#include <sys/prctl.h>

enum { MONITOR_SLACK = 10000000 }; // ns

int __real_pthread_create(pthread_t *, const pthread_attr_t *, void *(*)(void *), void *);

// Only the runtime's own threads come through here. The monitor creates some, which must not inherit its slack.
int __wrap_pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*run)(void *), void *argument) {
	static long usual = -1;
	long own = prctl(PR_GET_TIMERSLACK, 0, 0, 0, 0), given = usual;
	if (usual < 0) usual = own, given = MONITOR_SLACK;
	prctl(PR_SET_TIMERSLACK, given, 0, 0, 0);
	int code = __real_pthread_create(thread, attributes, run, argument);
	prctl(PR_SET_TIMERSLACK, own, 0, 0, 0);
	return code;
}
*/
import "C"
