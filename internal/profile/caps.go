package profile

import "gopkg.in/yaml.v3"

// writtenCaps tells a cap that is given from one that is left out.
type writtenCaps struct {
	Speed    *float64 `yaml:"max_speed"`
	TurnRate *float64 `yaml:"max_turn_rate"`
	Force    *float64 `yaml:"max_force"`
}

// refuseZeroCaps keeps a cap of zero, which is how a Profile holds "no cap", from lifting what it was meant to forbid.
func refuseZeroCaps(c checker) {
	var written struct {
		Inputs, Zones []writtenCaps
		Agents        struct{ Principals []writtenCaps }
	}
	_ = yaml.Unmarshal(c.file.Text, &written) // it has passed a stricter reading
	refuse := func(c checker, list string, items []writtenCaps) {
		for i, caps := range items {
			keys := []string{"max_speed", "max_turn_rate", "max_force"}
			for k, value := range []*float64{caps.Speed, caps.TurnRate, caps.Force} {
				if value != nil && *value == 0 {
					c.item(list, i).at(keys[k]).fail("is 0; give at least 0.001, or leave the key out")
				}
			}
		}
	}
	refuse(c, "inputs", written.Inputs)
	refuse(c, "zones", written.Zones)
	refuse(c.at("agents"), "principals", written.Agents.Principals)
}
