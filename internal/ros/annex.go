//go:build ros

package ros

// #include <rcl/rcl.h>
import "C"

import "cmp"

// NewBulkLoop adds a loop for messages of megabytes, which UDP's usual buffers lose. Where the node keeps out of
// shared memory, such loops subscribe through a hidden second node that does use it. That one publishes nothing, so
// the locks that it takes are those of the senders alone.
func (n *Node) NewBulkLoop() (*Loop, error) {
	if n.unshared && n.annex == nil {
		if err := withSharedMemory(n.openAnnex); err != nil {
			return nil, err
		}
	}
	return n.newLoop(cmp.Or(n.annex, n.member))
}

// openAnnex passes on the security enclave but no remapping, which Subscribe has already applied.
func (n *Node) openAnnex() (err error) {
	enclave := C.GoString(C.rcl_context_get_rmw_context(n.rcl.context).options.enclave)
	n.annex, err = join("_"+n.node.Name()+"_bulk", n.node.Namespace(), []string{"--ros-args", "--enclave", enclave})
	if err == nil {
		n.onClose(n.annex.leave)
	}
	return err
}
