// Package msgs holds ROS 2 message types and their CDR form, for live topics and bags alike.
//
// Each type lists its fields once, in wire order, and that list both reads and writes it.
package msgs

import (
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"unique"
	"unsafe"
)

// Message is a ROS message, or one half of a service call.
type Message interface {
	// TypeName is the full ROS name, such as "sensor_msgs/msg/LaserScan".
	TypeName() string
	// The coder goes in and out by value because a pointer passed through an interface is allocated.
	code(c coder) coder
}

// The ways in which bytes can fail to be a message.
var (
	ErrEncoding  = errors.New("not plain CDR")
	ErrTruncated = errors.New("ends before its last field")
	ErrValue     = errors.New("holds an invalid bool or string")
)

const (
	headerSize   = 4 // two bytes of encoding, two of options
	bigEndian    = 0
	littleEndian = 1
)

// Unmarshal decodes cdr, header included, into m. It reuses m's slices and strings, so copy what must outlive the
// next call; byte sequences such as PointCloud2.Data alias cdr. After an error m holds nothing of use.
// Bytes after the last field are ignored, as in ROS: middlewares pad.
func Unmarshal(cdr []byte, m Message) error {
	if len(cdr) < headerSize || cdr[0] != 0 || cdr[1] > littleEndian {
		return fmt.Errorf("%s: %w", m.TypeName(), ErrEncoding)
	}
	c := m.code(coder{buf: cdr, origin: headerSize, next: headerSize, reading: true, swap: cdr[1] != hostOrder()})
	if c.err != nil {
		return fmt.Errorf("%s of %d bytes %w", m.TypeName(), len(cdr), c.err)
	}
	return nil
}

// Append appends m to buf as little-endian CDR, header included. It does not write to m.
func Append(buf []byte, m Message) []byte { return appendOrdered(buf, m, littleEndian) }

func appendOrdered(buf []byte, m Message, order byte) []byte {
	buf = append(buf, 0, order, 0, 0)
	return m.code(coder{buf: buf, origin: len(buf), swap: order != hostOrder()}).buf
}

func hostOrder() byte { return byte(binary.NativeEndian.Uint16([]byte{littleEndian, bigEndian})) }

// coder reads fields from buf or appends them to it. After the first error every read yields nothing.
type coder struct {
	buf     []byte
	origin  int // alignment counts from here
	next    int // the first unread byte
	err     error
	reading bool
	swap    bool // wire and host differ in byte order
}

func (c *coder) unread() int { return len(c.buf) - c.next }

func (c *coder) fail(err error) {
	if c.err == nil {
		c.err = err
	}
	c.next = len(c.buf)
}

// take returns the next n bytes at the given alignment, or nil if there are too few.
func (c *coder) take(n, align int) []byte {
	start := c.next + (c.origin-c.next)&(align-1)
	if n > len(c.buf)-start {
		c.fail(ErrTruncated)
		return nil
	}
	c.next = start + n
	return c.buf[start:c.next:c.next]
}

type scalar interface {
	~int8 | ~uint8 | ~int16 | ~uint16 | ~int32 | ~uint32 | ~int64 | ~uint64 | ~float32 | ~float64
}

// array codes a fixed number of scalars. CDR lays them out as memory does, so this is one copy.
func array[T scalar](c *coder, values []T) {
	if len(values) == 0 {
		return // an empty sequence is not aligned
	}
	size := int(unsafe.Sizeof(values[0]))
	memory := unsafe.Slice((*byte)(unsafe.Pointer(&values[0])), size*len(values))
	if c.reading {
		copy(memory, c.take(len(memory), size))
	} else {
		var padding [8]byte
		c.buf = append(append(c.buf, padding[:(c.origin-len(c.buf))&(size-1)]...), memory...)
		memory = c.buf[len(c.buf)-len(memory):]
	}
	if c.swap {
		for ; len(memory) > 0; memory = memory[size:] {
			slices.Reverse(memory[:size])
		}
	}
}

func number[T scalar](c *coder, v *T) { array(c, unsafe.Slice(v, 1)) }

// count codes the length of a sequence whose items take at least itemSize bytes each. A length that the rest of
// the input cannot hold is refused here, so that a short message cannot ask for much memory.
func (c *coder) count(length, itemSize int) int {
	n := uint32(length)
	number(c, &n)
	if c.reading && (c.err != nil || uint64(n)*uint64(itemSize) > uint64(c.unread())) {
		c.fail(ErrTruncated)
		return 0
	}
	return int(n)
}

// sequence codes the length of *items and returns them, for the caller to code one by one.
func sequence[T any](c *coder, items *[]T, itemSize int) []T {
	n := c.count(len(*items), itemSize)
	if c.reading {
		*items = slices.Grow((*items)[:0], n)[:n]
	}
	return *items
}

func numbers[T scalar](c *coder, values *[]T) {
	var item T
	array(c, sequence(c, values, int(unsafe.Sizeof(item))))
}

// bytes codes a sequence of bytes without copying it on reading.
func (c *coder) bytes(data *[]byte) {
	if n := c.count(len(*data), 1); c.reading {
		*data = c.take(n, 1)
	} else {
		c.buf = append(c.buf, *data...)
	}
}

func (c *coder) bool(v *bool) {
	var b uint8
	if *v {
		b = 1
	}
	number(c, &b)
	if b > 1 {
		c.fail(ErrValue)
	} else if c.reading {
		*v = b == 1
	}
}

func (c *coder) string(s *string) {
	if text, changed := c.text(*s); changed {
		*s = string(text)
	}
}

// name codes a string from a small set, such as a frame or a joint. Interning keeps topics on which several
// publishers take turns, as on /tf, free of allocation.
func (c *coder) name(s *string) {
	if text, changed := c.text(*s); changed {
		*s = unique.Make(string(text)).Value()
	}
}

func (c *coder) names(list *[]string) {
	for i := range sequence(c, list, 4) {
		c.name(&(*list)[i])
	}
}

// text writes s, or reads a string and reports whether it differs from s.
func (c *coder) text(s string) (read []byte, changed bool) {
	n := c.count(len(s)+1, 1)
	if !c.reading {
		c.buf = append(append(c.buf, s...), 0)
		return nil, false
	}
	if read = c.take(n, 1); n > 0 {
		if read[n-1] != 0 {
			c.fail(ErrValue)
		}
		read = read[:n-1]
	}
	return read, string(read) != s
}
