package audit

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTimesAsPeopleGiveThem(t *testing.T) {
	now := time.Date(2027, 1, 4, 15, 0, 0, 0, time.FixedZone("CET", 3600))
	for text, want := range map[string]string{
		"14:03":                  "2027-01-04 13:03:00 1m0s",
		" 9:05:20":               "2027-01-04 08:05:20 1s",
		"16:00":                  "2027-01-03 15:00:00 1m0s",
		"2026-12-31":             "2026-12-30 23:00:00 24h0m0s",
		"2026-12-31 14:03":       "2026-12-31 13:03:00 1m0s",
		"2026-12-31t14:03:20z":   "2026-12-31 14:03:20 1s",
		"2026-12-31T14:03-05:00": "2026-12-31 19:03:00 1m0s",
	} {
		window, err := ParseWindow(text, now)
		require.NoError(t, err)
		assert.Equal(t, want, window.From.UTC().Format(time.DateTime)+" "+window.Before.Sub(window.From).String(), text)
	}
	for _, text := range []string{"", "25:00", "01/02/2027", "noon"} {
		_, err := ParseWindow(text, now)
		assert.ErrorContains(t, err, "is not a time")
	}
}
