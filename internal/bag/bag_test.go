package bag_test

import (
	"database/sql"
	"errors"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/foxglove/mcap/go/mcap"
	"github.com/klauspost/compress/zstd"
	"github.com/stretchr/testify/require"

	"motionshield/internal/bag"
	"motionshield/internal/bag/bagtest"
	"motionshield/pkg/msgs"
)

type folder = map[string][]byte

func counting(from, to int32) (entries []bagtest.Entry) {
	for i := from; i < to; i++ {
		entries = append(entries,
			bagtest.Of("/count", time.Duration(i)*time.Second, &msgs.Int32{Data: i}),
			bagtest.Of("/other", time.Duration(i)*time.Second, &msgs.String{Data: "unwanted"}))
	}
	return entries
}

func chunked(t *testing.T, entries []bagtest.Entry) []byte {
	return bagtest.MCAP(t, mcap.WriterOptions{Chunked: true, ChunkSize: 200}, entries)
}

func record(t *testing.T, path, journal string, entries []bagtest.Entry) *sql.DB {
	db, err := sql.Open("sqlite", path)
	require.NoError(t, err)
	_, err = db.Exec(`PRAGMA synchronous = OFF; PRAGMA journal_mode = ` + journal + `;
		CREATE TABLE topics(id INTEGER PRIMARY KEY, name TEXT, type TEXT, serialization_format TEXT);
		CREATE TABLE messages(id INTEGER PRIMARY KEY, topic_id INTEGER, timestamp INTEGER, data BLOB);
		INSERT INTO topics VALUES (1, '/count', 'std_msgs/msg/Int32', 'cdr'), (2, '/other', 'std_msgs/msg/String', 'cdr')`)
	require.NoError(t, err)
	for _, e := range entries {
		_, err = db.Exec(`INSERT INTO messages SELECT NULL, id, ?, ? FROM topics WHERE name = ?`, int64(e.Received), e.Data, e.Topic)
		require.NoError(t, err)
	}
	return db
}

func sqlite(t *testing.T, entries []bagtest.Entry) []byte {
	path := filepath.Join(t.TempDir(), "a.db3")
	require.NoError(t, record(t, path, "MEMORY", entries).Close())
	file, err := os.ReadFile(path)
	require.NoError(t, err)
	return file
}

func pack(data []byte) []byte { return zstd.EncodeTo(nil, data) }

func save(t *testing.T, files folder) string {
	dir := filepath.Join(t.TempDir(), "odd ?#% name")
	require.NoError(t, os.Mkdir(dir, 0o700))
	for name, data := range files {
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), data, 0o600))
	}
	return dir
}

// requireCounts checks that /count counts from zero, and returns how far.
func requireCounts(t *testing.T, b *bag.Bag) (n int64) {
	require.NoError(t, b.Read([]string{"/count"}, func(m bag.Message) error {
		var value msgs.Int32
		require.NoError(t, msgs.Unmarshal(m.Data, &value))
		require.EqualValues(t, n, value.Data)
		require.Equal(t, time.Duration(n)*time.Second, m.Received)
		n++
		return nil
	}))
	require.Equal(t, bag.Topic{Name: "/count", Type: "std_msgs/msg/Int32", Encoding: "cdr", Count: n}, b.Topics[0])
	return n
}

