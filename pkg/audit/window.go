package audit

import (
	"fmt"
	"strings"
	"time"
)

// Window is a stretch of time. A zero end is open.
type Window struct{ From, Before time.Time }

// ParseWindow reads a time as people give it, as the whole of its last unit: 14:03 is that minute.
// Without a zone it is in now's zone; without a date it is the latest such time that has begun.
func ParseWindow(text string, now time.Time) (Window, error) {
	for _, form := range []struct {
		layout string
		unit   time.Duration
	}{
		{"15:04", time.Minute},
		{time.TimeOnly, time.Second},
		{time.DateOnly, 24 * time.Hour},
		{"2006-01-02 15:04", time.Minute},
		{"2006-01-02 15:04Z07:00", time.Minute},
		{time.DateTime, time.Second},
		{time.DateTime + "Z07:00", time.Second},
	} {
		from, err := time.ParseInLocation(form.layout, strings.Replace(strings.ToUpper(strings.TrimSpace(text)), "T", " ", 1), now.Location())
		if err != nil {
			continue
		}
		if from.Year() == 0 {
			from = time.Date(now.Year(), now.Month(), now.Day(), from.Hour(), from.Minute(), from.Second(), from.Nanosecond(), now.Location())
			if from.After(now) {
				from = from.AddDate(0, 0, -1)
			}
		}
		return Window{from, from.Add(form.unit)}, nil
	}
	return Window{}, fmt.Errorf("%q is not a time like 14:03, 14:03:20, 2027-01-04 14:03 or 2027-01-04T14:03:20Z", text)
}

// Precedes reports whether an entry was over before the window began.
func (w Window) Precedes(entry *Entry) bool { return entry.Time.Before(w.From) }

// Touches reports whether any of an entry's time lies in the window.
func (w Window) Touches(entry *Entry) bool {
	return !w.Precedes(entry) && (w.Before.IsZero() || entry.Began().Before(w.Before))
}
