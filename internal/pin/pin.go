// Package pin fixes a reviewed profile and policy, so that the node can refuse any other.
package pin

import (
	"errors"
	"fmt"
	"maps"

	"motionshield/internal/digest"
	"motionshield/internal/profile"
	"motionshield/internal/yamlfile"
	"motionshield/pkg/policy"
)

const (
	formatVersion = 1
	// label keeps a pin's digest from ever being that of a record's entry under the same key.
	label        = "motion shield pin 1\n"
	writtenLabel = "motion shield pin 1, as written\n"
	checkName    = "config_integrity_verified"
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
	// Parts has a checksum for each fact, rule and invariant. It only serves to say which of them has changed.
	Parts map[string]string `yaml:"policy_parts,omitempty" json:"policy_parts,omitempty"`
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
	pinned := seal(settings, written, key)
	pinned.Parts = partChecksums(pol)
	return pinned, nil
}

func seal(effective, written settings, key []byte) Pin {
	sum := effective.digest(key, label)
	return Pin{Version: formatVersion, Digest: sum, Written: written.digest(key, writtenLabel+sum), Settings: effective}
}

// unedited reports whether the profile's own text says what it said when it was pinned.
func (p Pin) unedited(prof *profile.Profile, key []byte) bool {
	written, err := writtenSettings(prof)
	return err == nil && digest.Equal(p.Written, written.digest(key, writtenLabel+p.Digest))
}

// holdsFor reports whether every setting that the pin covers has its pinned value.
func (p Pin) holdsFor(present settings, key []byte) bool {
	covered := maps.Clone(present)
	maps.DeleteFunc(covered, func(name, _ string) bool { return p.Settings[name] == "" })
	return digest.Equal(p.Digest, covered.digest(key, label))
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
	// In an unedited profile, a setting that the pin lacks is a default which an earlier release did not have.
	unedited := pinned.unedited(prof, key)
	if digest.Equal(pinned.Digest, present.Digest) || unedited && pinned.holdsFor(present.Settings, key) {
		return present.Digest, nil
	}
	return present.Digest, fmt.Errorf("%s: %s %w the pin %s: %s", checkName, prof.File.Name, ErrMismatch, path, explain(pinned, present, pol, unedited))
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
