package policy_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"motionshield/config"
	"motionshield/internal/testfile"
	"motionshield/pkg/facts"
	"motionshield/pkg/policy"
)

const bound = "topic: /t, message: std_msgs/msg/Float64, field: data, max_age: 0.3"

func repeated(count int, format string) (text string) {
	for i := range count {
		text += fmt.Sprintf(format, i)
	}
	return text
}

func TestBadConditionsNameTheirCauseAndLine(t *testing.T) {
	for condition, want := range map[string]string{
		"a <":                            "cannot read",
		"a = 1":                          "the operators are",
		"door and gate":                  "the operators are",
		"door // && gate":                "the operators are",
		"sped > 1":                       `unknown fact "sped"`,
		"missing(sped)":                  `unknown fact "sped"`,
		"zone == cell":                   "an enum's value goes in quotes",
		`zone == "Cell"`:                 "zone is one of open, cell, shut",
		`zone < "cell"`:                  "use == or !=",
		"zone == 1":                      "a value of its own type",
		"zone == door":                   "a value of its own type",
		"true == false":                  "a value of its own type",
		"a":                              "compare it with something",
		"a + 1":                          "is not a condition",
		"-door":                          "is not a condition",
		"0 < a < 1":                      "is not a number",
		"a / 2 > 1":                      "is not a number",
		"door + 1 > 1":                   "door is not a number",
		"a > 1e999":                      "is not a number",
		"a * b > 1":                      "multiplies two facts",
		"abs(a)":                         "the only function is missing",
		"missing(a + 1)":                 "the only function is missing",
		"a > 1e200":                      "too large or too fine",
		"1e100 * 1e100 * a > 1":          "too large or too fine",
		strings.Repeat("!", 5000) + "ok": "at most 4096 characters",
	} {
		_, err := compile(withCondition(condition))
		assert.ErrorContains(t, err, want, condition)
		assert.ErrorContains(t, err, "test: line 12: rule r: ", condition)
	}
}

func TestBadPoliciesNameTheirCause(t *testing.T) {
	const capped = "rules: [{name: r, then: allow_with_constraints, cap: {%s}}]"
	for text, want := range map[string]string{
		"":             "test is empty",
		"\nversion: 2": "line 2: this release reads policy version 1, not 2",
		"rules: [{name: r, then: allow, whn: x}]": `unknown key "whn"`,
		"facts: {x: {type: number, maximum: 1}}":  `unknown key "maximum"`,
		"rules:\n  - {name: a, then: deny, when: &long " + repeated(200, "speed > %d || ") + "true}\n" + repeated(1000, "  - {name: r%d, then: deny, when: *long}\n"): "at most 100000 operators",
		"rule: []":                                                            `unknown key "rule"`,
		"include: [nothing]":                                                  `line 1: no stock policy is named "nothing"`,
		"facts:\n  x: {type: float}":                                          `line 2: fact x: type is "float"`,
		"facts: {x: {type: bool, max: 1}}":                                    "only a number has",
		"facts: {x: {type: enum}}":                                            "lists its values",
		"facts: {x: {type: enum, values: [a, a]}}":                            "listed twice",
		"facts: {x: {type: number, min: 2, max: 1}}":                          "min at most max",
		"facts: {x: {type: number, max: .inf}}":                               "must be finite",
		"facts: {x: {type: number, max: .nan}}":                               "must be finite",
		"facts: {my-fact: {type: bool}}":                                      "a name is letters",
		"facts: {x: {type: bool, topic: /t}}":                                 "go together",
		"facts: {x: {type: bool, topic: /t, message: m, field: f}}":           "max_age is in seconds",
		"facts: {x: {type: enum, values: [" + repeated(257, "v%d,") + "]}}":   "at most 256 values",
		"facts:\n" + repeated(2000, "  f%d: {type: bool}\n"):                  "at most 2000 facts",
		"rules:\n" + repeated(2001, "  - {name: r%d, then: deny}\n"):          "at most 2000 rules",
		"rules: [{name: r, then: deny, on: [" + repeated(257, "a%d,") + "]}]": "at most 256 actions",
		"rules:\n  - {name: r, then: deny}\n  - then: deny":                   "line 3: this rule needs a name",
		"rules:\n  - {name: r, then: deny}\n  - {name: r, then: deny}":        "line 3: rule r is already at test:2",
		"rules: [{name: r}]":                                                  "either `then` or `require`",
		"rules: [{name: r, then: allow, require: 'true'}]":                    "either `then` or `require`",
		"rules: [{name: r, then: Permit}]":                                    `"Permit" is not a verdict`,
		"rules: [{name: r, then: allow, on: []}]":                             "`on` must list actions",
		"rules:\n  - name: r\n    then: allow\n    on:":                       "`on` must list actions",
		"rules: [{name: r, then: allow, on: {a: b}}]":                         "`on` must list actions",
		"rules:\n  - name: r\n    then: allow\n    when:":                     "expected an expression",
		"rules:\n  - name: r\n    then: allow\n    when: ! false":             "line 4: rule r: put a condition that starts with ! in quotes",
		"rules:\r  - name: r\r    then: allow\r    when: ! false":             "starts with ! in quotes",
		"rules:\n  - name: r\n    then: allow\n    when: &c ! false":          "starts with ! in quotes",
		"rules:\n  - name: r\n    then: allow\n    when: !false":              "starts with ! in quotes",
		"rules: [{name: r, then: allow, cap: {speed: 1}}]":                    "a cap goes with",
		"rules: [{name: r, then: allow_with_constraints}]":                    "needs a cap or an obligation",
		fmt.Sprintf(capped, "floor: 1"):                                       "floor is not a number",
		fmt.Sprintf(capped, "speed: fast"):                                    `unknown fact "fast"`,
		fmt.Sprintf(capped, "speed: -1"):                                      "speed cannot go under 0",
		fmt.Sprintf(capped, "speed: 1e200"):                                   "too large",
		"invariants: [{name: i}]":                                             "give `must` or `cap`",
		"invariants: [{name: i, must: stop}]":                                 `"stop" is not a verdict`,
		"invariants: [{name: i, when: x, must: deny}]":                        `invariant i: unknown fact "x"`,
	} {
		_, err := compile(text)
		assert.ErrorContains(t, err, want, text[:min(len(text), 80)])
	}
	_, err := policy.Compile(config.File{Text: []byte("rules: []")}, facts.Catalog{Facts: []facts.Fact{{Name: "x"}}})
	assert.ErrorContains(t, err, "engine fact x")
}

