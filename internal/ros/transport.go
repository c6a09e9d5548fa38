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
	"net"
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
    <useBuiltinTransports>false</useBuiltinTransports>%s
  </rtps></participant>
</profiles></dds>`
	loopbackOnly = `<interfaceWhiteList><address>127.0.0.1</address></interfaceWhiteList>`
	manyPeers    = `<maxInitialPeersRange>32</maxInitialPeersRange>` // processes to a computer, as in ROS
	// A unicast locator, even an empty one, ends listening for multicast.
	unicastDiscovery = `<builtin><metatrafficUnicastLocatorList><locator/></metatrafficUnicastLocatorList>
    <initialPeersList>%s</initialPeersList></builtin>`
)

// applies is false if the user has named a profile, even an empty one.
func (t Transport) applies() bool {
	_, chosen := os.LookupEnv(profileVariable)
	_, chosenByNewName := os.LookupEnv("FASTDDS_DEFAULT_PROFILES_FILE")
	return t == Unshared && !chosen && !chosenByNewName &&
		strings.HasPrefix(C.GoString(C.rmw_get_implementation_identifier()), "rmw_fastrtps")
}

// confinement keeps a node on this computer if the user asks. ROS's own way of doing that adds shared memory, so it is
// switched off, and two parts of the profile do the same job.
func confinement() (settings environment, reach, discovery string, err error) {
	peers := ""
	switch {
	case os.Getenv(localVariable) == "1" && C.HAS_DISCOVERY_RANGE == 0:
		return environment{localVariable: ""}, loopbackOnly, "", nil
	case os.Getenv(localVariable) == "1":
	case os.Getenv(rangeVariable) == "LOCALHOST" && C.HAS_DISCOVERY_RANGE == 1:
		peers = os.Getenv(peersVariable)
	default:
		return environment{}, "", "", nil
	}
	if reach = manyPeers; peers == "" {
		reach += loopbackOnly
	}
	var locators strings.Builder
	for _, peer := range strings.FieldsFunc("127.0.0.1;"+peers, func(r rune) bool { return r == ';' }) {
		// Fast DDS would drop the whole profile for a name that it cannot resolve.
		address, err := net.ResolveIPAddr("ip4", peer)
		if err != nil {
			return nil, "", "", fmt.Errorf("%s: %w", peersVariable, err)
		}
		fmt.Fprintf(&locators, "<locator><udpv4><address>%s</address></udpv4></locator>", address.IP)
	}
	return environment{localVariable: "", rangeVariable: "SYSTEM_DEFAULT"}, reach, fmt.Sprintf(unicastDiscovery, &locators), nil
}

// withoutSharedMemory gives Fast DDS the profile while join makes the process's first node. It takes only a real file.
func withoutSharedMemory(join func() error) error {
	settings, reach, discovery, err := confinement()
	if err != nil {
		return err
	}
	file, err := os.CreateTemp("", "motion_shield_*.xml")
	if err != nil {
		return fmt.Errorf("cannot write the transport profile; set TMPDIR or %s: %w", profileVariable, err)
	}
	defer os.Remove(file.Name()) // at worst a small file stays
	_, err = fmt.Fprintf(file, unsharedProfile, reach, discovery)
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
