package policy

import (
	"math"
	"math/big"
	"slices"
	"strconv"
)

// maxConstantBits keeps every constant, and every quotient of two, far inside the range of a float64.
const maxConstantBits = 400

// Exact is the number that a value stands for: the shortest decimal that reads back as it. So 0.1 + 0.2 is 0.3,
// for the evaluator as for the prover.
func Exact(value float64) *big.Rat {
	exact, _ := new(big.Rat).SetString(strconv.FormatFloat(value, 'e', -1, 64))
	return exact
}

// Term is a fact times a constant.
type Term struct {
	Slot   Slot
	Factor *big.Rat

	factor float64
	whole  *big.Int // Factor times Linear.scale
}

// Linear is a sum of terms and a constant. A term stays even if its factor is zero, as its fact can be missing.
type Linear struct {
	Terms    []Term
	Constant *big.Rat

	constant float64
	scale    *big.Int // makes every number here whole
	whole    *big.Int // Constant times scale
}

func (l *Linear) times(factor *big.Rat) *Linear {
	product := &Linear{Constant: new(big.Rat).Mul(l.Constant, factor)}
	for _, term := range l.Terms {
		product.Terms = append(product.Terms, Term{Slot: term.Slot, Factor: new(big.Rat).Mul(term.Factor, factor)})
	}
	return product
}

func (l *Linear) plus(other *Linear) *Linear {
	sum := &Linear{Terms: slices.Clone(l.Terms), Constant: new(big.Rat).Add(l.Constant, other.Constant)}
	for _, term := range other.Terms {
		if i := slices.IndexFunc(sum.Terms, func(t Term) bool { return t.Slot == term.Slot }); i >= 0 {
			sum.Terms[i].Factor = new(big.Rat).Add(sum.Terms[i].Factor, term.Factor)
		} else {
			sum.Terms = append(sum.Terms, term)
		}
	}
	return sum
}

// Minus is the difference of two sums.
func (l *Linear) Minus(other *Linear) *Linear { return l.plus(other.times(big.NewRat(-1, 1))) }

// Sum is one fact as a Linear.
func (s Slot) Sum() *Linear {
	return &Linear{Terms: []Term{{Slot: s, Factor: big.NewRat(1, 1)}}, Constant: new(big.Rat)}
}

func (l *Linear) numbers() []*big.Rat {
	numbers := []*big.Rat{l.Constant}
	for _, term := range l.Terms {
		numbers = append(numbers, term.Factor)
	}
	return numbers
}

func (l *Linear) modest() bool {
	return !slices.ContainsFunc(l.numbers(), func(n *big.Rat) bool {
		return max(n.Num().BitLen(), n.Denom().BitLen()) > maxConstantBits
	})
}

func (l *Linear) prepare() error {
	if !l.modest() {
		return errExtreme
	}
	l.approximate()
	return nil
}

// approximate derives the float and whole-number forms that evaluation uses.
func (l *Linear) approximate() {
	l.scale = big.NewInt(1)
	for _, n := range l.numbers() {
		l.scale.Mul(l.scale, new(big.Rat).Mul(n, new(big.Rat).SetInt(l.scale)).Denom())
	}
	forms := func(n *big.Rat) (float64, *big.Int) {
		nearest, _ := n.Float64()
		return nearest, new(big.Rat).Mul(n, new(big.Rat).SetInt(l.scale)).Num()
	}
	l.constant, l.whole = forms(l.Constant)
	for i := range l.Terms {
		l.Terms[i].factor, l.Terms[i].whole = forms(l.Terms[i].Factor)
	}
}

// estimate returns the sum in floating point, and a bound on its error. The bound is NaN only if a fact is missing.
func (l *Linear) estimate(values []float64) (sum, doubt float64) {
	const (
		rounding  = 0x1p-52
		underflow = 0x1p-600 // above the error of any subnormal value times a modest factor
	)
	sum, size := l.constant, math.Abs(l.constant)
	for i := range l.Terms {
		product := l.Terms[i].factor * values[l.Terms[i].Slot]
		sum, size = sum+product, size+math.Abs(product)
	}
	return sum, size*float64(len(l.Terms)+3)*rounding + underflow
}

// isFact reports that the sum is one fact and nothing else.
func (l *Linear) isFact() bool {
	return len(l.Terms) == 1 && l.Terms[0].is(1) && l.Constant.Sign() == 0
}

func (t *Term) is(factor float64) bool { return t.factor == factor && t.Factor.IsInt() }
