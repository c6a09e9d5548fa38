//go:build ros

package ros

import (
	"context"
	"slices"
	"time"
)

// An adaptive subscription changes reader in three steps, so that no message is lost and its loop never waits for DDS:
// followPublishers offers a new reader; the loop reads both until the new one delivers; followPublishers closes the old.

const adaptPeriod = 200 * time.Millisecond

func (n *Node) followPublishers(ctx context.Context) error {
	return Every(ctx, adaptPeriod, func() error {
		for _, loop := range n.loops {
			for _, s := range loop.subscriptions {
				if err := s.adapt(); err != nil {
					return err
				}
			}
		}
		return nil
	})
}

func (s *Subscription) adapt() error {
	if old := s.retired.Swap(nil); old != nil {
		s.changing = false
		return old.subscription.Close()
	}
	// While a change lasts, one of the two readers is best effort, so every publisher is heard.
	if s.hearing != Adaptive || s.changing {
		return nil
	}
	publishers := slices.DeleteFunc(s.loop.node.Publishers(s.Topic), func(p Endpoint) bool { return p.Type != s.Type })
	wanted := QoS{Reliable: len(publishers) > 0 && !slices.ContainsFunc(publishers, func(p Endpoint) bool { return !p.QoS.Reliable })}
	if wanted == s.wanted {
		return nil
	}
	next, err := s.newReader(wanted)
	if err != nil {
		return err
	}
	s.wanted, s.changing = wanted, true
	s.offered.Store(next)
	s.loop.wake()
	return nil
}

func (s *Subscription) noteDelivery(r *reader) {
	if s.hearing == Adaptive && r != s.readers[0] {
		s.proven = true
	}
}

// updateReaders runs between two waits, when the loop holds no reader. It reports whether they changed.
func (s *Subscription) updateReaders() bool {
	if s.proven {
		s.retired.Store(s.readers[0])
		s.readers, s.proven = s.readers[1:], false
		return true
	}
	if s.offered.Load() == nil {
		return false
	}
	s.readers = append(s.readers, s.offered.Swap(nil))
	return true
}
