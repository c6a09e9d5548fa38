package pin

import (
	"encoding/json"
	"fmt"
	"hash/crc32"
	"strings"

	"gopkg.in/yaml.v3"

	"motionshield/internal/digest"
	"motionshield/internal/profile"
	"motionshield/pkg/policy"
)

// maxValueBytes keeps a pin readable: a longer value stands as its digest.
const maxValueBytes = 200

const policySetting = "policy"

// settings maps a key such as base.margin to its value as JSON, or to the digest of what it names.
type settings map[string]string

// effectiveSettings pins what files say and not where they are, so that a pin holds on another computer.
func effectiveSettings(prof *profile.Profile, pol *policy.Policy) (settings, error) {
	var tree yaml.Node
	if err := tree.Encode(prof); err != nil {
		return nil, err
	}
	all := settings{}
	if err := all.add("", &tree); err != nil {
		return nil, err
	}
	all[policySetting] = digest.Of(nil, pol.Canonical())
	return all, all.addFiles(prof)
}

func partName(part policy.Part) string { return part.Kind + " " + part.Name }

func partChecksums(pol *policy.Policy) map[string]string {
	checksums := map[string]string{}
	for _, part := range pol.Parts() {
		checksums[partName(part)] = fmt.Sprintf("%08x", crc32.ChecksumIEEE(part.Meaning))
	}
	return checksums
}

// writtenSettings is only what the profile's own text gives.
func writtenSettings(prof *profile.Profile) (settings, error) {
	var document yaml.Node
	if err := yaml.Unmarshal(prof.File.Text, &document); err != nil {
		return nil, err
	}
	all := settings{}
	return all, all.add("", document.Content[0]) // a profile that has loaded is not empty
}

func (s settings) digest(key []byte, label string) string {
	sorted, _ := json.Marshal(s) // holds only strings
	return digest.Of(key, append([]byte(label), sorted...))
}

func (s settings) add(name string, node *yaml.Node) error {
	isMapping := node.Kind == yaml.MappingNode
	if len(node.Content) == 0 || !isMapping && node.Content[0].Kind != yaml.MappingNode {
		return s.addValue(name, node)
	}
	for i, child := range node.Content {
		childName := fmt.Sprintf("%s[%d]", name, i)
		if isMapping && i%2 == 0 {
			continue
		} else if isMapping {
			childName = strings.TrimPrefix(name+"."+node.Content[i-1].Value, ".")
		}
		if err := s.add(childName, child); err != nil {
			return err
		}
	}
	return nil
}

func (s settings) addValue(name string, node *yaml.Node) error {
	var value any
	if err := node.Decode(&value); err != nil {
		return err
	}
	text, err := json.Marshal(value)
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	if s[name] = string(text); len(text) > maxValueBytes {
		s[name] = digest.Of(nil, text)
	}
	return nil
}