func TestWhatTheEngineCannotEnforceIsRefused(t *testing.T) {
	const uses = "\nrules: [{name: r, when: x > 1, then: deny}]"
	for text, want := range map[string]string{
		"facts: {speed: {type: number, unit: m/s, max: 2}, spare: {type: bool}}":             "",
		"facts: {speed: {type: number}, floor: {type: enum, values: [wet]}}":                 "",
		"facts: {x: {type: number, " + bound + "}}" + uses:                                   "",
		"facts: {clearance: {type: number, unit: cm, " + bound + "}}":                        "",
		"rules: [{name: r, on: drive, then: approval_required, cap: {speed: 1}}]":            "",
		"facts: {speed: {type: number, unit: km/h}}":                                         `measures it with unit "m/s", not "km/h"`,
		"facts: {clearance: {type: bool}}":                                                   "measures it with type number, not bool",
		"facts: {floor: {type: enum, values: [dry, icy]}}":                                   `never reports "icy"`,
		"facts: {speed: {type: number, " + bound + "}}":                                      "cannot come from a topic",
		"facts: {x: {type: number, " + strings.Replace(bound, "Float64", "String", 1) + "}}": "only an enum can read",
		"facts: {x: {type: number, " + strings.Replace(bound, "data", "date", 1) + "}}":      `no field "date"`,
		"invariants: [{name: i, on: drvie, must: deny}]":                                     `no action "drvie"`,
		"facts: {x: {type: number}}" + uses:                                                  "nothing measures it",
		"rules: [{name: r, on: drvie, then: deny}]":                                          `no action "drvie"`,
		"rules: [{name: r, on: lift, when: speed > 1, then: deny}]":                          "not for lift",
		"rules: [{name: r, then: allow_with_constraints, cap: {clearance: 1}}]":              "cannot lower clearance",
	} {
		if err := errors.Join(mustCompile(t, text).Unenforceable()...); want == "" {
			assert.NoError(t, err, text)
		} else {
			assert.ErrorContains(t, err, want, text)
		}
	}
}

func writeFiles(t *testing.T, files map[string]string) (main string) {
	return filepath.Join(testfile.Folder(t, files), "main.yaml")
}

