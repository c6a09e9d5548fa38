//go:build ros

package ros

/*
#include <dlfcn.h>
#include <rcl/rcl.h>
#include <rmw/rmw.h>

static void *call(void *function) { return ((void *(*)(void))function)(); }
static void call_with(void *function, void *argument) { ((void (*)(void *))function)(argument); }

static rmw_ret_t deserialize(uint8_t *cdr, size_t size, void *support, void *message) {
	rmw_serialized_message_t view = {cdr, size, size, rcutils_get_default_allocator()};
	return rmw_deserialize(&view, support, message);
}
*/
import "C"

import (
	"fmt"
	"strings"
	"unsafe"

	"github.com/tiiuae/rclgo/pkg/rclgo/types"
)

// symbol finds a function generated for a type such as "std_srvs/srv/Trigger". Libraries load only when a type is
// used, so the node starts without the packages that its profile does not need.
func symbol(typeName, library, prefix, suffix string) (unsafe.Pointer, error) {
	pkg, _, _ := strings.Cut(typeName, "/")
	file := C.CString("lib" + pkg + "__" + library + ".so")
	defer C.free(unsafe.Pointer(file))
	loaded := C.dlopen(file, C.RTLD_LAZY)
	if loaded == nil {
		return nil, fmt.Errorf("%s needs the ROS package %s: install it, and source ROS's setup file", typeName, pkg)
	}
	name := C.CString(prefix + strings.ReplaceAll(typeName, "/", "__") + suffix)
	defer C.free(unsafe.Pointer(name))
	if found := C.dlsym(loaded, name); found != nil {
		return found, nil
	}
	return nil, fmt.Errorf("the ROS package %s has no type %s", pkg, typeName)
}

// typeSupport returns rosidl's handle for a "message" or "service" type.
func typeSupport(kind, typeName string) (unsafe.Pointer, error) {
	get, err := symbol(typeName, "rosidl_typesupport_c", "rosidl_typesupport_c__get_"+kind+"_type_support_handle__", "")
	if err != nil {
		return nil, err
	}
	return C.call(get), nil
}

// topicType is all that rclgo needs of a type whose messages stay serialized.
// Its own loader cannot find the topics of an action.
type topicType struct {
	types.MessageTypeSupport
	support unsafe.Pointer
}

func (t topicType) TypeSupport() unsafe.Pointer { return t.support }

func loadTopicType(typeName string) (topicType, error) {
	support, err := typeSupport("message", typeName)
	return topicType{support: support}, err
}

// structType converts between CDR and a type's C struct. rcl has no serialized form of its service calls.
type structType struct{ support, create, destroy unsafe.Pointer }

func loadStructType(typeName string) (t structType, err error) {
	if t.support, err = typeSupport("message", typeName); err != nil {
		return t, err
	}
	if t.create, err = symbol(typeName, "rosidl_generator_c", "", "__create"); err != nil {
		return t, err
	}
	t.destroy, err = symbol(typeName, "rosidl_generator_c", "", "__destroy")
	return t, err
}

// send hands the struct form of cdr to an rcl call.
func (t structType) send(cdr []byte, to func(message unsafe.Pointer) C.rcl_ret_t) error {
	message := C.call(t.create)
	defer C.call_with(t.destroy, message)
	code := C.deserialize((*C.uint8_t)(unsafe.SliceData(cdr)), C.size_t(len(cdr)), t.support, message)
	if err := check(code, "decode"); err != nil {
		return err
	}
	return check(to(message), "send")
}

// take returns the CDR form of the struct that an rcl call fills, or false if the call had none.
func (t structType) take(into buffer, from func(message unsafe.Pointer) C.rcl_ret_t) ([]byte, bool) {
	message := C.call(t.create)
	defer C.call_with(t.destroy, message)
	if check(from(message), "take") != nil {
		return nil, false
	}
	err := check(C.rmw_serialize(message, (*C.rosidl_message_type_support_t)(t.support), into.c), "encode")
	return into.bytes(), err == nil
}

// serviceType is a service's handle with both of its messages.
type serviceType struct {
	support           *C.rosidl_service_type_support_t
	request, response structType
}

func loadServiceType(typeName string) (t serviceType, err error) {
	support, err := typeSupport("service", typeName)
	if err != nil {
		return t, err
	}
	t.support = (*C.rosidl_service_type_support_t)(support)
	if t.request, err = loadStructType(typeName + "_Request"); err != nil {
		return t, err
	}
	t.response, err = loadStructType(typeName + "_Response")
	return t, err
}
