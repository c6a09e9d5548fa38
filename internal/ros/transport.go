//go:build ros

package ros

import (
	"fmt"
	"os"

	"golang.org/x/sys/unix"

	"motionshield/config"
)

const profileVariable = "FASTRTPS_DEFAULT_PROFILES_FILE"

// useShippedTransport gives Fast DDS config/fastdds.xml, unless the user has named a profile, even an empty one.
// Fast DDS takes only a path, so the profile goes into a file in memory.
func useShippedTransport() error {
	for _, variable := range []string{profileVariable, "FASTDDS_DEFAULT_PROFILES_FILE"} {
		if _, chosen := os.LookupEnv(variable); chosen {
			return nil
		}
	}
	file, err := unix.MemfdCreate("fastdds.xml", unix.MFD_CLOEXEC)
	if err == nil {
		_, err = unix.Write(file, []byte(config.FastDDS))
	}
	if err != nil {
		return fmt.Errorf("cannot prepare the transport profile: %w", err)
	}
	return os.Setenv(profileVariable, fmt.Sprintf("/proc/self/fd/%d", file))
}
