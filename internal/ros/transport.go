//go:build ros

package ros

/*
#include <rmw/rmw.h>

// Humble has only ROS_LOCALHOST_ONLY.
#if __has_include(<rmw/discovery_options.h>)
#define HAS_DISCOVERY_RANGE 1
#else
#define HAS_DISCOVERY_RANGE 0
#endif
*/
import "C"

import (
	"errors"
	"fmt"
	"os"
	"strings"
)

// Transport chooses the Fast DDS profile of a process. Other middlewares are left as they are.
type Transport uint8

const (
	// Ordinary is what any other node has.
	Ordinary Transport = iota
	// Unshared uses no shared memory. A peer that is killed or suspended while it holds one of the locks in there
	// blocks everyone else's publishing for a second.
	Unshared
)

const (
	profileVariable = "FASTRTPS_DEFAULT_PROFILES_FILE"
	rangeVariable   = "ROS_AUTOMATIC_DISCOVERY_RANGE"
	peersVariable   = "ROS_STATIC_PEERS"
	localVariable   = "ROS_LOCALHOST_ONLY"

	discoveryGroup = "239.255.0.1" // DDS's own multicast address

	// The receive buffer gives a map, or a cloud from another computer, room to arrive. Linux holds up to 208 KiB for
	// a computer that has gone out of reach, which is all of the usual send buffer: every publish would then block.
	// It grants twice net.core.rmem_max or wmem_max at most.
	unsharedProfile = `<dds xmlns="http://www.eprosima.com/XMLSchemas/fastRTPS_Profiles"><profiles>
  <transport_descriptors><transport_descriptor>
    <transport_id>udp</transport_id><type>UDPv4</type>%s
    <sendBufferSize>1048576</sendBufferSize><receiveBufferSize>4194304</receiveBufferSize>
  </transport_descriptor></transport_descriptors>
  <participant profile_name="unshared" is_default_profile="true"><rtps>
    <userTransports><transport_id>udp</transport_id></userTransports>
    <useBuiltinTransports>false</useBuiltinTransports>
  </rtps></participant>
</profiles></dds>`
	loopbackOnly = `<maxInitialPeersRange>32</maxInitialPeersRange><interfaceWhiteList><address>127.0.0.1</address></interfaceWhiteList>`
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

// applies is false if the user has named a profile, even an empty one.
func (t Transport) applies() bool {
	_, chosen := os.LookupEnv(profileVariable)
	_, chosenByNewName := os.LookupEnv("FASTDDS_DEFAULT_PROFILES_FILE")
	return t == Unshared && !chosen && !chosenByNewName &&
		strings.HasPrefix(C.GoString(C.rmw_get_implementation_identifier()), "rmw_fastrtps")
}

// withoutSharedMemory gives Fast DDS the profile while join makes the process's first node. It takes only a real file.
func withoutSharedMemory(join func() error) error {
	settings, interfaces := environment{}, ""
	if os.Getenv(localVariable) == "1" || os.Getenv(rangeVariable) == "LOCALHOST" && os.Getenv(peersVariable) == "" {
		// ROS's own way of staying on this computer adds shared memory, so the profile does that job in its place.
		// After Humble, such nodes do not listen for multicast.
		settings, interfaces = environment{localVariable: "", rangeVariable: "SUBNET", peersVariable: "127.0.0.1"}, loopbackOnly
	}
	file, err := os.CreateTemp("", "motion_shield_*.xml")
	if err != nil {
		return fmt.Errorf("cannot write the transport profile; set TMPDIR or %s: %w", profileVariable, err)
	}
	defer os.Remove(file.Name()) // at worst a small file stays
	_, err = fmt.Fprintf(file, unsharedProfile, interfaces)
	if err = errors.Join(err, file.Close()); err != nil {
		return err
	}
	settings[profileVariable] = file.Name()
	return settings.during(join)
}

// withSharedMemory makes a later node of that process. Fast DDS reads a profile only once, but ROS adds shared memory
// to a node that it takes for local. The profile's own transport still reaches as far as the user allows.
func withSharedMemory(join func() error) error {
	var settings environment
	switch reach := os.Getenv(rangeVariable); {
	case C.HAS_DISCOVERY_RANGE == 0:
		settings = environment{localVariable: "1"}
	case os.Getenv(localVariable) != "1" && reach != "LOCALHOST" && reach != "OFF":
		settings = environment{rangeVariable: "LOCALHOST", peersVariable: strings.TrimSuffix(discoveryGroup+";"+os.Getenv(peersVariable), ";")}
	}
	return settings.during(join)
}
