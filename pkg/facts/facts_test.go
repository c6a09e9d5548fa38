package facts_test

import (
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"motionshield/pkg/facts"
)

func TestEveryEngineFactIsDescribedAndBelongsToKnownActions(t *testing.T) {
	catalog, err := facts.Engine()
	require.NoError(t, err)
	require.Contains(t, catalog.Actions, "drive")
	for _, fact := range catalog.Facts {
		assert.NotEmpty(t, fact.About, fact.Name)
		assert.Subset(t, catalog.Actions, fact.Actions, fact.Name)
	}
}

func TestDomainsMerge(t *testing.T) {
	files := fstest.MapFS{
		"a.yaml": {Data: []byte("actions: [walk, run]\nfacts: {pace: {type: number}, winded: {type: bool, on: [run]}}")},
		"b.yaml": {Data: []byte("actions: [swim]\nfacts: {pace: {type: number}}")},
		"c.yaml": {Data: []byte("actions: [fly]")},
		"d.yaml": {Data: []byte("facts: {who: {type: bool}}")},
	}
	catalog, err := facts.Read(files)
	require.NoError(t, err)
	measuredFor := map[string][]string{}
	for _, fact := range catalog.Facts {
		measuredFor[fact.Name] = fact.Actions
	}
	assert.Equal(t, map[string][]string{"pace": {"run", "swim", "walk"}, "winded": {"run"}, "who": {"fly", "run", "swim", "walk"}}, measuredFor)

	for text, want := range map[string]string{"facts: {pace: {type: number, unit: km/h}}": "declares pace differently", "fact: {}": "unknown key"} {
		files["e.yaml"] = &fstest.MapFile{Data: []byte(text)}
		_, err = facts.Read(files)
		assert.ErrorContains(t, err, want)
	}
}

func TestRangeInWords(t *testing.T) {
	for want, declaration := range map[string]facts.Declaration{
		"true or false":          {Type: facts.Bool},
		"one of a, b":            {Type: facts.Enum, Values: []string{"a", "b"}},
		"a number from 0 to 1.5": {Type: facts.Number, Min: new(0.0), Max: new(1.5)},
		"a number from 0 up":     {Type: facts.Number, Min: new(0.0)},
		"a number up to 1.5":     {Type: facts.Number, Max: new(1.5)},
		"a finite number":        {Type: facts.Number},
	} {
		assert.Equal(t, want, declaration.Range())
	}
}
