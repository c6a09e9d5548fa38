package main

import (
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"gopkg.in/yaml.v3"

	"motionshield/config"
	"motionshield/pkg/policy"
	"motionshield/pkg/verify"
)

var policyToken = regexp.MustCompile(`[<>=!]=|[<>]|&&|\|\||\b\d+(\.\d+)?\b`)

// variants are what a threshold, a comparison or a connective is changed to.
func variants(word string) []string {
	number, err := strconv.ParseFloat(word, 64)
	if err != nil {
		return map[string][]string{
			"<": {"<=", ">="}, "<=": {"<", ">"}, ">": {">=", "<="}, ">=": {">", "<"}, "==": {"!="}, "!=": {"=="}, "&&": {"||"}, "||": {"&&"},
		}[word]
	}
	step := max(number/100, 0.0001)
	return []string{fmt.Sprintf("%.6g", number-step), fmt.Sprintf("%.6g", number+step)}
}

// policyMutant is a policy's text with one change.
type policyMutant struct {
	outcome
	text    []byte
	patient bool // it accepts older readings, which Z3 knows nothing of
}

// policyMutants changes the rules and the bounds of facts, but never the invariants.
func policyMutants(path string, text []byte) (mutants []policyMutant, err error) {
	var document yaml.Node
	if err := yaml.Unmarshal(text, &document); err != nil {
		return nil, err
	}
	names := namer{}
	var walk func(node *yaml.Node, keys []string)
	walk = func(node *yaml.Node, keys []string) {
		for i, child := range node.Content {
			if node.Kind == yaml.SequenceNode && child.Kind == yaml.MappingNode {
				walk(child, append(keys, child.Content[1].Value))
			} else if node.Kind == yaml.MappingNode && i%2 == 1 && node.Content[i-1].Value != "invariants" {
				walk(child, append(keys, node.Content[i-1].Value))
			}
		}
		if len(keys) < 3 || !slices.Contains([]string{"when", "require", "cap", "min", "max", "max_age"}, keys[2]) {
			return
		}
		original := *node
		for _, at := range policyToken.FindAllStringIndex(original.Value, -1) {
			for i, variant := range variants(original.Value[at[0]:at[1]]) {
				node.Value, node.Tag = original.Value[:at[0]]+variant+original.Value[at[1]:], ""
				changed, problem := yaml.Marshal(&document)
				name := names.unique(fmt.Sprintf("%s %s: %s", path, strings.Join(keys[1:], " "), node.Value))
				mutants, err = append(mutants, policyMutant{outcome{name: name, line: node.Line}, changed, keys[2] == "max_age" && i == 1}), errors.Join(err, problem)
			}
		}
		*node = original
	}
	walk(document.Content[0], nil)
	return mutants, err
}

func mutatePolicies(dir, scratch string) (outcomes []outcome, err error) {
	if _, err := stockTests(nil, scratch); err != nil {
		return nil, err
	}
	for _, name := range config.Policies() {
		original, err := verify.Load(name)
		if err != nil {
			return nil, err
		}
		file, _ := config.Policy(name, "") // it has just been loaded
		path := filepath.Join(dir, name+".yaml")
		mutants, err := policyMutants(path, file.Text)
		if err != nil {
			return nil, err
		}
		for _, m := range mutants {
			if m.fate, err = m.judge(path, original, scratch); err != nil {
				return nil, fmt.Errorf("%s: %w", m.name, err)
			}
			outcomes = append(outcomes, m.outcome)
		}
	}
	return outcomes, nil
}

func (m policyMutant) judge(path string, original *policy.Policy, scratch string) (fate string, err error) {
	mutated, err := policy.Parse(path, m.text)
	if err != nil {
		return "", err
	}
	proofs, err := verify.Prove(mutated, verify.Options{Against: original})
	if err != nil {
		return "", err
	}
	found := func(kind verify.Kind) bool {
		return slices.ContainsFunc(proofs.Findings, func(f verify.Finding) bool { return f.Kind == kind })
	}
	switch {
	case proofs.Undecided != "":
		return "", errors.New(proofs.Undecided)
	case !found(verify.Widens) && !m.patient:
		return "proved to admit no more", nil
	case found(verify.Invariant):
		return "killed by an invariant", nil
	}
	if messages, err := stockTests(map[string]string{path: string(m.text)}, scratch); strings.Contains(messages, "--- FAIL") {
		return "killed by a test", nil
	} else if err != nil {
		return "", err
	}
	return survived, nil
}

// stockTests runs the tests of what invariants cannot state: obligations, ranges and ages.
func stockTests(files map[string]string, scratch string) (messages string, err error) {
	flag, err := overlay(files, scratch)
	if err != nil {
		return "", err
	}
	return output("go", "test", "-vet=off", flag, "-run", "^TestStock", "./pkg/gate")
}
