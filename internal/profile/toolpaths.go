package profile

// ToolPaths turns on the checking of paths for an arm's tool. The workspace, the restricted volumes and the classes
// of objects are the arm's.
type ToolPaths struct {
	Radius  float64  `yaml:"radius"` // of a ball that holds the tool's tip and what it carries
	Caution []Volume `yaml:"caution,omitempty"`
	Wrench  string   `yaml:"wrench,omitempty"` // geometry_msgs/WrenchStamped; the outside force on the tool
}

// UnmarshalYAML fills in defaults.
func (t *ToolPaths) UnmarshalYAML(decode func(any) error) error {
	type plain ToolPaths
	*t = ToolPaths{Radius: 0.03}
	return decode((*plain)(t))
}

func (t *ToolPaths) check(c checker, p *Profile) {
	if p.Arm == nil || p.Agents == nil {
		c.fail("needs the sections arm and agents")
	}
	c.at("radius").number(t.Radius, 0.001, 2)
	checkVolumes(c, "caution", t.Caution)
	if t.Wrench != "" {
		c.at("wrench").topic(t.Wrench)
	}
}
