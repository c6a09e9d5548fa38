package bag

import (
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	_ "modernc.org/sqlite" // the driver
)

// sqliteFile uses only the columns that every version of the schema has.
type sqliteFile struct {
	*sql.DB
	names map[int64]string // by topic id
}

func openSQLite(path string) (storage, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	// Immutable leaves no lock files beside the bag, but would miss what a killed recorder left in its write-ahead log.
	// Mapping the first 256 MiB saves a system call a page.
	options := "mode=ro&immutable=1&_pragma=mmap_size(268435456)"
	if log, err := os.Stat(path + "-wal"); err == nil && log.Size() > 0 {
		options = "mode=ro"
	}
	db, err := sql.Open("sqlite", (&url.URL{Scheme: "file", Path: path, RawQuery: options}).String())
	return sqliteFile{db, map[int64]string{}}, err
}

func (f sqliteFile) survey() (found contents, err error) {
	var tables int // a view in their place could run any query
	err = f.QueryRow(`SELECT count(*) FROM sqlite_master WHERE type = 'table' AND name IN ('topics', 'messages')`).Scan(&tables)
	if err != nil {
		return found, err
	} else if tables != 2 {
		return found, errors.New("this SQLite file lacks rosbag2's topics and messages tables")
	}
	if err := f.QueryRow(`SELECT coalesce(min(timestamp), 0) FROM messages`).Scan(&found.start); err != nil {
		return found, err
	}
	var id int64
	var topic Topic
	err = f.each(`SELECT id, name, type, serialization_format, n
		FROM topics JOIN (SELECT topic_id, count(*) AS n FROM messages GROUP BY topic_id) ON topic_id = id`,
		[]any{&id, &topic.Name, &topic.Type, &topic.Encoding, &topic.Count},
		func() error {
			f.names[id] = topic.Name
			found.topics = append(found.topics, topic)
			return nil
		})
	return found, err
}

func (f sqliteFile) read(topics []string, each func(Message) error) error {
	var ids []string
	for id, name := range f.names {
		if slices.Contains(topics, name) {
			ids = append(ids, strconv.FormatInt(id, 10))
		}
	}
	var id, received int64
	var data sql.RawBytes
	return f.each(
		fmt.Sprintf(`SELECT topic_id, timestamp, data FROM messages WHERE topic_id IN (%s) ORDER BY timestamp, id`, strings.Join(ids, ",")),
		[]any{&id, &received, &data},
		func() error { return each(Message{f.names[id], time.Duration(received), data}) })
}

// each scans every row of a query into columns and then calls use.
func (f sqliteFile) each(query string, columns []any, use func() error) error {
	rows, err := f.Query(query)
	if err != nil {
		return err
	}
	defer func() { _ = rows.Close() }()
	for rows.Next() {
		if err := rows.Scan(columns...); err != nil {
			return err
		}
		if err := use(); err != nil {
			return err
		}
	}
	return rows.Err()
}
