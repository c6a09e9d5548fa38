// Package verify proves a policy with Z3, over every value of every fact and the absence of each optional one.
//
// Z3 needs cgo and its headers, so it is behind the build tag z3, which the tag ros implies. Without it every proof
// fails with ErrNoSolver.
package verify

import (
	"cmp"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"time"

	"motionshield/pkg/policy"
)

// DefaultTimeout bounds all the proofs of one policy.
const DefaultTimeout = 30 * time.Second

// ErrNoSolver means that nothing can be proved, and so that no policy passes.
var ErrNoSolver = errors.New("this program was built without Z3; build it with `make cli`, or install libz3-dev and add `-tags z3`")

// Options adjusts Prove.
type Options struct {
	Against *policy.Policy // report what the policy admits that this one did not
	Strict  bool           // an overlap fails the policy
	Timeout time.Duration  // zero means DefaultTimeout

	skipOverlaps bool
}

// Load reads a policy by stock name or path, and returns it only if the engine can enforce it and its proofs pass.
// It can take seconds, so keep it off the command path.
func Load(nameOrPath string) (*policy.Policy, error) {
	p, err := policy.Load(nameOrPath)
	if err != nil {
		return nil, err
	}
	report, err := Prove(p, Options{skipOverlaps: true})
	runtime.GC() // only finalizers free Z3's memory, which the collector cannot see: reloads would pile it up
	switch {
	case err != nil:
		return nil, err
	case report.Undecided != "":
		return nil, fmt.Errorf("policy %s could not be proved: %s", p.Name, report.Undecided)
	case !report.Passed:
		first := report.Findings[0]
		return nil, fmt.Errorf("policy %s fails its proofs: %s, where %s; `shield verify %s` explains each finding", p.Name, first.Headline(), first.Region, nameOrPath)
	}
	return p, nil
}

// Prove runs every proof. A policy that fails is a Report, not an error.
func Prove(p *policy.Policy, options Options) (report *Report, err error) {
	defer func() { // go-z3 reports errors by panicking, and a reload must not end the node
		if fault := recover(); fault != nil {
			report, err = nil, fmt.Errorf("the solver failed on %s: %v", p.Name, fault)
		}
	}()
	s, err := newSolver()
	if err != nil {
		return nil, err
	}
	return prove(s, p, options)
}

// solver finds inputs. Once it has failed to decide a question it finds nothing more, and undecided says why.
type solver interface {
	begin(facts []policy.Fact, deadline time.Time)
	// assuming adds c to every question that ask puts.
	assuming(c *policy.Condition, ask func())
	// prefer gives the values that facts take when a question leaves them open.
	prefer(at point)
	find(c *policy.Condition) (point, bool)
	undecided() error
}

type prover struct {
	solver   solver
	policy   *policy.Policy
	space    *space
	actions  []*policy.Action // those that the policy speaks of
	report   *Report
	rules    map[*policy.Rule]*ruling
	outcomes map[*policy.Action]outcome
	bound    policy.Slot // stands for "some cap" in a question about caps
}

// newProver also gives the policy to compare with, if there is one.
func newProver(s solver, p *policy.Policy, options Options) (*prover, *older, error) {
	v := &prover{
		solver: s, policy: p, space: newSpace(p), actions: spokenOf(p), report: newReport(p),
		rules: map[*policy.Rule]*ruling{}, outcomes: map[*policy.Action]outcome{},
	}
	for _, rule := range p.Rules {
		v.rules[rule] = newRuling(rule, p.Facts)
	}
	old, err := v.space.adopt(options.Against)
	if err != nil {
		return nil, nil, err
	}
	v.bound = v.space.addNumber()
	s.begin(v.space.Facts, time.Now().Add(cmp.Or(options.Timeout, DefaultTimeout)))
	return v, old, nil
}

func prove(s solver, p *policy.Policy, options Options) (*Report, error) {
	v, old, err := newProver(s, p, options)
	if err != nil {
		return nil, err
	}
	v.gaps()
	v.invariants()
	v.failsOpen()
	v.preferQuiet()
	v.dead()
	if old != nil {
		v.widens(old)
	}
	if !options.skipOverlaps {
		v.overlaps()
	}
	if err := s.undecided(); err != nil {
		v.report.Undecided = err.Error()
	}
	v.report.Passed = v.report.Undecided == "" &&
		!slices.ContainsFunc(v.report.Findings, func(f Finding) bool { return options.Strict || f.Kind != Overlap })
	return v.report, nil
}

// spokenOf leaves out the actions that the policy denies by never naming or permitting them. Named ones come first,
// then drive, so that witnesses use the action that the reader has in mind.
func spokenOf(p *policy.Policy) []*policy.Action {
	namesNone := !slices.ContainsFunc(p.Actions, func(a *policy.Action) bool { return a.Named })
	var named, others []*policy.Action
	for _, a := range p.Actions {
		permitted := slices.ContainsFunc(a.Rules, func(r *policy.Rule) bool { return r.Verdict != policy.Deny })
		stated := slices.ContainsFunc(p.Invariants, func(i *policy.Invariant) bool { return slices.Contains(i.On, a.Name) })
		switch {
		case a.Named:
			named = append(named, a)
		case !namesNone && !permitted && !stated:
		case a.Name == "drive":
			others = slices.Insert(others, 0, a)
		default:
			others = append(others, a)
		}
	}
	return append(named, others...)
}

// unlike keeps one action of each set that has the same rules, among those that pass the test.
func (v *prover) unlike(wanted func(action string) bool) []*policy.Action {
	var kept []*policy.Action
	for _, a := range v.actions {
		if wanted(a.Name) && !slices.ContainsFunc(kept, func(b *policy.Action) bool { return slices.Equal(a.Rules, b.Rules) }) {
			kept = append(kept, a)
		}
	}
	return kept
}

func (v *prover) outcome(a *policy.Action) outcome {
	o, known := v.outcomes[a]
	if !known {
		o.invalid = policy.Constant(false)
		for _, rule := range a.Rules {
			o.rulings = append(o.rulings, v.rules[rule])
		}
		v.outcomes[a] = o
	}
	return o
}

// add drops what is concluded after the solver has given up, as "nothing found" then means nothing.
func (v *prover) add(f Finding, at policy.Position) {
	if v.solver.undecided() == nil {
		f.File, f.Line, f.Rules = at.File, at.Line, append([]string{}, f.Rules...)
		v.report.Findings = append(v.report.Findings, f)
	}
}
