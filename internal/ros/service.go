//go:build ros

package ros

// #include <rcl/rcl.h>
import "C"

import (
	"unsafe"
)

// Reply answers one request, at any time before the node closes and from any goroutine.
// Fast DDS blocks it for up to 0.1 s while the caller is not yet discovered.
type Reply func(cdr []byte) error

type service struct {
	serviceType
	rcl    *C.rcl_service_t
	buffer buffer
	serve  func(request []byte, reply Reply)
}

// Serve calls serve on the loop's thread for each request. The bytes are overwritten by the next request.
// typeName is like "std_srvs/srv/Trigger" or "control_msgs/action/GripperCommand_SendGoal".
func (l *Loop) Serve(name, typeName string, serve func(request []byte, reply Reply)) error {
	support, err := loadServiceType(typeName)
	if err != nil {
		return err
	}
	s := &service{serviceType: support, rcl: allocate[C.rcl_service_t](), buffer: newBuffer(), serve: serve}
	l.node.onClose(func() error {
		defer C.free(unsafe.Pointer(s.rcl))
		s.buffer.free()
		return check(C.rcl_service_fini(s.rcl, l.node.rcl), "close "+name)
	})
	given, options := C.CString(name), C.rcl_service_get_default_options()
	defer C.free(unsafe.Pointer(given))
	if err := check(C.rcl_service_init(s.rcl, l.node.rcl, s.support, given, &options), "serve "+name); err != nil {
		return err
	}
	l.services, l.serverHandles = append(l.services, s), append(l.serverHandles, s.rcl)
	return nil
}

func (s *service) deliver() {
	var id C.rmw_request_id_t
	request, taken := s.request.take(s.buffer, func(message unsafe.Pointer) C.rcl_ret_t {
		return C.rcl_take_request(s.rcl, &id, message)
	})
	if !taken {
		return
	}
	s.serve(request, func(cdr []byte) error {
		return s.response.send(cdr, func(message unsafe.Pointer) C.rcl_ret_t {
			return C.rcl_send_response(s.rcl, &id, message)
		})
	})
}
