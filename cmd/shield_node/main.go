//go:build ros

// Command shield_node is the shield as a ROS 2 node.
package main

import (
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"os"

	"motionshield/internal/node"
	"motionshield/internal/plaintext"
	"motionshield/internal/ros"
	_ "motionshield/internal/sysmon" // saves processor time
	"motionshield/internal/version"
)

const usage = `usage: shield_node [--check [--json]] --ros-args -p config:=PROFILE [-p pin:=FILE] [-p key_file:=FILE]

Passes on the commands that are safe, and publishes a stop in place of the rest.
PROFILE is a file, or the name of a stock profile. Run shield_deadman beside it, with the same ROS arguments.

`

func main() {
	flags := flag.NewFlagSet("shield_node", flag.ExitOnError)
	check := flags.Bool("check", false, "publish nothing: listen to the graph, and say what is miswired")
	asJSON := flags.Bool("json", false, "with --check, print JSON")
	showVersion := flags.Bool("version", false, "print the version")
	flags.Usage = func() {
		fmt.Fprint(flags.Output(), usage)
		flags.PrintDefaults()
	}
	if err := flags.Parse(ros.OwnArgs(os.Args[1:])); err != nil || flags.NArg() > 0 {
		flags.Usage()
		os.Exit(2)
	}
	if *showVersion {
		fmt.Println(version.String())
		return
	}
	os.Exit(ros.Main("shield", ros.Unshared, os.Args[1:], func(ctx context.Context, graph *ros.Node) error {
		shield, err := node.New(graph)
		switch {
		case err != nil:
			return err
		case *check:
			return checkWiring(ctx, shield, *asJSON)
		}
		return shield.Run(ctx, agentTools(shield))
	}))
}

func checkWiring(ctx context.Context, shield *node.Node, asJSON bool) error {
	report, err := shield.Check(ctx)
	if err != nil {
		return err
	}
	if asJSON {
		err = json.NewEncoder(os.Stdout).Encode(report)
	} else {
		printReport(report)
	}
	if err == nil && len(report.Findings) > 0 {
		return ros.ErrFinding
	}
	return err
}

func printReport(report *node.Report) {
	for _, finding := range report.Findings {
		fmt.Printf("%s\n  %s\n", plaintext.Line(finding.Problem), plaintext.Line(finding.Remedy))
	}
	if len(report.Findings) == 0 {
		fmt.Println("The wiring is sound.")
	}
	for _, note := range report.Notes {
		fmt.Println("Note:", plaintext.Line(note.String()))
	}
}
