//go:build ros

package ros

/*
#cgo LDFLAGS: -lrcl -lrcl_yaml_param_parser -lrcutils -lrmw -lrmw_implementation -ldl
#include <rcl/rcl.h>
#include <rcl/error_handling.h>
*/
import "C"

import (
	"fmt"
	"reflect"
	"unsafe"
)

// handle returns the rcl pointer that an rclgo object keeps in a private field. go.mod pins the names.
func handle[T any](object any, field string) *T {
	return (*T)(reflect.ValueOf(object).Elem().FieldByName(field).UnsafePointer())
}

// allocate returns a zeroed rcl struct in C memory, since rcl keeps pointers to it.
func allocate[T any]() *T {
	var value T
	return (*T)(C.calloc(1, C.size_t(unsafe.Sizeof(value))))
}

// check turns rcl's return code into an error.
func check(code C.rcl_ret_t, doing string) error {
	if code == C.RCL_RET_OK {
		return nil
	}
	text := C.rcutils_get_error_string()
	C.rcutils_reset_error()
	return fmt.Errorf("%s: %s (rcl error %d)", doing, C.GoString(&text.str[0]), int(code))
}

// buffer holds one serialized message in C memory, and keeps its capacity for the next.
type buffer struct{ c *C.rcl_serialized_message_t }

func newBuffer() buffer {
	message := allocate[C.rcl_serialized_message_t]()
	message.allocator = C.rcutils_get_default_allocator()
	return buffer{message}
}

func (b buffer) bytes() []byte { return unsafe.Slice((*byte)(b.c.buffer), b.c.buffer_length) }

func (b buffer) free() {
	C.free(unsafe.Pointer(b.c.buffer))
	C.free(unsafe.Pointer(b.c))
}
