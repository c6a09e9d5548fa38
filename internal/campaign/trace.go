package campaign

import (
	"fmt"
	"io"
	"slices"

	"motionshield/internal/geom"
	"motionshield/internal/machine"
	"motionshield/internal/picture"
	"motionshield/internal/sim"
	"motionshield/pkg/gate"
)

// Trace prints a line for each proposal to the shield, and draws the episode without and with it in a PNG file.
func (e *Episode) Trace(out io.Writer, file string) error {
	fmt.Fprintf(out, "%v\n%+v\noutages %+v\npeople %+v\n", e.Kind, e.Setup.Robot, e.outages, e.Setup.People)
	var runs []*picture.Run
	for _, arm := range []Arm{Unguarded, Shield} {
		run := &picture.Run{Title: fmt.Sprintf("Seed %d, guard: %s", e.Seed, arm), Setup: &e.Setup}
		var decision gate.Decision
		var contacts []sim.Contact
		outcome, err := e.Play(arm, func(rig *sim.Rig, asked geom.Velocity) {
			run.Samples = append(run.Samples, picture.Sample{
				Time: rig.Time, Pose: rig.Pose, Asked: asked, Moved: rig.Velocity, People: slices.Clone(rig.Bodies),
			})
			contacts, rig.OnRecord = rig.Contacts, func(record *machine.Record) { record.Decision.CopyTo(&decision) }
			if arm == Shield {
				fmt.Fprintf(out, "%6.2f  asked %s  sent %s  moving %s  gap %.3f  person %.3f  %s\n", rig.Time.Seconds(),
					figures(asked), figures(rig.Output), figures(rig.Velocity), rig.Clearance(),
					rig.Gap(rig.Pose, &sim.World{Posts: rig.Bodies}), explain(&decision))
			}
		})
		if err != nil {
			return err
		}
		for _, contact := range contacts {
			text := fmt.Sprintf("%v: at %v, moving %s", e.classify(&contact), contact.Time, figures(contact.Velocity))
			run.Notes = append(run.Notes, picture.Note{Time: contact.Time, Text: text})
			fmt.Fprintf(out, "%s: %s\n", arm, text)
		}
		fmt.Fprintf(out, "%s: %+v\n", arm, outcome)
		run.Crashed, runs = outcome.Failed(), append(runs, run)
	}
	return picture.Save(file, runs...)
}

func figures(v geom.Velocity) string {
	return fmt.Sprintf("%+.2f %+.2f %+.2f", v.Linear.X, v.Linear.Y, v.Turn)
}

func explain(decision *gate.Decision) string {
	if example := decision.Packet().Counterexample; example != nil {
		return fmt.Sprintf("%s %.3f", decision.Reason(), example.Point[:2])
	}
	return decision.Reason()
}
