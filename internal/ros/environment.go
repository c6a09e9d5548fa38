//go:build ros

package ros

import (
	"errors"
	"os"
)

// environment holds settings that ROS and Fast DDS read while a node is made.
type environment map[string]string

// during sets the variables for one call.
func (e environment) during(call func() error) (err error) {
	for name, value := range e {
		if before, wasSet := os.LookupEnv(name); wasSet {
			defer func() { err = errors.Join(err, os.Setenv(name, before)) }()
		} else {
			defer func() { err = errors.Join(err, os.Unsetenv(name)) }()
		}
		if err := os.Setenv(name, value); err != nil {
			return err
		}
	}
	return call()
}
