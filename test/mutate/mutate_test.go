package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestEachMutantChangesOneThing(t *testing.T) {
	path := filepath.Join(t.TempDir(), "f.go")
	require.NoError(t, os.WriteFile(path, []byte("package p\nfunc f() {\nx = min(a < b, !c)\n}\n"), 0o600))
	mutants, err := mutantsOf(path, map[site][]string{{path, 3, 11}: {"CONDITIONALS_BOUNDARY", "CONDITIONALS_NEGATION"}})
	require.NoError(t, err)
	var bodies []string
	for _, m := range mutants {
		bodies = append(bodies, strings.Join(strings.Fields(strings.TrimSuffix(m.body, "; return")), " "))
	}
	assert.Equal(t, []string{
		"{ }", "{ x = max(a < b, !c) }", "{ x = min(a <= b, !c) }", "{ x = min(a >= b, !c) }", "{ x = min(a < b, !!c) }",
	}, bodies)
}

func TestAPolicysRulesAreMutatedAndItsInvariantsAreNot(t *testing.T) {
	mutants, err := policyMutants("p", []byte("rules: [{name: r, when: iso1 > 2, because: 5 m}]\ninvariants: [{name: i, when: a > 3}]"))
	require.NoError(t, err)
	var names []string
	for _, m := range mutants {
		names = append(names, m.name)
		assert.Contains(t, string(m.text), strings.TrimPrefix(m.name, "p r "))
		assert.Contains(t, string(m.text), "a > 3")
	}
	assert.Equal(t, []string{"p r when: iso1 >= 2", "p r when: iso1 <= 2", "p r when: iso1 > 1.98", "p r when: iso1 > 2.02"}, names)
}

func TestOnlyAListedSurvivorIsExcused(t *testing.T) {
	excused, err := parseExcuses("# heading\n\np/f.go f: a <= b # equivalent: they are never equal\n")
	require.NoError(t, err)
	names := namer{}
	var out strings.Builder
	unexcused := report(&out, "p", []outcome{
		{names.unique("p/f.go f: a <= b"), 3, survived}, {names.unique("p/f.go f: a <= b"), 4, survived}, {"p/f.go f: a >= b", 3, "killed"},
	}, excused)
	assert.Equal(t, 1, unexcused)
	assert.Equal(t, "SURVIVED at line 4: p/f.go f: a <= b (2)\np: 3 mutants, 1 killed, 1 listed as equivalent, 1 survived\n", out.String())

	_, err = parseExcuses("p/f.go f: a <= b")
	assert.ErrorContains(t, err, ":1: expected")
}
