package main

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"time"

	"github.com/schollz/progressbar/v3"
	"github.com/spf13/cobra"
	"golang.org/x/term"

	"motionshield/internal/bag"
	"motionshield/internal/profile"
	"motionshield/internal/replay"
	"motionshield/internal/report"
)

func init() { register(newReplayCommand) }

type replayFlags struct {
	config, against, report string
	names                   replay.Names
	remaps                  []string
}

func newReplayCommand() *cobra.Command {
	var f replayFlags
	command := &cobra.Command{
		Use:     "replay BAG --config PROFILE",
		Short:   "Show what the shield would have done with a rosbag2 recording",
		Example: "  shield replay my_bag --config turtlebot3_burger --report replay.html",
		Args:    cobra.ExactArgs(1),
		RunE:    func(command *cobra.Command, args []string) error { return f.run(command, args[0]) },
	}
	flags := command.Flags()
	flags.StringVar(&f.config, "config", "", "the `PROFILE`: a path or a stock name")
	flags.StringVar(&f.against, "against", "", "list the decisions that this other `PROFILE` would change")
	flags.StringVar(&f.report, "report", "", "write an HTML page to this `FILE`")
	flags.StringVar(&f.names.Input, "input", "", "the recorded `TOPIC` that holds the proposals")
	flags.StringVar(&f.names.Namespace, "namespace", "", "the recorded robot's `NAMESPACE`")
	flags.StringArrayVar(&f.remaps, "remap", nil, "read one of the profile's topics from another, as `NAME:=RECORDED`")
	cobra.CheckErr(command.MarkFlagRequired("config"))
	return command
}

func (f *replayFlags) options() (options replay.Options, err error) {
	options = replay.Options{Names: f.names, Scenes: f.report != ""}
	options.Remap = map[string]string{}
	for _, remap := range f.remaps {
		from, to, ok := strings.Cut(remap, ":=")
		if !ok {
			return options, fmt.Errorf("--remap %q is not of the form NAME:=RECORDED", remap)
		}
		options.Remap[from] = to
	}
	if options.Profile, err = profile.Load(f.config); err == nil && f.against != "" {
		options.Against, err = profile.Load(f.against)
	}
	return options, err
}

func (f *replayFlags) run(command *cobra.Command, path string) error {
	options, err := f.options()
	if err != nil {
		return err
	}
	result, err := replayBag(command, path, options)
	if err != nil {
		return err
	}
	if f.report != "" {
		var page bytes.Buffer
		if err := report.HTML(&page, path, result); err != nil {
			return err
		}
		if err := os.WriteFile(f.report, page.Bytes(), 0o666); err != nil {
			return err
		}
	}
	if wantsJSON(command) {
		err = printJSON(command, result)
	} else {
		err = report.Text(command.OutOrStdout(), result)
	}
	if err == nil && result.Against != nil && result.Against.Changed > 0 {
		return errFinding
	}
	return err
}

func replayBag(command *cobra.Command, path string, options replay.Options) (*replay.Result, error) {
	// An interrupt must still remove the unpacked copy of a compressed recording.
	ctx, stop := signal.NotifyContext(command.Context(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	recording, err := bag.Open(ctx, path)
	if err != nil {
		return nil, err
	}
	if screen, ok := command.ErrOrStderr().(*os.File); ok && term.IsTerminal(int(screen.Fd())) {
		bar := progressbar.NewOptions(100, progressbar.OptionSetWriter(screen), progressbar.OptionSetDescription("Replaying"),
			progressbar.OptionThrottle(100*time.Millisecond), progressbar.OptionSetRenderBlankState(true), progressbar.OptionClearOnFinish())
		defer func() { _ = bar.Clear() }()
		options.Progress = func(done, total int64) { _ = bar.Set64(min(100*done/max(total, 1), 100)) }
	}
	result, err := replay.Run(ctx, recording, options)
	return result, errors.Join(err, recording.Close())
}
