// Command campaign runs the closed-loop campaign, or traces one of its episodes. It exits with 1 if a target is missed.
package main

import (
	"flag"
	"fmt"
	"os"
	"time"

	"motionshield/internal/campaign"
)

func main() {
	episodes := flag.Int("episodes", 10000, "how many episodes to run")
	seed := flag.Uint64("seed", 1, "the first episode's seed")
	policy := flag.String("policy", "drive", "the shield's policy: a stock name or a path")
	trace := flag.String("trace", "", "print the shield's every step in the first episode, and draw it in this PNG `file`")
	flag.Usage = func() {
		fmt.Fprintln(os.Stderr, "usage: campaign [flags] [MAP.yaml...]")
		flag.PrintDefaults()
	}
	flag.Parse()
	met, err := run(*seed, *episodes, *policy, *trace, flag.Args())
	if err != nil {
		fmt.Fprintln(os.Stderr, "campaign:", err)
		os.Exit(2)
	}
	if !met {
		os.Exit(1)
	}
}

func run(seed uint64, episodes int, policy, trace string, maps []string) (met bool, err error) {
	const mostEpisodes = 1_000_000
	if episodes < 1 || episodes > mostEpisodes {
		return false, fmt.Errorf("-episodes takes 1 to %d, not %d", mostEpisodes, episodes)
	}
	c, err := campaign.New(policy, maps...)
	if err != nil {
		return false, err
	}
	if trace != "" {
		return true, c.Episode(seed).Trace(os.Stdout, trace)
	}
	fmt.Printf("%d episodes from seed %d, on generated worlds and %d maps\n\n", episodes, seed, len(maps))
	began := time.Now()
	report, err := c.Run(seed, episodes)
	if err != nil {
		return false, err
	}
	report.Write(os.Stdout)
	missed := report.Shortfalls(nil)
	for _, target := range missed {
		fmt.Println("MISSED:", target)
	}
	fmt.Printf("targets missed: %d; took %v\n", len(missed), time.Since(began).Round(time.Second))
	return len(missed) == 0, nil
}
