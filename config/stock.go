// Package config embeds the stock profiles and policies, so that they are found by name from any directory.
package config

import (
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"strings"

	"motionshield/internal/yamlfile"
)

//go:embed *.yaml policies/*.yaml
var stock embed.FS

// File is a profile or policy as found.
type File struct {
	Name string // for messages
	Dir  string // where its relative paths start; empty for a stock file
	Text []byte
}

// Profile reads the profile at a path, or the stock one of that name.
func Profile(name string) (File, error) { return find("profile", ".", name, "") }

// Policy reads the policy at a path, relative to dir if that is given, or the stock one of that name.
func Policy(name, dir string) (File, error) { return find("policy", "policies", name, dir) }

// IsStock reports a bare word. It always means a stock file, so that the working directory cannot change its meaning.
func IsStock(name string) bool { return !strings.ContainsAny(name, "./") }

func find(kind, folder, name, dir string) (File, error) {
	if IsStock(name) {
		text, err := stock.ReadFile(path.Join(folder, strings.ToLower(name)+".yaml"))
		if err != nil {
			return File{}, fmt.Errorf("no stock %s is named %q: give a file's path, or one of %s", kind, name, names(folder))
		}
		return File{Name: name, Text: text}, nil
	}
	if !filepath.IsAbs(name) {
		name = filepath.Join(dir, name)
	}
	text, err := yamlfile.Read(name)
	if errors.Is(err, fs.ErrNotExist) {
		err = fmt.Errorf("%s %s does not exist; the stock ones are %s", kind, name, names(folder))
	}
	return File{Name: name, Dir: filepath.Dir(name), Text: text}, err
}

// Profiles lists the names of the stock profiles.
func Profiles() []string { return list(".") }

// Policies lists the names of the stock policies.
func Policies() []string { return list("policies") }

func names(folder string) string { return strings.Join(list(folder), ", ") }

func list(folder string) []string {
	files, _ := fs.Glob(stock, path.Join(folder, "*.yaml")) // fails only on a malformed pattern
	for i, file := range files {
		files[i] = strings.TrimSuffix(path.Base(file), ".yaml")
	}
	return files
}
