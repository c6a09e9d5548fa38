package bag

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/klauspost/compress/zstd"
)

const (
	maxBlockBytes    = 512 << 20 // one MCAP chunk or one compressed message, unpacked
	maxUnpackedBytes = 64 << 30  // one compressed file, unpacked
)

var errEmpty = errors.New("the file is empty")

func isCompressed(data []byte) bool { return bytes.HasPrefix(data, []byte("\x28\xb5\x2f\xfd")) }

// openStorage goes by the file's first bytes, not its name.
func openStorage(ctx context.Context, path string, unpacker *zstd.Decoder) (storage, error) {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return nil, errors.New("not a regular file")
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	start := make([]byte, 16)
	if n, _ := file.ReadAt(start, 0); n == 0 {
		return nil, errEmpty
	}
	switch {
	case bytes.HasPrefix(start, []byte("\x89MCAP")):
		return openMCAP(path)
	case bytes.HasPrefix(start, []byte("SQLite format 3")):
		return openSQLite(path)
	case bytes.HasPrefix(start, []byte("#ROSBAG")):
		return nil, errors.New("this is a ROS 1 bag; convert it first, for example with rosbags-convert")
	case isCompressed(start) && unpacker != nil:
		defer context.AfterFunc(ctx, func() { _ = file.Close() })()
		return openCompressed(ctx, file, unpacker)
	}
	return nil, errors.New("not an MCAP or SQLite recording")
}

// unpackedFile is a temporary copy, since both formats need to seek.
type unpackedFile struct {
	storage
	path string
}

func (f unpackedFile) Close() error { return errors.Join(f.storage.Close(), os.Remove(f.path)) }

func openCompressed(ctx context.Context, packed io.Reader, unpacker *zstd.Decoder) (storage, error) {
	temporary, err := os.CreateTemp("", "shield-bag-")
	if err != nil {
		return nil, err
	}
	var store storage
	if err = errors.Join(unpack(temporary, packed, unpacker), temporary.Close()); err == nil {
		store, err = openStorage(ctx, temporary.Name(), nil)
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("unpacking: %w", cmp.Or(ctx.Err(), err)), os.Remove(temporary.Name()))
	}
	return unpackedFile{store, temporary.Name()}, nil
}

func unpack(to io.Writer, packed io.Reader, unpacker *zstd.Decoder) error {
	if err := unpacker.Reset(packed); err != nil {
		return err
	}
	n, err := io.Copy(to, io.LimitReader(unpacker, maxUnpackedBytes+1))
	if n > maxUnpackedBytes {
		return fmt.Errorf("larger than %d GiB; unpack it with zstd first", maxUnpackedBytes>>30)
	}
	return err
}
