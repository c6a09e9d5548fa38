package msgs

import "math"

// Yaw is a turn about z, by an angle in radians.
func Yaw(angle float64) Quaternion {
	sin, cos := math.Sincos(angle / 2)
	return Quaternion{Z: sin, W: cos}
}