func TestIncludes(t *testing.T) {
	p, err := policy.Load(writeFiles(t, map[string]string{
		"main.yaml":      "include: [horismos, site/a.yaml, site/b.yaml]\nfacts: {load: {type: number, max: 9, " + bound + "}}",
		"site/a.yaml":    "include: base.yaml\nrules: [{name: a, when: load > 1, then: deny}]",
		"site/b.yaml":    "include: [../site/base.yaml, horismos]\nfacts: {load: {type: number, max: 7}}",
		"site/base.yaml": "facts: {load: {type: number, max: 5}}\nrules: [{name: base, then: allow}]",
	}))
	require.NoError(t, err)
	assert.Len(t, p.Rules, 9+2)
	slot, _ := p.Slot("load")
	assert.Equal(t, 9.0, p.Facts[slot].Highest)
	assert.Equal(t, &policy.Binding{Topic: "/t", Message: "std_msgs/msg/Float64", Field: "data", MaxAge: 300 * time.Millisecond}, p.Facts[slot].Binding)
	assert.Len(t, p.Bound(), 3+1)

	chain := map[string]string{"main.yaml": "include: 0.yaml"}
	for i := range 40 {
		chain[fmt.Sprint(i, ".yaml")] = fmt.Sprint("include: ", i+1, ".yaml")
	}
	for want, files := range map[string]map[string]string{
		"includes itself":         {"main.yaml": "include: a.yaml", "a.yaml": "include: main.yaml"},
		"at most 32 files":        chain,
		"declares it differently": {"main.yaml": "include: [a.yaml, b.yaml]", "a.yaml": "facts: {x: {type: number}}", "b.yaml": "facts: {x: {type: number, max: 1}}"},
		`unit "m", not "cm"`:      {"main.yaml": "include: a.yaml\nfacts: {x: {type: number, unit: cm}}", "a.yaml": "facts: {x: {type: number, unit: m}}"},
		"does not exist":          {},
		"nothing measures it":     {"main.yaml": "facts: {x: {type: bool}}\nrules: [{name: r, require: x}]"},
	} {
		_, err := policy.Load(writeFiles(t, files))
		assert.ErrorContains(t, err, want)
	}
}

func TestCanonicalFollowsMeaningAndNotLayout(t *testing.T) {
	const text = `facts: {x: {type: number, max: 2}}
rules:
  - {name: a, on: [drive], when: &near x < 1.0, then: allow_with_constraints, cap: {speed: x}, obligations: [honk]}
  - {name: b, then: allow}
invariants: [{name: i, when: *near, must: [deny, allow]}]
`
	canonical := func(text string) string {
		p, err := policy.Parse("any name", []byte(text))
		require.NoError(t, err)
		return string(p.Canonical())
	}
	relaid := strings.NewReplacer("\n", " # note\r\n", "1.0", "1", "[drive]", "drive", "deny, allow", "allow, deny").Replace(text)
	assert.Equal(t, canonical(text), canonical("\ufeffversion: 1\n"+relaid))
	for from, to := range map[string]string{"max: 2": "max: 3", "x < 1": "x <= 1", "[drive]": "[lift]", "speed: x": "speed: 2 * x", "honk": "hum", "then: allow}": "then: deny}", "deny, allow": "deny"} {
		assert.NotEqual(t, canonical(text), canonical(strings.Replace(text, from, to, 1)), to)
	}
}

func TestActionsHoldOnlyTheirOwnRulesStrictestFirst(t *testing.T) {
	p := mustCompile(t, someFacts+`rules:
  - {name: any, when: a > 1, then: allow}
  - {name: driving, on: drive, when: door, require: speed < 1}
  - {name: welding, on: weld, when: gate, then: deny}`)
	drive := p.Action("drive")
	assert.Equal(t, []*policy.Rule{p.Rules[1], p.Rules[0]}, drive.Rules)
	speed, _ := p.Slot("speed")
	assert.Equal(t, []policy.Slot{speed}, drive.Required)
	assert.True(t, holds(p, given{"door": 1, "speed": 1}))
	assert.False(t, holds(p, given{"door": 0, "speed": 1}))
	assert.Len(t, p.Action("lift").Rules, 1)
	assert.Len(t, p.Action("weld").Rules, 2)
	assert.Nil(t, p.Action("fly"))
}

func TestFactValues(t *testing.T) {
	p := mustCompile(t, someFacts)
	fact := func(name string) *policy.Fact {
		slot, _ := p.Slot(name)
		return &p.Facts[slot]
	}
	assert.Equal(t, []any{2.5, true, "cell"}, []any{fact("a").Show(2.5), fact("door").Show(1), fact("zone").Show(fact("zone").Index("cell"))})
	assert.True(t, fact("range").Valid(5))
	assert.False(t, fact("range").Valid(5.001) || fact("door").Valid(0.5) || fact("zone").Valid(fact("zone").Index("moon")))
}

func TestVerdictsRoundTripAndOnlyTheAllowsAdmit(t *testing.T) {
	text, err := json.Marshal(map[policy.Verdict]bool{0: policy.Verdict(0).Admits(), 1: policy.Verdict(1).Admits(), 2: policy.Verdict(2).Admits(), 3: policy.Verdict(3).Admits()})
	require.NoError(t, err)
	assert.JSONEq(t, `{"deny": false, "approval_required": false, "allow_with_constraints": true, "allow": true}`, string(text))
	var verdict policy.Verdict
	require.NoError(t, json.Unmarshal([]byte(`"approval_required"`), &verdict))
	assert.Equal(t, policy.ApprovalRequired, verdict)
}
