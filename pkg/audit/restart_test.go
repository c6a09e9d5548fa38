package audit

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// The opening entry is forged only while the node starts, so that the node itself would seal the forgery.
func TestARestartDoesNotPassOffDeletionAsRotation(t *testing.T) {
	options := Options{Dir: t.TempDir(), Key: []byte(testKey)}
	run := func() {
		r := newRig(t, options)
		r.flap(2)
		r.finish()
	}
	run()
	run()
	files := filesIn(t, options.Dir)
	genuine := linesOf(t, files[1])
	opening, _, err := parse([]byte(genuine[0]))
	require.NoError(t, err)
	require.NoError(t, os.Remove(files[0]))
	forged := strings.Replace(genuine[0], `"oldest":1,`, fmt.Sprintf(`"oldest":%d,`, opening.Seq), 1)
	require.NotEqual(t, genuine[0], forged)
	writeLines(t, files[1], append([]string{forged}, genuine[1:]...))
	run()
	writeLines(t, files[1], genuine)

	report, err := Read(options.Dir, Trust{Key: options.Key}, nil)
	require.NoError(t, err)
	require.Len(t, report.Findings, 1)
	assert.Equal(t, Dropped, report.Findings[0].Kind)
}

func TestARecordThatIsOverwrittenWholeIsAFinding(t *testing.T) {
	r := newRig(t, Options{})
	r.finish()
	writeLines(t, filesIn(t, r.options.Dir)[0], []string{"wiped"})
	report, err := Read(r.options.Dir, Trust{}, nil)
	require.NoError(t, err)
	require.Len(t, report.Findings, 1)
	assert.Equal(t, Edited, report.Findings[0].Kind)
}

// The e-stop is stored beside the record, so a folder that moved with the working directory would release it.
func TestTheDefaultFolderIsWhereROSPutsIt(t *testing.T) {
	t.Setenv("HOME", "/home/robot")
	for home, want := range map[string]string{
		"": "/home/robot/.ros", "~/ros": "/home/robot/ros", "~": "/home/robot", "/var/~ros": "/var/~ros",
	} {
		t.Setenv("ROS_HOME", home)
		assert.Equal(t, want+"/motion_shield/one/shield/record", DefaultDir("/one/shield"))
	}
	t.Setenv("HOME", "")
	t.Setenv("ROS_HOME", "")
	assert.Regexp(t, "^/", DefaultDir("/shield"))
}
