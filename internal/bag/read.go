package bag

import (
	"errors"
	"fmt"
	"sync"
)

// A batch is handed over at either size: large enough to make the handover cheap, small enough to start soon.
const (
	batchBytes    = 64 << 10
	batchMessages = 512
	batches       = 3
)

type batch struct {
	messages []Message
	data     []byte // of all the messages
}

// Read calls each for the messages of the named topics, in the order received, until it returns an error.
// Meanwhile another goroutine reads and unpacks the next ones.
func (b *Bag) Read(topics []string, each func(Message) error) error {
	if len(topics) == 0 {
		return nil
	}
	full, free, stop := make(chan batch, batches), make(chan batch, batches), make(chan struct{})
	for range batches - 1 {
		free <- batch{}
	}
	var reader sync.WaitGroup
	var failed error
	reader.Go(func() { failed = b.readAhead(topics, full, free, stop) })
	defer reader.Wait()
	defer close(stop)
	for next := range full {
		for _, m := range next.messages {
			if err := each(m); err != nil {
				return err
			}
		}
		free <- batch{next.messages[:0], next.data[:0]}
	}
	reader.Wait()
	return failed
}

func (b *Bag) readAhead(topics []string, full chan<- batch, free <-chan batch, stop <-chan struct{}) error {
	var filling batch
	defer func() {
		full <- filling
		close(full)
	}()
	add := func(m Message) (err error) {
		start := len(filling.data)
		if !isCompressed(m.Data) { // CDR starts with a zero, so the two cannot be confused
			filling.data = append(filling.data, m.Data...)
		} else if filling.data, err = b.unpacker.DecodeAll(m.Data, filling.data); err != nil {
			return fmt.Errorf("a compressed message on %q: %w", m.Topic, err)
		}
		m.Data = filling.data[start:len(filling.data):len(filling.data)]
		filling.messages = append(filling.messages, m)
		if len(filling.data) < batchBytes && len(filling.messages) < batchMessages {
			return nil
		}
		select {
		case next := <-free:
			full <- filling
			filling = next
			return nil
		case <-stop:
			return errors.New("the caller has stopped")
		}
	}
	for _, p := range b.parts {
		if err := p.read(topics, add); err != nil {
			return fmt.Errorf("%s is damaged: %w", p.path, err)
		}
	}
	return nil
}
