//go:build !z3 && !ros

package verify

func newSolver() (solver, error) { return nil, ErrNoSolver }
