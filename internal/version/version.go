// Package version names the build.
package version

// number is set by the linker: -X motionshield/internal/version.number=1.2.3.
var number = "development" //nolint:gochecknoglobals // the linker can only set a variable

// String returns the version of this build.
func String() string { return number }
