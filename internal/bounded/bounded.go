// Package bounded reads whole inputs, and refuses one that is too large instead of cutting it short.
package bounded

import (
	"fmt"
	"io"
	"os"
)

// ReadFile returns a file of at most limit bytes.
func ReadFile(path string, limit int) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return Read(path, file, limit)
}

// Read returns a stream of at most limit bytes. The name is for the message.
func Read(name string, from io.Reader, limit int) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(from, int64(limit)+1))
	if len(data) > limit {
		return nil, fmt.Errorf("%s is larger than %s", name, sizeText(limit))
	}
	return data, err
}

func sizeText(bytes int) string {
	if bytes%(1<<20) == 0 {
		return fmt.Sprint(bytes>>20, " MiB")
	}
	return fmt.Sprint(bytes, " bytes")
}
