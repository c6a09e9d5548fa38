package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"
)

const selector = `package %s
import ("os"; "strconv")
var activeMutant, _ = strconv.Atoi(os.Getenv("MUTANT"))
`

var blamed = regexp.MustCompile(`mutant(\d+):\d+`)

// mutatePackage runs a package's own tests against each of its mutants, all of which are in one test binary.
func mutatePackage(dir, scratch string) ([]outcome, error) {
	operators, err := gremlinsMutations(dir, scratch)
	if err != nil {
		return nil, err
	}
	files, err := output("go", "list", "-f", `{{join .GoFiles " "}}`, "./"+dir)
	if err != nil {
		return nil, err
	}
	var mutants []*mutant
	for file := range strings.FieldsSeq(files) {
		found, err := mutantsOf(filepath.Join(dir, file), operators)
		if err != nil {
			return nil, err
		}
		mutants = append(mutants, found...)
	}
	s := suite{dir: dir, binary: filepath.Join(scratch, "mutants.test")}
	if err := s.build(mutants, scratch); err != nil {
		return nil, err
	}
	if err := s.rehearse(); err != nil {
		return nil, err
	}
	var workers errgroup.Group
	workers.SetLimit(runtime.NumCPU())
	for i, m := range mutants {
		if m.fate == "" {
			workers.Go(func() (err error) { m.fate, err = s.judge(i + 1); return err })
		}
	}
	err = workers.Wait()
	var outcomes []outcome
	for _, m := range mutants {
		if m.fate != uncompilable {
			outcomes = append(outcomes, m.outcome)
		}
	}
	return outcomes, err
}

const (
	uncompilable = "does not compile"
	quick        = 25 * time.Millisecond
)

type suite struct {
	dir, binary string
	tests       []test // cheapest first
}

type test struct {
	name string        // or several, joined by |
	cost time.Duration // CPU time
}

// build compiles the test binary, leaving out each mutant that the compiler refuses.
func (s *suite) build(mutants []*mutant, scratch string) error {
	for {
		files := map[string]string{filepath.Join(s.dir, "active_mutant.go"): fmt.Sprintf(selector, filepath.Base(s.dir))}
		for _, m := range mutants {
			if files[m.file] == "" {
				text, err := os.ReadFile(m.file)
				if err != nil {
					return err
				}
				files[m.file] = weave(m.file, string(text), mutants)
			}
		}
		flag, err := overlay(files, scratch)
		if err != nil {
			return err
		}
		messages, err := output("go", "test", "-c", "-vet=off", "-gcflags=-e", flag, "-o", s.binary, "./"+s.dir)
		refused := blamed.FindAllStringSubmatch(messages, -1)
		if len(refused) == 0 {
			return err
		}
		for _, match := range refused {
			number, _ := strconv.Atoi(match[1])
			mutants[number-1].fate = uncompilable
		}
	}
}

// overlay gives the flag that has the go command read these texts in place of the files.
func overlay(files map[string]string, scratch string) (flag string, err error) {
	replaced := map[string]string{}
	for path, text := range files {
		replaced[path] = filepath.Join(scratch, filepath.Base(path))
		err = errors.Join(err, os.WriteFile(replaced[path], []byte(text), 0o600))
	}
	listing, _ := json.Marshal(map[string]any{"Replace": replaced}) // holds only strings
	path := filepath.Join(scratch, "overlay.json")
	return "-overlay=" + path, errors.Join(err, os.WriteFile(path, listing, 0o600))
}

// rehearse times each test with no mutant active. One that fails then would seem to kill them all.
func (s *suite) rehearse() error {
	names, err := output(s.binary, "-test.list", "^(Test|Fuzz)")
	if err != nil {
		return err
	}
	for name := range strings.FieldsSeq(names) {
		command := s.command(test{name, time.Minute}, 0)
		if text, err := command.CombinedOutput(); err != nil {
			return fmt.Errorf("%s fails with no mutant: %w\n%s", name, err, text)
		}
		s.tests = append(s.tests, test{name, command.ProcessState.UserTime() + command.ProcessState.SystemTime()})
	}
	slices.SortFunc(s.tests, func(a, b test) int { return cmp.Compare(a.cost, b.cost) })
	for len(s.tests) > 1 && s.tests[1].cost < quick { // starting a process for each would cost more than they do
		s.tests[1] = test{s.tests[0].name + "|" + s.tests[1].name, s.tests[0].cost + s.tests[1].cost}
		s.tests = s.tests[1:]
	}
	return nil
}

// command bounds a test by CPU time, not by the clock, so that a busy machine kills no mutant.
func (s *suite) command(t test, mutant int) *exec.Cmd {
	seconds := int(5*t.cost.Seconds()) + 1
	command := exec.Command("prlimit", fmt.Sprint("--cpu=", seconds), "--data=1000000000",
		s.binary, "-test.short", "-test.failfast", "-test.run", "^("+t.name+")$")
	command.Dir, command.Env = s.dir, append(os.Environ(), fmt.Sprint("MUTANT=", mutant), "GOMAXPROCS=1", "GOGC=400")
	return command
}

func (s *suite) judge(mutant int) (fate string, err error) {
	for _, t := range s.tests {
		var exit *exec.ExitError
		switch err := s.command(t, mutant).Run(); {
		case err == nil:
		case !errors.As(err, &exit):
			return "", err
		case exit.Exited():
			return "killed", nil
		default:
			return "timed out", nil
		}
	}
	return survived, nil
}
