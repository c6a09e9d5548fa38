package main

import (
	"fmt"
	"io"
	"regexp"
	"strings"
)

const survived = "survived"

// outcome is what became of one mutant.
type outcome struct {
	name string // holds no line number, so that it outlasts edits elsewhere in the file
	line int
	fate string
}

var excuse = regexp.MustCompile(`^(\S.*?)\s+# (equivalent|cautious|no motion|reordered): \S`)

// parseExcuses gives the kind of each survivor that is listed with a reason.
func parseExcuses(text string) (map[string]string, error) {
	excused := map[string]string{}
	for i, line := range strings.Split(text, "\n") {
		if strings.TrimSpace(line) == "" || strings.HasPrefix(line, "#") {
			continue
		}
		parts := excuse.FindStringSubmatch(line)
		if parts == nil {
			return nil, fmt.Errorf("%s:%d: expected MUTANT # equivalent|cautious|no motion|reordered: REASON", survivorsFile, i+1)
		}
		excused[parts[1]] = parts[2]
	}
	return excused, nil
}

// report prints the figures for one part, and counts the survivors that have no excuse.
func report(out io.Writer, part string, outcomes []outcome, excused map[string]string) (unexcused int) {
	fates, alive := map[string]int{}, map[string]bool{}
	for _, o := range outcomes {
		if o.fate == survived {
			alive[o.name] = true
			if kind, listed := excused[o.name]; listed {
				o.fate = "listed as " + kind
			} else {
				unexcused++
				_, _ = fmt.Fprintf(out, "SURVIVED at line %d: %s\n", o.line, o.name)
			}
		}
		fates[o.fate]++
	}
	for _, name := range sortedKeys(excused) {
		if strings.HasPrefix(name, part+"/") && !alive[name] {
			_, _ = fmt.Fprintf(out, "listed, but no longer a survivor: %s\n", name)
		}
	}
	summary := fmt.Sprintf("%s: %d mutants", part, len(outcomes))
	for _, fate := range sortedKeys(fates) {
		summary += fmt.Sprintf(", %d %s", fates[fate], fate)
	}
	_, _ = fmt.Fprintln(out, summary)
	return unexcused
}

// namer tells apart mutants that read the same, so that an excuse for one never covers another.
type namer map[string]int

func (n namer) unique(name string) string {
	name = strings.Join(strings.Fields(name), " ")
	if n[name]++; n[name] > 1 {
		return fmt.Sprintf("%s (%d)", name, n[name])
	}
	return name
}
