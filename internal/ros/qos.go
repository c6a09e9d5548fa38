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

// Hears reports whether a subscriber with this QoS connects to a publisher with that one.
func (q QoS) Hears(publisher QoS) bool {
	return (publisher.Reliable || !q.Reliable) && (publisher.Latched || !q.Latched)
}

func (q QoS) String() string {
	text := "best effort"
	if q.Reliable {
		text = "reliable"
	}
	if q.Latched {
		return text + ", transient local"
	}
	return text + ", volatile"
}
