package policy

import (
	"go/token"
	"math/big"
)

// Op is the form of a Condition.
type Op uint8

// The forms of a Condition. Is and Compare are false when a fact in them is missing.
const (
	All     Op = iota // every one of Args; true if there are none
	Any               // at least one of Args
	Not               // the opposite of Args[0]
	Missing           // Slot has no value
	Is                // the bool or enum in Slot equals Member
	Compare           // the sign of Sum is among Signs
)

// Signs is a set of the ways in which a sum can compare with zero.
type Signs uint8

// The members of Signs.
const (
	Negative Signs = 1 << iota
	Zero
	Positive
)

// Condition is the typed form of a rule's text, which the evaluator and the prover both start from.
type Condition struct {
	Op     Op
	Args   []*Condition
	Slot   Slot
	Member int
	Sum    *Linear
	Signs  Signs
}

// Negate is the opposite of a condition.
func Negate(c *Condition) *Condition { return &Condition{Op: Not, Args: []*Condition{c}} }

// Constant is the condition that always, or never, holds.
func Constant(truth bool) *Condition {
	if truth {
		return &Condition{Op: All}
	}
	return &Condition{Op: Any}
}

// Mirrored is the set that holds for the negated sum.
func (s Signs) Mirrored() Signs { return s&Zero | s&Negative<<2 | s&Positive>>2 }

// SignOf turns the -1, 0 or 1 of a comparison into a member of Signs.
func SignOf(comparison int) Signs { return Negative << (comparison + 1) }

func compare(difference *Linear, op token.Token) *Condition {
	signs := map[token.Token]Signs{
		token.LSS: Negative, token.LEQ: Negative | Zero, token.EQL: Zero,
		token.GTR: Positive, token.GEQ: Positive | Zero, token.NEQ: Negative | Positive,
	}[op]
	c := &Condition{Op: Compare, Sum: difference, Signs: signs}
	if len(difference.Terms) == 1 && difference.Terms[0].Factor.Sign() != 0 {
		c.isolate()
	}
	return c
}

// isolate rewrites a comparison of one fact as `fact - threshold`, where the threshold is a value that a fact can take.
// No value lies between the true threshold, such as a third, and its nearest float, so only that float needs care.
func (c *Condition) isolate() {
	term := c.Sum.Terms[0]
	if term.Factor.Sign() < 0 {
		c.Signs = c.Signs.Mirrored()
	}
	exact := new(big.Rat).Quo(c.Sum.Constant, new(big.Rat).Neg(term.Factor))
	threshold, _ := exact.Float64()
	if c.Signs&SignOf(Exact(threshold).Cmp(exact)) != 0 {
		c.Signs |= Zero
	} else {
		c.Signs &^= Zero
	}
	c.Sum = term.Slot.Sum().plus(&Linear{Constant: Exact(-threshold)})
	c.Sum.approximate()
}
