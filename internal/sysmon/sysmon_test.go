package sysmon

import (
	"os"
	"runtime"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"
)

// waitInKernel keeps its processor slot, as a wait in C does.
func waitInKernel(length time.Duration) {
	for left := unix.NsecToTimespec(int64(length)); unix.Nanosleep(&left, &left) != nil; {
		continue
	}
}

func TestOneThreadIsSlack(t *testing.T) {
	threads, err := os.ReadDir("/proc/self/task")
	require.NoError(t, err)
	count := map[string]int{}
	for _, thread := range threads {
		slack, err := os.ReadFile("/proc/" + thread.Name() + "/timerslack_ns")
		if os.IsPermission(err) && os.Getenv("CI") == "" {
			t.Skip("reading another thread's slack takes CAP_SYS_NICE")
		}
		require.NotErrorIs(t, err, os.ErrPermission)
		count[string(slack)]++
	}
	assert.Equal(t, 1, count["10000000\n"], count)
}

func TestThreadsThatRunGoKeepTheirTimersSharp(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1)) // so that the monitor has to start them
	var threads sync.WaitGroup
	for range 12 {
		threads.Go(func() {
			slack, err := unix.PrctlRetInt(unix.PR_GET_TIMERSLACK, 0, 0, 0, 0)
			assert.NoError(t, err)
			assert.Less(t, time.Duration(slack), 10*time.Millisecond)
			waitInKernel(300 * time.Millisecond)
		})
	}
	threads.Wait()
}
