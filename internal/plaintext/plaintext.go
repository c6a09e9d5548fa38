// Package plaintext keeps text from a file or a topic from leaving its line or steering a terminal.
package plaintext

import (
	"strconv"
	"strings"
)

// Line replaces each character that does not print, line breaks included, with a question mark.
func Line(text string) string {
	return strings.Map(func(r rune) rune {
		if strconv.IsPrint(r) {
			return r
		}
		return '?'
	}, text)
}

// Lines is Line for a message that has line breaks and indents of its own.
func Lines(text string) string {
	lines := strings.Split(strings.ReplaceAll(text, "\t", "  "), "\n")
	for i, line := range lines {
		lines[i] = Line(line)
	}
	return strings.Join(lines, "\n")
}
