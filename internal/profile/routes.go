package profile

// Planners holds the sections that govern whole plans and those who propose them.
type Planners struct {
	Routes    *Routes    `yaml:"routes,omitempty"`
	ToolPaths *ToolPaths `yaml:"tool_paths,omitempty"`
	Agents    *Agents    `yaml:"agents,omitempty"`
}

func (s *Planners) check(c checker, p *Profile) {
	if s.Routes != nil {
		s.Routes.check(c.at("routes"), p, s.Agents)
	}
	if s.ToolPaths != nil {
		s.ToolPaths.check(c.at("tool_paths"), p)
	}
	if s.Agents != nil {
		s.Agents.check(c.at("agents"), p)
	}
}

// Routes turns on the checking of whole routes against the map.
type Routes struct {
	Input        string  `yaml:"input"`               // nav_msgs/Path, proposed
	Output       string  `yaml:"output"`              // nav_msgs/Path, admitted; an empty one means halt
	Goal         string  `yaml:"goal"`                // geometry_msgs/PoseStamped
	Map          string  `yaml:"map"`                 // nav_msgs/OccupancyGrid, latched
	MapMaxAge    Seconds `yaml:"map_max_age"`         // zero for a map that is published once
	CrossUnknown bool    `yaml:"cross_unknown"`       // let routes cross cells that are not mapped
	Principal    string  `yaml:"principal,omitempty"` // whose authority the input has; one of agents.principals
}

// UnmarshalYAML fills in defaults.
func (r *Routes) UnmarshalYAML(decode func(any) error) error {
	type plain Routes
	*r = Routes{Input: "plan_in", Output: "plan", Goal: "goal_pose", Map: "map"}
	return decode((*plain)(r))
}

func (r *Routes) check(c checker, p *Profile, agents *Agents) {
	if p.Base == nil {
		c.fail("needs a base")
	}
	topics := map[string]bool{}
	for _, key := range [][2]string{{"input", r.Input}, {"output", r.Output}, {"goal", r.Goal}, {"map", r.Map}} {
		c.at(key[0]).topic(key[1])
		c.at(key[0]).unique(key[1], topics)
	}
	c.at("map_max_age").seconds(r.MapMaxAge, 0, 3600)
	if r.Principal != "" && (agents == nil || !agents.has(r.Principal)) {
		c.at("principal").fail("is %q, which is not among agents.principals", r.Principal)
	}
}
