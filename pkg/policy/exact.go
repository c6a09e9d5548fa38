package policy

import (
	"bytes"
	"math"
	"math/big"
	"strconv"
)

// capSteps is the grid, per unit, to which a computed cap is rounded down.
const capSteps = 1e9

// Arithmetic settles what floating point cannot: a sum within rounding error of a threshold. Its memory is reused, so
// one goroutine owns it.
type Arithmetic struct {
	total, product, small, spare big.Int
	exponent                     int // total counts units of 10^exponent
}

// sign compares the sum with zero. It is no sign at all if a fact is missing.
func (a *Arithmetic) sign(l *Linear, values []float64) Signs {
	switch sum, doubt := l.estimate(values); {
	case sum > doubt:
		return Positive
	case sum < -doubt:
		return Negative
	case math.IsNaN(doubt):
		return 0
	}
	return SignOf(a.exceeds(l, values, 0))
}

// Max evaluates a cap. It is never above the exact value, and NaN if a fact is missing or the sum overflows.
func (a *Arithmetic) Max(l *Linear, values []float64) float64 {
	sum, doubt := l.estimate(values)
	if len(l.Terms) == 0 || l.isFact() {
		return sum
	}
	if doubt*capSteps < 0.1 {
		step := math.Round(sum * capSteps)
		if nearest := step / capSteps; sum-nearest > 2*doubt || (nearest-sum <= 2*doubt && a.exceeds(l, values, nearest) >= 0) {
			return nearest + 0 // never -0
		}
		return (step - 1) / capSteps
	}
	if math.IsInf(doubt, 0) {
		return math.NaN()
	}
	return sum - 2*doubt
}

// exceeds compares the exact sum with the Exact bound, giving -1, 0 or 1.
func (a *Arithmetic) exceeds(l *Linear, values []float64, bound float64) int {
	a.total.Set(l.whole)
	a.exponent = 0
	a.add(l.scale, -bound)
	for i := range l.Terms {
		a.add(l.Terms[i].whole, values[l.Terms[i].Slot])
	}
	return a.total.Sign()
}

func (a *Arithmetic) add(factor *big.Int, value float64) {
	digits, exponent := decimal(value)
	a.product.Mul(factor, a.small.SetInt64(digits))
	a.shift(&a.product, exponent-a.exponent)
	a.shift(&a.total, a.exponent-exponent)
	a.exponent = min(a.exponent, exponent)
	a.total.Add(&a.total, &a.product)
}

// shift multiplies by 10^places, if places is positive.
func (a *Arithmetic) shift(n *big.Int, places int) {
	const stride = 15 // powers of ten are exact floats this far
	for ; places > 0; places -= stride {
		n.Set(a.spare.Mul(n, a.small.SetInt64(int64(math.Pow10(min(places, stride))))))
	}
}

// decimal is Exact without allocation: the value is digits × 10^exponent.
func decimal(value float64) (digits int64, exponent int) {
	// Two decimals of 15 digits never share a float, so one that reads back as the value is the shortest.
	if billionths := math.Round(value * 1e9); math.Abs(billionths) < 1e15 && billionths/1e9 == value {
		return int64(billionths), -9
	}
	var buffer [32]byte
	mantissa, power, _ := bytes.Cut(strconv.AppendFloat(buffer[:0], math.Abs(value), 'e', -1, 64), []byte("e"))
	exponent, _ = strconv.Atoi(string(power))
	for _, digit := range mantissa {
		if digit != '.' {
			digits, exponent = digits*10+int64(digit-'0'), exponent-1
		}
	}
	if value < 0 {
		digits = -digits
	}
	return digits, exponent + 1
}
