// Package pin fixes a reviewed profile and policy, so that the node can refuse any other.
package pin

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"motionshield/internal/digest"
	"motionshield/internal/profile"
	"motionshield/internal/yamlfile"
	"motionshield/pkg/policy"
)

const (
	formatVersion = 1
	// label keeps a pin's digest from ever being that of a record's entry under the same key.
	label          = "motion shield pin 1\n"
	writtenLabel   = "motion shield pin 1, as written\n"
	checkName      = "config_integrity_verified"
	maxDifferences = 10
)

// ErrMismatch is in the error of a pin that could be read and does not match.
var ErrMismatch = errors.New("does not match")

// Pin is a digest of everything in force, and the settings that it covers.
type Pin struct {
	Version int    `yaml:"version" json:"version"`
	Digest  string `yaml:"digest" json:"digest"`
	// Written ties Digest to what the profile itself says, so that a later release can tell its own defaults from edits.
	Written  string            `yaml:"written" json:"written"`
	Settings map[string]string `yaml:"settings" json:"settings"`
}

// Of pins a profile with its defaults, the files that it names and its policy. The key may be empty.
func Of(prof *profile.Profile, pol *policy.Policy, key []byte) (Pin, error) {
	settings, err := effectiveSettings(prof, pol)
	if err != nil {
		return Pin{}, err
	}
	written, err := writtenSettings(prof)
	if err != nil {
		return Pin{}, err
	}
	return seal(settings, written, key), nil
}

func seal(effective, written settings, key []byte) Pin {
	sum := effective.digest(key, label)
	return Pin{formatVersion, sum, written.digest(key, writtenLabel+sum), effective}
}

// madeEarlier reports whether an earlier release made this pin of the same profile: the file says what it said, and
// every setting that the pin covers holds. Any other setting is then a default which that release did not have.
func (p Pin) madeEarlier(present Pin, prof *profile.Profile, key []byte) bool {
	covered := maps.Clone(present.Settings)
	maps.DeleteFunc(covered, func(name, _ string) bool { return p.Settings[name] == "" })
	written, err := writtenSettings(prof)
	again := seal(covered, written, key)
	return err == nil && digest.Equal(p.Digest, again.Digest) && digest.Equal(p.Written, again.Written)
}

// Check returns the digest of a profile and policy, and an error unless the pin in the file matches it.
// With an empty path there is nothing to match.
func Check(path string, prof *profile.Profile, pol *policy.Policy, key []byte) (string, error) {
	present, err := Of(prof, pol, key)
	if err != nil || path == "" {
		return present.Digest, err
	}
	pinned, err := read(path)
	if err != nil {
		return present.Digest, fmt.Errorf("pin: %w", err)
	}
	if !digest.Equal(pinned.Digest, present.Digest) && !pinned.madeEarlier(present, prof, key) {
		return present.Digest, fmt.Errorf("%s: %s %w the pin %s: %s", checkName, prof.File.Name, ErrMismatch, path, explain(pinned, present))
	}
	return present.Digest, nil
}

func read(path string) (Pin, error) {
	var pinned Pin
	text, err := yamlfile.Read(path)
	if err != nil {
		return pinned, err
	}
	if err := yamlfile.Decode(path, text, &pinned); err != nil {
		return pinned, err
	}
	if pinned.Version != formatVersion {
		return pinned, fmt.Errorf("%s: line %d: version is %d; this release reads version %d",
			path, yamlfile.Line(text, "version"), pinned.Version, formatVersion)
	}
	if pinned.Digest, err = digest.Parse(pinned.Digest); err != nil {
		return pinned, fmt.Errorf("%s: line %d: %w", path, yamlfile.Line(text, "digest"), err)
	}
	return pinned, nil
}

func explain(pinned, present Pin) string {
	switch keyed := digest.Keyed(pinned.Digest); {
	case keyed && !digest.Keyed(present.Digest):
		return "the pin was made with a key, and none is given"
	case !keyed && digest.Keyed(present.Digest):
		return "a key is given, and the pin was made without one"
	case maps.Equal(pinned.Settings, present.Settings):
		return "the key is another, or the pin was edited"
	}
	names := maps.Clone(present.Settings)
	maps.Copy(names, pinned.Settings)
	var differences []string
	for _, name := range slices.Sorted(maps.Keys(names)) {
		if was, is := pinned.Settings[name], present.Settings[name]; was != is {
			differences = append(differences, fmt.Sprintf("%s was %s and is %s", name, orUnset(was), orUnset(is)))
		}
	}
	if more := len(differences) - maxDifferences; more > 0 {
		differences = append(differences[:maxDifferences], fmt.Sprintf("and %d more", more))
	}
	return strings.Join(differences, "; ")
}

func orUnset(value string) string {
	if value == "" {
		return "unset"
	}
	return value
}
