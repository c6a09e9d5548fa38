package bag

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"time"

	"github.com/foxglove/mcap/go/mcap"
)

// mcapFile reads by the index at the file's end. Without one, as after a crash, it reads from the start to the break.
type mcapFile struct {
	*os.File
	indexed bool
	broken  bool // the survey has reported where reading fails
}

func openMCAP(path string) (storage, error) {
	file, err := os.Open(path)
	return &mcapFile{File: file}, err
}

func (f *mcapFile) whole() *io.SectionReader {
	size, _ := f.Seek(0, io.SeekEnd)
	return io.NewSectionReader(f, 0, size)
}

func (f *mcapFile) survey() (found contents, err error) {
	var info *mcap.Info
	var unfinished error
	err = guarded(func() error {
		reader, err := mcap.NewReader(f.whole())
		if err == nil {
			info, unfinished = reader.Info()
		}
		return err
	})
	if err != nil {
		return found, err
	}
	if f.indexed = unfinished == nil && f.hasSoundIndex(info); !f.indexed {
		return f.scan(unfinished), nil
	}
	found.start = receiveTime(info.Statistics.MessageStartTime)
	for id, channel := range info.Channels {
		found.topics = append(found.topics, topicOf(info.Schemas[channel.SchemaID], channel, info.Statistics.ChannelMessageCounts[id]))
	}
	return found, nil
}

// hasSoundIndex checks the sizes that the library's indexed reader would allocate on trust.
func (f *mcapFile) hasSoundIndex(info *mcap.Info) bool {
	const sizeOffset = 25 // in a chunk record: opcode, length, start time and end time come first
	for _, chunk := range info.ChunkIndexes {
		var size [8]byte
		_, err := f.ReadAt(size[:], clamped(chunk.ChunkStartOffset)+sizeOffset)
		if err != nil || max(chunk.ChunkLength, binary.LittleEndian.Uint64(size[:])) > maxBlockBytes {
			return false
		}
	}
	return len(info.ChunkIndexes) > 0 && len(info.Channels) > 0 && len(info.Schemas) > 0 &&
		info.Statistics != nil && len(info.Statistics.ChannelMessageCounts) > 0
}

func (f *mcapFile) scan(unfinished error) (found contents) {
	places := map[uint16]int{}
	total := 0
	err := f.each(nil, func(schema *mcap.Schema, channel *mcap.Channel, m *mcap.Message) error {
		if total++; total == 1 {
			found.start = receiveTime(m.LogTime)
		}
		if _, ok := places[channel.ID]; !ok {
			places[channel.ID] = len(found.topics)
			found.topics = append(found.topics, topicOf(schema, channel, 0))
		}
		found.topics[places[channel.ID]].Count++
		return nil
	})
	if f.broken = err != nil || unfinished != nil; f.broken {
		found.damage = fmt.Sprintf("is cut short or damaged; read the %d messages before the break", total)
	}
	return found
}

func (f *mcapFile) read(topics []string, each func(Message) error) error {
	var stopped error
	err := f.each(topics, func(_ *mcap.Schema, channel *mcap.Channel, m *mcap.Message) error {
		stopped = each(Message{channel.Topic, receiveTime(m.LogTime), m.Data})
		return stopped
	})
	if f.broken {
		return stopped
	}
	return err
}

// each visits the messages of the topics, or of all if there are none.
func (f *mcapFile) each(topics []string, use func(*mcap.Schema, *mcap.Channel, *mcap.Message) error) error {
	var source io.Reader = bufio.NewReader(f.whole())
	order := mcap.UsingIndex(false)
	if f.indexed {
		source, order = f.whole(), mcap.InOrder(mcap.LogTimeOrder)
	}
	return guarded(func() error {
		reader, err := mcap.NewReader(source)
		if err != nil {
			return err
		}
		defer reader.Close()
		messages, err := reader.Messages(order, mcap.WithTopics(topics))
		for reused := new(mcap.Message); err == nil; {
			schema, channel, m, failed := messages.NextInto(reused)
			if errors.Is(failed, io.EOF) {
				return nil
			} else if err = failed; err == nil {
				err = use(schema, channel, m)
			}
		}
		return err
	})
}

// guarded turns a panic, which the library raises on some damaged files, into an error.
func guarded(read func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%v", cause)
		}
	}()
	return read()
}

func topicOf(schema *mcap.Schema, channel *mcap.Channel, count uint64) Topic {
	topic := Topic{Name: channel.Topic, Encoding: channel.MessageEncoding, Count: clamped(count)}
	if schema != nil {
		topic.Type = schema.Name
	}
	return topic
}

func receiveTime(nanoseconds uint64) time.Duration { return time.Duration(clamped(nanoseconds)) }

func clamped(n uint64) int64 { return int64(min(n, math.MaxInt64/2)) }
