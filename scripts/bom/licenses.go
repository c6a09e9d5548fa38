package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
)

// copyLicenses puts the licence files of Go and of each module, given as path@version, into a folder of its name.
func copyLicenses(modules []string, folder string) error {
	root, err := goSays("env", "GOROOT")
	if err != nil {
		return err
	}
	// Distributions that package Go keep its licence elsewhere.
	if _, err := copyNotices(root, filepath.Join(folder, "go")); err != nil {
		return err
	}
	for _, module := range modules {
		path, _, _ := strings.Cut(module, "@")
		source, err := goSays("list", "-m", "-f", "{{.Dir}}", path)
		if err != nil {
			return err
		}
		copied, err := copyNotices(source, filepath.Join(folder, path))
		if err != nil {
			return err
		}
		if copied == 0 {
			return fmt.Errorf("%s has no licence file", module)
		}
	}
	return nil
}

func copyNotices(from, to string) (copied int, err error) {
	notice := regexp.MustCompile(`(?i)^(licen[cs]e|copying|notice)`)
	files, err := os.ReadDir(from)
	if err != nil {
		return 0, err
	}
	if err := os.MkdirAll(to, 0o755); err != nil {
		return 0, err
	}
	for _, file := range files {
		if file.IsDir() || !notice.MatchString(file.Name()) {
			continue
		}
		text, err := os.ReadFile(filepath.Join(from, file.Name()))
		if err != nil {
			return copied, err
		}
		if err := os.WriteFile(filepath.Join(to, file.Name()), text, 0o644); err != nil {
			return copied, err
		}
		copied++
	}
	return copied, nil
}

func goSays(args ...string) (string, error) {
	command := exec.Command("go", args...)
	command.Stderr = os.Stderr
	said, err := command.Output()
	return strings.TrimSpace(string(said)), err
}
