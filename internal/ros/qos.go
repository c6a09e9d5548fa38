//go:build ros

package ros

import "github.com/tiiuae/rclgo/pkg/rclgo"

// QoS is the part of a topic's quality of service that decides who hears whom.
type QoS struct {
	Reliable bool
	Latched  bool // transient local
}

func (q QoS) profile(depth int) rclgo.QosProfile {
	profile := rclgo.NewDefaultQosProfile()
	profile.Depth = depth
	if !q.Reliable {
		profile.Reliability = rclgo.ReliabilityBestEffort
	}
	if q.Latched {
		profile.Durability = rclgo.DurabilityTransientLocal
	}
	return profile
}
