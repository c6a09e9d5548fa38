//go:build !z3 && !ros

package verify

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestWithoutZ3NoPolicyPasses(t *testing.T) {
	_, err := Load("horismos")
	require.ErrorIs(t, err, ErrNoSolver)
}
