package ros

import "slices"

// history drops the messages that a subscription's second reader repeats. It knows each by when it was sent.
type history struct {
	sent [16]int64
	next int
}

// add reports whether a message should be delivered. Zero is a middleware that does not tell the time.
func (h *history) add(sent int64) bool {
	if sent != 0 && slices.Contains(h.sent[:], sent) {
		return false
	}
	// A reliable reader that brings an overtaken message goes on to repeat the later ones. They must be delivered
	// again, or a lock that was raised last would end up lowered.
	for i, other := range h.sent {
		if other > sent {
			h.sent[i] = 0
		}
	}
	h.sent[h.next], h.next = sent, (h.next+1)%len(h.sent)
	return true
}
