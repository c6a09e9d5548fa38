package bag_test

import (
	"bytes"
	"testing"

	"github.com/stretchr/testify/require"

	"motionshield/internal/bag"
	"motionshield/internal/shareddata"
	"motionshield/pkg/msgs"
)

// The counts are those published with the recordings.
func TestTheCodecReadsEveryRecordedMessageOfItsTypes(t *testing.T) {
	for name, want := range map[string]map[string]int{
		"tb3_burger_gazebo": {
			"/tf": 966, "/rosout": 37, "/tf_static": 1, "/robot_description": 1, "/parameter_events": 51, "/cmd_vel": 99,
			"/clock": 199, "/imu": 3963, "/scan": 99, "/odom": 582, "/joint_states": 580,
		},
		"newbot_scan":           {"/newbot2/scan": 262},
		"neato_fleet_cmd_vel":   {"/robot1/cmd_vel": 3747, "/robot2/cmd_vel": 3747, "/robot3/cmd_vel": 3747},
		"abitobot_joint_states": {"/imu/data": 4712, "/joint_states": 1866},
		"panda_joint_states":    {"/joint_states": 727},
		"ur10_joint_trajectory": {"/joint_space_trajectory": 1},
		"nav2_zstd_file":        {"/clock": 231, "/cmd_vel_smoothed": 231},
		"range_pre_jazzy":       {"/range": 2},
	} {
		t.Run(name, func(t *testing.T) {
			b, err := bag.Open(t.Context(), shareddata.Path(t, "ros/bags", name))
			require.NoError(t, err)
			got := map[string]int{}
			for _, topic := range b.Topics {
				message, err := msgs.New(topic.Type)
				if err != nil {
					continue
				}
				require.EqualValues(t, want[topic.Name], topic.Count, topic.Name)
				require.NoError(t, b.Read([]string{topic.Name}, func(m bag.Message) error {
					got[m.Topic]++
					err := msgs.Unmarshal(m.Data, message)
					if !sameButForPadding(m.Data, msgs.Append(nil, message)) {
						t.Errorf("%s: message %d is not written as it was read", m.Topic, got[m.Topic])
					}
					return err
				}))
			}
			require.Equal(t, want, got)
			require.NoError(t, b.Close())
		})
	}
}

// Recorders leave old bytes where the codec writes zeros, and round the length up.
func sameButForPadding(recorded, written []byte) bool {
	for i, b := range written[:min(len(recorded), len(written))] {
		if b != 0 && b != recorded[i] {
			return false
		}
	}
	return len(written) <= len(recorded) && len(bytes.TrimRight(recorded, "\x00")) < len(written)+4
}
