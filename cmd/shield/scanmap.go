package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"motionshield/internal/geom"
	"motionshield/internal/gridmap"
	"motionshield/internal/mapdraw"
	"motionshield/internal/survey"
)

func init() { register(newScanMapCommand) }

type scanMapFlags struct {
	survey.Options
	route, picture string
}

func newScanMapCommand() *cobra.Command {
	var flags scanMapFlags
	command := &cobra.Command{
		Use:     "scan-map MAP.yaml",
		Short:   "Find pinch points, blind corners and junctions on a Nav2 map",
		Example: "  shield scan-map depot.yaml --picture depot.png\n  shield scan-map depot.yaml --route route.json --json",
		Args:    cobra.ExactArgs(1),
		RunE:    func(command *cobra.Command, args []string) error { return flags.run(command, args[0]) },
	}
	command.Flags().Float64Var(&flags.Radius, "radius", 0.1, "the robot's radius in metres; a gap it cannot enter is a wall")
	command.Flags().Float64Var(&flags.Narrow, "narrow", 1.5, "report passages under this width, in metres")
	command.Flags().Float64Var(&flags.Sight, "sight", 4, "report corners that hide a person within this distance, in metres")
	command.Flags().StringVar(&flags.route, "route", "", "report only what the route in this file, [[x, y], ...], passes")
	command.Flags().StringVar(&flags.picture, "picture", "", "draw the findings in this PNG file")
	return command
}

func (f *scanMapFlags) run(command *cobra.Command, mapFile string) error {
	const longest = 20
	for _, length := range []float64{f.Radius, f.Narrow, f.Sight} {
		if !(length >= 0 && length <= longest) {
			return fmt.Errorf("--radius, --narrow and --sight take 0 to %d metres, not %g", longest, length)
		}
	}
	grid, err := gridmap.Load(mapFile)
	if err != nil {
		return err
	}
	if f.route != "" {
		if f.Route, err = readWaypoints(command, f.route); err != nil {
			return err
		}
		if len(f.Route) == 0 {
			return errors.New("the route has no waypoints")
		}
	}
	findings, err := survey.Scan(grid, f.Options)
	if err == nil && f.picture != "" {
		err = f.draw(grid, findings)
	}
	if err == nil {
		err = printSurvey(command, findings)
	}
	if err == nil && len(findings) > 0 {
		return errFinding
	}
	return err
}

func printSurvey(command *cobra.Command, findings []survey.Finding) error {
	if wantsJSON(command) {
		return printJSON(command, map[string]any{"findings": append([]survey.Finding{}, findings...)})
	}
	counts := map[string]int{}
	for _, f := range findings {
		counts[f.Kind]++
		fmt.Fprintf(command.OutOrStdout(), "%-12s %8.2f %8.2f  %s\n", f.Kind, f.Position[0], f.Position[1], f.Reason)
	}
	_, err := fmt.Fprintf(command.OutOrStdout(), "pinch points: %d, blind corners: %d, junctions: %d\n",
		counts[survey.Pinch], counts[survey.BlindCorner], counts[survey.Junction])
	return err
}

func (f *scanMapFlags) draw(grid *gridmap.Grid, findings []survey.Finding) error {
	places := map[string][]geom.Vec2{}
	for _, finding := range findings {
		places[finding.Kind] = append(places[finding.Kind], geom.Vec2{X: finding.Position[0], Y: finding.Position[1]})
	}
	picture := mapdraw.New(grid)
	picture.Path("route", mapdraw.Green, f.Route)
	picture.Marks("junction", mapdraw.Blue, places[survey.Junction]...)
	picture.Marks("blind corner", mapdraw.Yellow, places[survey.BlindCorner]...)
	picture.Marks("pinch point", mapdraw.Red, places[survey.Pinch]...)
	return picture.Save(f.picture)
}
