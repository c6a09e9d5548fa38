//go:build ros

package ros

import (
	"errors"
	"fmt"
	"os"

	"motionshield/config"
)

const profileVariable = "FASTRTPS_DEFAULT_PROFILES_FILE"

// offerTransport gives Fast DDS config/fastdds.xml, unless the user has named a profile, even an empty one.
// Fast DDS takes only a real file, and reads it when the node is made; withdraw then removes it.
func offerTransport() (withdraw func(), err error) {
	for _, variable := range []string{profileVariable, "FASTDDS_DEFAULT_PROFILES_FILE"} {
		if _, chosen := os.LookupEnv(variable); chosen {
			return func() {}, nil
		}
	}
	file, err := os.CreateTemp("", "motion_shield_*.xml")
	if err != nil {
		return nil, fmt.Errorf("cannot write the transport profile; set TMPDIR or %s: %w", profileVariable, err)
	}
	_, err = file.WriteString(config.FastDDS)
	return func() {
		_ = errors.Join(os.Unsetenv(profileVariable), os.Remove(file.Name())) // at worst a small file stays
	}, errors.Join(err, file.Close(), os.Setenv(profileVariable, file.Name()))
}
