//go:build ros

package node

import (
	"errors"
	"fmt"
	"strings"

	"motionshield/config"
	"motionshield/internal/digest"
	"motionshield/internal/pin"
	"motionshield/internal/profile"
	"motionshield/internal/ros"
	"motionshield/pkg/policy"
	"motionshield/pkg/verify"
)

// setup is what the node's parameters name.
type setup struct {
	config, pin, keyFile string
	profile              *profile.Profile
	key                  []byte
}

// rules is a policy that has passed its proofs and the pin.
type rules struct {
	policy *policy.Policy
	pin.Pin
}

func readSetup(node *ros.Node) (s setup, err error) {
	for name, value := range map[string]*string{"config": &s.config, "pin": &s.pin, "key_file": &s.keyFile} {
		if *value, err = ros.Parameter(node, name, ""); err != nil {
			return s, err
		}
	}
	if s.config == "" {
		return s, errors.New("no profile: add --ros-args -p config:=FILE, or for FILE one of " + strings.Join(config.Profiles(), ", "))
	}
	if s.key, err = digest.ReadKey(s.keyFile); err != nil {
		return s, err
	}
	s.profile, err = profile.Load(s.config)
	return s, err
}

// loadRules reads and proves the profile's policy, at the start and on each reload.
func (s *setup) loadRules() (*rules, error) {
	defer releaseSolver()
	proven, err := verify.Load(s.profile.PolicyName())
	if err != nil {
		return nil, fmt.Errorf("the policy is refused: %w", err)
	}
	if _, err := pin.Check(s.pin, s.profile, proven, s.key); err != nil {
		return nil, err
	}
	pinned, err := pin.Of(s.profile, proven, s.key)
	return &rules{proven, pinned}, err
}
