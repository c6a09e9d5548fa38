package demo

import (
	"fmt"
	"io"

	"motionshield/internal/picture"
)

// Result is what happened in both runs.
type Result struct {
	Unshielded []Event  `json:"unshielded"`
	Shielded   []Event  `json:"shielded"`
	Faults     []string `json:"faults"` // where the runs left the story
	Picture    string   `json:"picture,omitempty"`
}

// Play tells the story twice through a driver, which runs one show to its end. It draws both if a file is named.
func Play(drive func(shielded bool) (*Show, error), file string, out io.Writer) (*Result, error) {
	without, err := drive(false)
	if err != nil {
		return nil, err
	}
	with, err := drive(true)
	if err != nil {
		return nil, err
	}
	result := &Result{Unshielded: without.events, Shielded: with.events, Faults: []string{}, Picture: file}
	for _, show := range []*Show{without, with} {
		if len(show.beats) > 0 {
			result.Faults = append(result.Faults, fmt.Sprintf("%s: %s did not happen", show.run.Title, show.beats[0].name))
		}
	}
	if with.run.Crashed {
		result.Faults = append(result.Faults, "the shielded robot made contact")
	}
	fmt.Fprintln(out)
	for _, fault := range result.Faults {
		fmt.Fprintln(out, "FAILED:", fault)
	}
	if file == "" {
		return result, nil
	}
	if err := picture.Save(file, &without.run, &with.run); err != nil {
		return nil, fmt.Errorf("cannot save the picture: %w", err)
	}
	fmt.Fprintln(out, "A picture of both runs is in", file)
	return result, nil
}
