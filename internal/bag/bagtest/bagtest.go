// Package bagtest writes recordings for tests.
package bagtest

import (
	"bytes"
	"os"
	"testing"
	"time"

	"github.com/foxglove/mcap/go/mcap"
	"github.com/stretchr/testify/require"

	"motionshield/pkg/msgs"
)

// Entry is one message to record.
type Entry struct {
	Topic, Type string
	Received    time.Duration
	Data        []byte
}

// Of serializes a message.
func Of(topic string, received time.Duration, m msgs.Message) Entry {
	return Entry{topic, m.TypeName(), received, msgs.Append(nil, m)}
}

// MCAP returns a file that holds the entries.
func MCAP(tb testing.TB, options mcap.WriterOptions, entries []Entry) []byte {
	tb.Helper()
	var file bytes.Buffer
	writer, err := mcap.NewWriter(&file, &options)
	require.NoError(tb, err)
	require.NoError(tb, writer.WriteHeader(&mcap.Header{Profile: "ros2"}))
	channels := map[string]uint16{}
	var id uint16
	for _, e := range entries {
		if channels[e.Topic] == 0 {
			id++
			channels[e.Topic] = id
			require.NoError(tb, writer.WriteSchema(&mcap.Schema{ID: id, Name: e.Type, Encoding: "ros2msg"}))
			require.NoError(tb, writer.WriteChannel(&mcap.Channel{ID: id, SchemaID: id, Topic: e.Topic, MessageEncoding: "cdr"}))
		}
		received := uint64(e.Received)
		require.NoError(tb, writer.WriteMessage(&mcap.Message{ChannelID: channels[e.Topic], LogTime: received, Data: e.Data}))
	}
	require.NoError(tb, writer.Close())
	return file.Bytes()
}

// Write records the entries as rosbag2 does by default, and returns the file's path.
func Write(tb testing.TB, entries []Entry) string {
	tb.Helper()
	path := tb.TempDir() + "/test_0.mcap"
	require.NoError(tb, os.WriteFile(path, MCAP(tb, mcap.WriterOptions{Chunked: true}, entries), 0o600))
	return path
}
