//go:build ros

package ros

// #include <rcl/rcl.h>
// #include <rcl/graph.h>
import "C"

import (
	"sync"
	"unsafe"
)

// maxPending bounds the calls that await a reply. The oldest is forgotten, so a dead server costs no memory.
const maxPending = 1024

// Client calls one service. Any goroutine may use it.
type Client struct {
	Name string // after remapping
	serviceType
	node   *Node
	rcl    *C.rcl_client_t
	buffer buffer

	mutex   sync.Mutex
	pending map[C.int64_t]func(response []byte)
}

// NewClient creates a client whose replies arrive on the loop's thread.
func (l *Loop) NewClient(name, typeName string) (*Client, error) {
	support, err := loadServiceType(typeName)
	if err != nil {
		return nil, err
	}
	c := &Client{serviceType: support, node: l.node, pending: map[C.int64_t]func([]byte){}}
	if c.Name, err = l.node.ResolveService(name); err != nil {
		return nil, err
	}
	c.rcl, c.buffer = allocate[C.rcl_client_t](), newBuffer()
	l.node.onClose(func() error {
		defer C.free(unsafe.Pointer(c.rcl))
		c.buffer.free()
		return check(C.rcl_client_fini(c.rcl, l.node.rcl), "close the client of "+name)
	})
	given, options := C.CString(name), C.rcl_client_get_default_options()
	defer C.free(unsafe.Pointer(given))
	if err := check(C.rcl_client_init(c.rcl, l.node.rcl, c.support, given, &options), "call "+name); err != nil {
		return nil, err
	}
	l.clients, l.clientHandles = append(l.clients, c), append(l.clientHandles, c.rcl)
	return c, nil
}

// Available reports whether a server is connected in both directions.
func (c *Client) Available() bool {
	var available C.bool
	return check(C.rcl_service_server_is_available(c.node.rcl, c.rcl, &available), "find a server") == nil && bool(available)
}

// Call sends a request without waiting. The bytes given to reply are overwritten by the next response.
func (c *Client) Call(request []byte, reply func(response []byte)) error {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	var sequence C.int64_t
	err := c.request.send(request, func(message unsafe.Pointer) C.rcl_ret_t {
		return C.rcl_send_request(c.rcl, message, &sequence)
	})
	if err == nil {
		c.pending[sequence] = reply
		delete(c.pending, sequence-maxPending)
	}
	return err
}

func (c *Client) deliver() {
	var id C.rmw_request_id_t
	response, taken := c.response.take(c.buffer, func(message unsafe.Pointer) C.rcl_ret_t {
		return C.rcl_take_response(c.rcl, &id, message)
	})
	if !taken {
		return
	}
	c.mutex.Lock()
	reply := c.pending[id.sequence_number]
	delete(c.pending, id.sequence_number)
	c.mutex.Unlock()
	if reply != nil {
		reply(response)
	}
}
