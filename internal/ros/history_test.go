package ros

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestHistoryDropsRepeatsAndEndsOnTheLatest(t *testing.T) {
	for name, c := range map[string]struct{ taken, delivered []int64 }{
		"two readers in step":        {[]int64{1, 1, 2, 2}, []int64{1, 2}},
		"one reader behind":          {[]int64{1, 2, 3, 1, 2, 3}, []int64{1, 2, 3}},
		"best effort lost the first": {[]int64{2, 1, 2}, []int64{2, 1, 2}},
		"no times":                   {[]int64{0, 0}, []int64{0, 0}},
	} {
		var h history
		assert.Equal(t, c.delivered, slices.DeleteFunc(c.taken, func(sent int64) bool { return !h.add(sent) }), name)
	}
}
