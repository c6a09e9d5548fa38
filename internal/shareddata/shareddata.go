// Package shareddata finds the third-party recordings, maps and robot models that tests read in place.
package shareddata

import (
	"os"
	"path/filepath"
	"runtime"
	"testing"
)

// Path locates a file or folder under shared/data beside the checkout.
// Where it is absent the test is skipped, or fails if CI is set.
func Path(tb testing.TB, parts ...string) string {
	tb.Helper()
	_, here, _, _ := runtime.Caller(0)
	path := filepath.Join(here, "../../../../shared/data", filepath.Join(parts...))
	if _, err := os.Stat(path); err != nil {
		if os.Getenv("CI") != "" {
			tb.Fatalf("test data is missing: %v", err)
		}
		tb.Skipf("test data is missing: %v", err)
	}
	return path
}
