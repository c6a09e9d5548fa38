package config

import _ "embed"

// FastDDS is the transport profile that the node uses unless the user names another.
//
//go:embed fastdds.xml
var FastDDS string
