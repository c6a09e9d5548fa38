// Command mutate makes small changes to packages and to the stock policies, and fails if one goes unnoticed.
// Run it from the module's root. docs/testing.md has the method.
package main

import (
	"errors"
	"fmt"
	"log"
	"maps"
	"os"
	"os/exec"
	"slices"
	"strings"
)

const (
	survivorsFile = "test/mutate/survivors.txt"
	policyFolder  = "config/policies"
)

func main() {
	log.SetFlags(0)
	if err := run(os.Args[1:]); err != nil {
		log.Fatal(err)
	}
}

func run(parts []string) error {
	text, err := os.ReadFile(survivorsFile)
	if err != nil {
		return err
	}
	excused, err := parseExcuses(string(text))
	if err != nil {
		return err
	}
	scratch, err := os.MkdirTemp("", "mutate")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	unexcused := 0
	for _, part := range parts {
		mutate := mutatePackage
		if part == policyFolder {
			mutate = mutatePolicies
		}
		outcomes, err := mutate(part, scratch)
		if err != nil {
			return fmt.Errorf("%s: %w", part, err)
		}
		unexcused += report(os.Stdout, part, outcomes, excused)
	}
	if unexcused > 0 {
		return fmt.Errorf("%d mutants survive: kill each with a test or, if it is harmless, list it in %s", unexcused, survivorsFile)
	}
	return nil
}

// output runs a command. Its error holds all that the command printed.
func output(name string, arguments ...string) (string, error) {
	text, err := exec.Command(name, arguments...).CombinedOutput()
	if err != nil {
		err = errors.Join(fmt.Errorf("%s %s: %w", name, strings.Join(arguments, " "), err), errors.New(string(text)))
	}
	return string(text), err
}

func sortedKeys[V any](m map[string]V) []string { return slices.Sorted(maps.Keys(m)) }
