// Package bag reads rosbag2 recordings: MCAP or SQLite, compressed or not, a folder or one file.
package bag

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/klauspost/compress/zstd"
)

// Topic is one recorded topic.
type Topic struct {
	Name, Type string
	Encoding   string // "cdr" for ROS 2
	Count      int64
}

// Message is one recorded message. Data is valid only until the next one is read.
type Message struct {
	Topic    string
	Received time.Duration // on the recorder's clock
	Data     []byte
}

// Bag is an open recording.
type Bag struct {
	// Topics has those with messages, by name.
	Topics []Topic
	// Notes says what was wrong with the recording, short of making it unreadable.
	Notes []string

	parts    []part // in order of time
	unpacker *zstd.Decoder
}

// storage is one file's format.
type storage interface {
	survey() (contents, error)
	read(topics []string, each func(Message) error) error
	Close() error
}

type contents struct {
	topics []Topic
	start  time.Duration
	damage string
}

type part struct {
	storage
	contents
	path string
}

// Open opens a recording's folder, its metadata.yaml or one of its files. The context can end the unpacking of a large one.
func Open(ctx context.Context, path string) (*Bag, error) {
	files, notes, err := locate(path)
	if err != nil {
		return nil, err
	}
	b := &Bag{Notes: notes}
	if b.unpacker, err = zstd.NewReader(nil, zstd.WithDecoderMaxMemory(maxBlockBytes)); err != nil {
		return nil, err
	}
	topics := map[string]Topic{}
	for _, file := range files {
		err := b.add(ctx, file, topics)
		if errors.Is(err, errEmpty) && len(files) > 1 {
			b.Notes = append(b.Notes, file+" is empty")
		} else if err != nil {
			return nil, errors.Join(fmt.Errorf("%s: %w", file, err), b.Close())
		}
	}
	slices.SortStableFunc(b.parts, func(x, y part) int { return cmp.Compare(x.start, y.start) })
	b.Topics = slices.SortedFunc(maps.Values(topics), func(x, y Topic) int { return strings.Compare(x.Name, y.Name) })
	return b, nil
}

func (b *Bag) add(ctx context.Context, path string, topics map[string]Topic) error {
	store, err := openStorage(ctx, path, b.unpacker)
	if err != nil {
		return err
	}
	found, err := store.survey()
	b.parts = append(b.parts, part{store, found, path})
	if err != nil {
		return err
	}
	if found.damage != "" {
		b.Notes = append(b.Notes, path+" "+found.damage)
	}
	for _, topic := range found.topics {
		if topic.Count == 0 {
			continue
		}
		if known, ok := topics[topic.Name]; ok && known.Type != topic.Type {
			return fmt.Errorf("%q is recorded as both %q and %q", topic.Name, known.Type, topic.Type)
		}
		topic.Count += topics[topic.Name].Count
		topics[topic.Name] = topic
	}
	return nil
}

// Close releases the files.
func (b *Bag) Close() (err error) {
	b.unpacker.Close()
	for _, p := range b.parts {
		err = errors.Join(err, p.Close())
	}
	return err
}
