package policy

import (
	"fmt"
	"math/big"
	"strings"

	"motionshield/pkg/facts"
)

// Text writes a condition in the policy language.
func (p *Policy) Text(c *Condition) string {
	switch c.Op {
	case All, Any:
		parts := make([]string, len(c.Args))
		for i, argument := range c.Args {
			parts[i] = p.Text(argument)
		}
		if c.Op == All {
			return joined(parts, " && ", "true")
		}
		return joined(parts, " || ", "false")
	case Not:
		return "!(" + p.Text(c.Args[0]) + ")"
	case Missing:
		return "missing(" + p.Facts[c.Slot].Name + ")"
	case Is:
		fact := &p.Facts[c.Slot]
		if fact.Type == facts.Enum {
			return fmt.Sprintf("%s == %q", fact.Name, fact.Values[c.Member])
		}
		return fmt.Sprintf("%s == %t", fact.Name, c.Member == 1)
	default:
		left := p.SumText(&Linear{Terms: c.Sum.Terms, Constant: new(big.Rat)})
		if c.Signs == 0 || c.Signs == Negative|Zero|Positive {
			return fmt.Sprintf("0 * (%s) == %d", left, 1-c.Signs&1)
		}
		relation := [...]string{"", "<", "==", "<=", ">", "!=", ">="}[c.Signs]
		return left + " " + relation + " " + decimalText(new(big.Rat).Neg(c.Sum.Constant))
	}
}

func joined(parts []string, operator, empty string) string {
	switch len(parts) {
	case 0:
		return empty
	case 1:
		return parts[0]
	}
	return "(" + strings.Join(parts, operator) + ")"
}

// SumText writes a sum in the policy language.
func (p *Policy) SumText(l *Linear) string {
	var parts []string
	for _, term := range l.Terms {
		factor := decimalText(term.Factor) + " * "
		if factor == "1 * " || factor == "-1 * " {
			factor = strings.TrimSuffix(factor, "1 * ")
		}
		parts = append(parts, factor+p.Facts[term.Slot].Name)
	}
	if l.Constant.Sign() != 0 || len(parts) == 0 {
		parts = append(parts, decimalText(l.Constant))
	}
	return strings.ReplaceAll(strings.Join(parts, " + "), "+ -", "- ")
}

func decimalText(n *big.Rat) string {
	places, _ := n.FloatPrec()
	return n.FloatString(places)
}
