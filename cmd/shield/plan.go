package main

import (
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"motionshield/internal/geom"
	"motionshield/internal/gridmap"
	"motionshield/internal/mapdraw"
	"motionshield/internal/route"
	"motionshield/pkg/gate"
	"motionshield/pkg/policy"
)

func init() { register(newPlanCommand) }

type planFlags struct {
	mapFile, start, goal, keepOut, policy, picture string
	rules                                          route.Rules
}

type planReport struct {
	Outcome  route.Outcome `json:"outcome"`
	Path     [][2]float64  `json:"path"`
	Proposal gate.Packet   `json:"proposal"`
	Recovery *gate.Packet  `json:"recovery,omitempty"`
}

func newPlanCommand() *cobra.Command {
	var f planFlags
	command := &cobra.Command{
		Use:   "plan --map MAP.yaml --radius R --start X,Y --goal X,Y FILE",
		Short: "Check a route against a map; forward it, replace it or halt",
		Long: "Check a route against a map; forward it, replace it or halt.\n\n" +
			"FILE holds [[x, y], ...] in metres; - is standard input. The exit status is 1 if the route is halted.",
		Example: "  echo '[[2, 7], [28, 7]]' | shield plan --map depot.yaml --radius 0.22 --start 2,7 --goal 28,7 -",
		Args:    cobra.ExactArgs(1),
		RunE:    func(command *cobra.Command, args []string) error { return f.run(command, args[0]) },
	}
	flags := command.Flags()
	flags.StringVar(&f.mapFile, "map", "", "a Nav2 map's YAML file")
	flags.Float64Var(&f.rules.Radius, "radius", 0, "the robot's radius in metres")
	flags.StringVar(&f.start, "start", "", "where the robot is, as X,Y")
	flags.StringVar(&f.goal, "goal", "", "where the route must end, as X,Y")
	flags.StringVar(&f.keepOut, "keep-out", "", "a Nav2 keep-out mask's YAML file")
	flags.BoolVar(&f.rules.CrossUnknown, "cross-unknown", false, "let routes cross unknown cells")
	flags.StringVar(&f.policy, "policy", "route", "a stock policy's name, or a file")
	flags.StringVar(&f.picture, "picture", "", "draw both paths in this PNG file")
	for _, name := range []string{"map", "radius", "start", "goal"} {
		_ = command.MarkFlagRequired(name) // fails only for an unknown flag
	}
	return command
}

func (f *planFlags) run(command *cobra.Command, file string) error {
	grid, request, err := f.request(command, file)
	if err != nil {
		return err
	}
	rules, err := policy.Load(f.policy)
	if err != nil {
		return err
	}
	var result route.Result
	route.NewJudge(gate.New(rules), route.UnlimitedEffort).Rule(request, nil, &result)
	if f.picture != "" {
		if err = drawPlan(grid, request, &result).Save(f.picture); err != nil {
			return err
		}
	}
	report := planReport{Outcome: result.Outcome, Path: route.Pairs(result.Path), Proposal: result.Proposal.Packet()}
	if result.Replanned {
		report.Recovery = new(result.Recovery.Packet())
	}
	if wantsJSON(command) {
		err = printJSON(command, report)
	} else {
		report.print(command.OutOrStdout(), route.Length(result.Path))
	}
	if err == nil && result.Outcome == route.Halted {
		return errFinding
	}
	return err
}

func (f *planFlags) request(command *cobra.Command, file string) (grid *gridmap.Grid, request *route.Request, err error) {
	request = &route.Request{}
	if !(f.rules.Radius >= 0 && f.rules.Radius <= 10) {
		return nil, nil, fmt.Errorf("--radius takes 0 to 10 metres, not %g", f.rules.Radius)
	}
	if request.Start, err = parsePoint("start", f.start); err != nil {
		return nil, nil, err
	}
	if request.Goal, err = parsePoint("goal", f.goal); err != nil {
		return nil, nil, err
	}
	if request.Path, err = readWaypoints(command, file); err != nil {
		return nil, nil, err
	}
	if grid, err = gridmap.Load(f.mapFile); err != nil {
		return nil, nil, err
	}
	if f.keepOut != "" {
		mask, err := gridmap.Load(f.keepOut)
		if err != nil {
			return nil, nil, err
		}
		f.rules.KeepOut = []route.KeepOut{{Name: f.keepOut, Mask: mask}}
	}
	request.Terrain = route.NewTerrain(grid, f.rules)
	return grid, request, nil
}

func parsePoint(flag, text string) (geom.Vec2, error) {
	xText, yText, _ := strings.Cut(text, ",")
	x, xFault := strconv.ParseFloat(strings.TrimSpace(xText), 64)
	y, yFault := strconv.ParseFloat(strings.TrimSpace(yText), 64)
	if point := (geom.Vec2{X: x, Y: y}); xFault == nil && yFault == nil && point.Finite() {
		return point, nil
	}
	return geom.Vec2{}, fmt.Errorf("--%s takes two finite numbers, X,Y, not %q", flag, text)
}

func (r *planReport) print(out io.Writer, length float64) {
	if r.Outcome == route.Halted {
		fmt.Fprintln(out, r.Outcome)
	} else {
		fmt.Fprintf(out, "%s: %d waypoints, %.2f m\n", r.Outcome, len(r.Path), length)
	}
	fmt.Fprintf(out, "proposal: %s: %s\n", r.Proposal.Decision, r.Proposal.Reason())
	if c := r.Proposal.Counterexample; c != nil {
		fmt.Fprintf(out, "          on segment %d, at (%.3f, %.3f)\n", c.Segment, c.Point[0], c.Point[1])
	}
	if r.Recovery != nil {
		fmt.Fprintf(out, "recovery: %s: %s\n", r.Recovery.Decision, r.Recovery.Reason())
	}
}

func drawPlan(grid *gridmap.Grid, request *route.Request, result *route.Result) *mapdraw.Picture {
	picture := mapdraw.New(grid)
	if result.Outcome != route.Forwarded {
		picture.Path("proposed", mapdraw.Red, request.Path)
	}
	picture.Path(string(result.Outcome), mapdraw.Green, result.Path)
	if c := result.Proposal.Packet().Counterexample; c != nil {
		picture.Marks("contact", mapdraw.Red, geom.Vec2{X: c.Point[0], Y: c.Point[1]})
	}
	picture.Marks("start", mapdraw.Blue, request.Start)
	picture.Marks("goal", mapdraw.Yellow, request.Goal)
	return picture
}