func TestEveryFormGivesTheSameMessages(t *testing.T) {
	all, first, second := counting(0, 20), counting(0, 10), counting(10, 20)
	packed, reversed := slices.Clone(all), slices.Clone(all)
	for i := range packed {
		packed[i].Data = pack(packed[i].Data)
	}
	slices.Reverse(reversed)
	lists := func(names string) []byte {
		return []byte("\ufeffrosbag2_bagfile_information:\r\n  version: 5\r\n  relative_file_paths: [" + names + "]\r\n")
	}
	for name, test := range map[string]struct {
		files folder
		note  string
	}{
		"mcap":                {files: folder{"a.mcap": chunked(t, all)}},
		"mcap without chunks": {files: folder{"a.mcap": bagtest.MCAP(t, mcap.WriterOptions{}, all)}},
		"mcap zstd chunks":    {files: folder{"a.mcap": bagtest.MCAP(t, mcap.WriterOptions{Chunked: true, Compression: "zstd"}, all)}},
		"mcap lz4 chunks":     {files: folder{"a.mcap": bagtest.MCAP(t, mcap.WriterOptions{Chunked: true, Compression: "lz4"}, all)}},
		"mcap out of order":   {files: folder{"a.mcap": chunked(t, reversed)}},
		"mcap packed file":    {files: folder{"a.mcap.zstd": pack(chunked(t, all))}},
		"mcap packed data":    {files: folder{"a.mcap": chunked(t, packed)}},
		"sqlite":              {files: folder{"A.DB3": sqlite(t, all)}},
		"sqlite out of order": {files: folder{"a.db3": sqlite(t, reversed)}},
		"sqlite packed file":  {files: folder{"a.db3.zstd": pack(sqlite(t, all))}},
		"sqlite packed data":  {files: folder{"a.db3": sqlite(t, packed)}},
		"already unpacked":    {files: folder{"a.db3.zstd": pack(sqlite(t, all)), "a.db3": sqlite(t, all), "._a.db3": {1}}},
		"split":               {files: folder{"a_9.mcap": chunked(t, first), "a_10.mcap": chunked(t, second)}},
		"listed with folder":  {files: folder{"a.mcap": chunked(t, all), "metadata.yaml": lists("old/a.mcap")}},
		"empty last part":     {folder{"a_0.mcap": chunked(t, all), "a_1.mcap": nil}, "a_1.mcap is empty"},
		"renamed":             {folder{"a.mcap": chunked(t, all), "metadata.yaml": lists("b.mcap")}, `"b.mcap", which is missing`},
		"stray file":          {folder{"a.mcap": chunked(t, all), "b.mcap": chunked(t, all), "metadata.yaml": lists("a.mcap")}, `left out "b.mcap"`},
		"broken metadata":     {folder{"a.mcap": chunked(t, all), "metadata.yaml": []byte("a: [")}, "metadata.yaml: line 1"},
	} {
		t.Run(name, func(t *testing.T) {
			dir, scratch := save(t, test.files), t.TempDir()
			t.Setenv("TMPDIR", scratch)
			b, err := bag.Open(t.Context(), dir)
			require.NoError(t, err)
			require.EqualValues(t, 20, requireCounts(t, b))
			if test.note == "" {
				require.Empty(t, b.Notes)
			} else {
				require.Len(t, b.Notes, 1)
				require.Contains(t, b.Notes[0], test.note)
			}
			enough := errors.New("enough")
			require.Equal(t, enough, b.Read([]string{"/other"}, func(bag.Message) error { return enough }))
			require.NoError(t, b.Close())
			left, _ := os.ReadDir(scratch)
			require.Empty(t, left)
			beside, _ := os.ReadDir(dir)
			require.Len(t, beside, len(test.files))
		})
	}
}

func TestALongRecordingKeepsItsOrderAndCanBeLeft(t *testing.T) {
	b, err := bag.Open(t.Context(), bagtest.Write(t, counting(0, 5000)))
	require.NoError(t, err)
	require.ErrorIs(t, b.Read([]string{"/count"}, func(bag.Message) error { return os.ErrClosed }), os.ErrClosed)
	require.EqualValues(t, 5000, requireCounts(t, b))
	require.NoError(t, b.Close())
}

func TestWhatAKilledRecorderLeavesIsRead(t *testing.T) {
	whole := chunked(t, counting(0, 100))
	b, err := bag.Open(t.Context(), save(t, folder{"a.mcap": whole[:len(whole)/2]}))
	require.NoError(t, err)
	require.InDelta(t, 50, requireCounts(t, b), 30)
	require.Contains(t, b.Notes[0], "cut short")
	require.NoError(t, b.Close())

	path := filepath.Join(t.TempDir(), "a.db3")
	recorder := record(t, path, "WAL", counting(0, 20))
	b, err = bag.Open(t.Context(), path)
	require.NoError(t, err)
	require.EqualValues(t, 20, requireCounts(t, b))
	require.NoError(t, errors.Join(b.Close(), recorder.Close()))
}

func TestWhatIsNoRecordingIsNamed(t *testing.T) {
	clash := []bagtest.Entry{bagtest.Of("/count", 0, &msgs.Bool{})}
	for want, files := range map[string]folder{
		"holds no .mcap or .db3": {"notes.txt": nil},
		"is empty":               {"a.mcap": nil},
		"not an MCAP or SQLite":  {"a.db3": []byte("version https://git-lfs.github.com/spec/v1")},
		"ROS 1":                  {"a.db3": []byte("#ROSBAG V2.0\n")},
		"unpacking: not an MCAP": {"a.db3.zstd": pack(pack(sqlite(t, nil)))},
		"unpacking: unexpected":  {"a.db3.zstd": pack(sqlite(t, nil))[:40]},
		"malformed":              {"a.db3": sqlite(t, counting(0, 5))[:5000]},
		"recorded as both":       {"a.mcap": chunked(t, clash), "b.mcap": chunked(t, counting(0, 1))},
	} {
		_, err := bag.Open(t.Context(), save(t, files))
		require.ErrorContains(t, err, want)
	}
}

func TestDamageNeverCrashes(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	path := filepath.Join(t.TempDir(), "a")
	for _, whole := range [][]byte{chunked(t, counting(0, 20)), sqlite(t, counting(0, 200))} {
		refused := 0
		for range 100 {
			damaged := slices.Clone(whole)
			for range 4 {
				damaged[random.IntN(len(damaged))] ^= 1 << random.IntN(8)
			}
			require.NoError(t, os.WriteFile(path, damaged, 0o600))
			b, err := bag.Open(t.Context(), path)
			if err == nil {
				err = b.Read([]string{"/count"}, func(bag.Message) error { return nil })
				require.NoError(t, b.Close())
			}
			if err != nil {
				require.ErrorContains(t, err, path)
				refused++
			}
		}
		require.Positive(t, refused)
	}
}
