//go:build ros

package node

import (
	"slices"

	"motionshield/internal/profile"
	"motionshield/internal/ros"
)

// Transport keeps the shield out of shared memory unless it takes messages too large for UDP's usual buffers.
// If it died holding a lock in there, the base's own driver would hang for a second, deaf to the dead man.
func Transport(args []string) ros.Transport {
	large := func(s profile.Source) bool { return s.Type == profile.Cloud || s.Type == profile.Grid }
	for _, name := range ros.Given(args, "config") {
		if p, err := profile.Load(name); err == nil && (p.Arm != nil || p.Routes != nil || slices.ContainsFunc(p.Sources, large)) {
			return ros.Roomy
		}
	}
	return ros.Unshared
}
