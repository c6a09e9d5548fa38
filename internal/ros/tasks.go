package ros

import (
	"context"
	"errors"
	"sync"
	"time"
)

// Together runs each task on its own goroutine. When one returns, the others' context ends; it waits for them all.
func Together(ctx context.Context, tasks ...func(context.Context) error) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	failures := make([]error, len(tasks))
	var running sync.WaitGroup
	for i, task := range tasks {
		running.Go(func() {
			defer cancel()
			failures[i] = task(ctx)
		})
	}
	running.Wait()
	return errors.Join(failures...)
}

// Every runs a task once a period, until it fails or ctx ends.
func Every(ctx context.Context, period time.Duration, task func() error) error {
	ticker := time.NewTicker(period)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return nil
		case <-ticker.C:
		}
		if err := task(); err != nil {
			return err
		}
	}
}
