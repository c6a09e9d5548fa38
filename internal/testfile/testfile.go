// Package testfile writes the files that a test reads, in folders that are removed when it ends.
package testfile

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

// Folder returns a new folder that holds these texts, by their paths within it.
func Folder(tb testing.TB, files map[string]string) string {
	tb.Helper()
	dir := tb.TempDir()
	for name, text := range files {
		path := filepath.Join(dir, name)
		require.NoError(tb, os.MkdirAll(filepath.Dir(path), 0o700))
		require.NoError(tb, os.WriteFile(path, []byte(text), 0o600))
	}
	return dir
}

// Write returns the path of a new file.
func Write(tb testing.TB, name, text string) string {
	tb.Helper()
	return filepath.Join(Folder(tb, map[string]string{name: text}), name)
}
