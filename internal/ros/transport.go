//go:build ros

package ros

// #include <rmw/rmw.h>
import "C"

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"motionshield/config"
)

// Transport chooses the Fast DDS profile of a process. Other middlewares are left as they are.
type Transport uint8

const (
	// Roomy is config/fastdds.xml.
	Roomy Transport = iota
	// Unshared uses no shared memory. A peer that is killed or suspended while it holds one of the locks in there
	// blocks everyone else's publishing for a second.
	Unshared
)

const (
	profileVariable = "FASTRTPS_DEFAULT_PROFILES_FILE"
	rangeVariable   = "ROS_AUTOMATIC_DISCOVERY_RANGE"
	localVariable   = "ROS_LOCALHOST_ONLY"

	unsharedProfile = `<dds xmlns="http://www.eprosima.com/XMLSchemas/fastRTPS_Profiles"><profiles>
  <transport_descriptors><transport_descriptor>
    <transport_id>udp</transport_id><type>UDPv4</type>%s
  </transport_descriptor></transport_descriptors>
  <participant profile_name="unshared" is_default_profile="true"><rtps>
    <userTransports><transport_id>udp</transport_id></userTransports>
    <useBuiltinTransports>false</useBuiltinTransports>%s
  </rtps></participant>
</profiles></dds>`
	loopbackOnly = `<maxInitialPeersRange>32</maxInitialPeersRange><interfaceWhiteList><address>127.0.0.1</address></interfaceWhiteList>`
	// Jazzy's nodes find each other on this computer by unicast, and Humble's by multicast.
	loopbackPeers = `<builtin><initialPeersList>
      <locator><udpv4><address>127.0.0.1</address></udpv4></locator>
      <locator><udpv4><address>239.255.0.1</address></udpv4></locator>
    </initialPeersList></builtin>`
)

// profile returns the XML, and the environment that it needs.
func (t Transport) profile() (xml string, environment map[string]string) {
	local := os.Getenv(localVariable) == "1" || os.Getenv(rangeVariable) == "LOCALHOST" && os.Getenv("ROS_STATIC_PEERS") == ""
	switch {
	case t == Roomy:
		return config.FastDDS, map[string]string{}
	case local:
		// ROS's own way of staying on this computer adds shared memory, so the profile does that job in its place.
		return fmt.Sprintf(unsharedProfile, loopbackOnly, loopbackPeers), map[string]string{localVariable: "", rangeVariable: "SYSTEM_DEFAULT"}
	}
	return fmt.Sprintf(unsharedProfile, "", ""), map[string]string{}
}

// offer gives Fast DDS the profile, unless the user has named one, even an empty one.
// Fast DDS takes only a real file, and reads it when the node is made; withdraw then removes it.
func (t Transport) offer() (withdraw func(), err error) {
	_, chosen := os.LookupEnv(profileVariable)
	_, chosenByNewName := os.LookupEnv("FASTDDS_DEFAULT_PROFILES_FILE")
	if chosen || chosenByNewName || !strings.HasPrefix(C.GoString(C.rmw_get_implementation_identifier()), "rmw_fastrtps") {
		return func() {}, nil
	}
	file, err := os.CreateTemp("", "motion_shield_*.xml")
	if err != nil {
		return nil, fmt.Errorf("cannot write the transport profile; set TMPDIR or %s: %w", profileVariable, err)
	}
	xml, environment := t.profile()
	_, err = file.WriteString(xml)
	environment[profileVariable] = file.Name()
	for name, value := range environment {
		err = errors.Join(err, os.Setenv(name, value))
	}
	return func() {
		_ = errors.Join(os.Unsetenv(profileVariable), os.Remove(file.Name())) // at worst a small file stays
	}, errors.Join(err, file.Close())
}
