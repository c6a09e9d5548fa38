package urdf

import (
	"encoding/binary"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"motionshield/internal/geom"
	"motionshield/internal/shareddata"
	"motionshield/internal/solid"
)

const twoFingers = `<?xml version="1.0"?>
<robot name="r">
  <link name="c"/><link name="b"/><link name="d"/>
  <link name="a"><collision><geometry><box size="1 2 3"/></geometry></collision></link>
  <joint name="ab" type="revolute"><parent link="a"/><child link="b"/>
    <axis xyz="0 0 2"/><limit lower="-1" upper="1" velocity="2" effort="inf"/></joint>
  <joint name="bc" type="continuous"><parent link="b"/><child link="c"/><mimic joint="ab" multiplier="2" offset="1"/></joint>
  <joint name="cd" type="continuous"><parent link="c"/><child link="d"/><mimic joint="bc" multiplier="-3" offset="0.5"/></joint>
</robot>`

func TestReadsATreeInAnyOrder(t *testing.T) {
	robot, err := Parse([]byte(twoFingers))
	require.NoError(t, err)
	assert.Equal(t, "a", robot.Links[0].Name)
	assert.Equal(t, geom.Vec3{Z: 1}, robot.JointNamed("ab").Axis)
	assert.Equal(t, &Mimic{"ab", -6, -2.5}, robot.JointNamed("cd").Mimic)
	assert.True(t, math.IsInf(robot.JointNamed("bc").Upper, 1))
	assert.True(t, robot.Below(robot.LinkNamed("d"), robot.LinkNamed("b")))
	assert.False(t, robot.Below(robot.LinkNamed("b"), robot.LinkNamed("d")))

	for _, saved := range []string{
		"\ufeff" + strings.ReplaceAll(twoFingers, "\n", "\r\n"),
		strings.Replace(twoFingers, `"1.0"?>`, `"1.0" encoding="ISO-8859-1"?><!-- 90`+"\xb0 -->", 1),
	} {
		same, err := Parse([]byte(saved))
		require.NoError(t, err)
		assert.Equal(t, robot, same)
	}
}

func TestFaultsAreNamed(t *testing.T) {
	for _, c := range []struct{ old, with, want string }{
		{`1 2 3`, `1,2,3`, `line 4: size="1,2,3" should hold 3 numbers`},
		{`1 2 3`, `1 nan 3`, `"nan" is not a finite number`},
		{`1 2 3`, `${w} 2 3`, `"${w}" is not a finite number`},
		{`<link name="c"/>`, `<xacro:include filename="c"/>`, "line 3: this is xacro"},
		{`<link name="c"/>`, ``, "not defined"},
		{`<link name="c"/>`, `<link name="c"/><link name="c"/>`, "defined twice"},
		{`<link name="c"/>`, `<link name="c"/><link name="e"/>`, "2 have none: e, a"},
		{`<child link="d"/>`, `<child link="b"/>`, "two parents"},
		{`<parent link="a"/>`, `<parent link="d"/>`, "loop"},
		{`"revolute"`, `"hinge"`, `line 5: joint "ab" has the unknown type`},
		{`0 0 2`, `0 0 0`, "zero axis"},
		{`lower="-1"`, `lower="2"`, "line 6"},
		{`<limit`, `<limits`, "needs a <limit>"},
		{`joint="ab"`, `joint="cd"`, "not an independent"},
		{`<box size`, `<cone size`, "not a box"},
		{`</robot>`, ``, "line 9"},
		{`<link name="c"/>`, strings.Repeat("<a>", 100), "nested"},
	} {
		_, err := Parse([]byte(strings.Replace(twoFingers, c.old, c.with, 1)))
		assert.ErrorContains(t, err, c.want)
	}
}

func TestReadsPublishedRobots(t *testing.T) {
	for name, want := range map[string][2]int{ // moving joints and collision shapes
		"panda": {9, 11}, "panda_primitives": {9, 39}, "ur5": {6, 8}, "ur10": {6, 8}, "so101": {6, 17},
		"turtlebot3_burger": {2, 5}, "turtlebot3_waffle": {2, 7},
	} {
		robot, err := Load(shareddata.Path(t, "ros/urdf", name+".urdf"))
		require.NoError(t, err)
		var got [2]int
		for _, link := range robot.Links {
			if got[1] += len(link.Collisions); link.Joint.Moves() {
				got[0]++
			}
		}
		assert.Equal(t, want, got, name)
	}
}

const (
	textSTL = "solid s\nfacet normal 0 0 1\nouter loop\nvertex 1 0 0\nvertex 0 2 0\nVERTEX 0 0 3e0\nendloop\nendfacet\nendsolid s\n"
	textOBJ = "# corner\r\nv 1 0 0\r\nv 0 2 0\r\nv 0 0 3\r\nvn 0 0 1\r\nf 1//1 2//1 -1\r\n"
)

func binarySTL() string {
	data := append([]byte("solid, as some exporters write"), make([]byte, 50)...)
	data, _ = binary.Append(data, binary.LittleEndian, uint32(1))
	data, _ = binary.Append(data, binary.LittleEndian, [12]float32{3: 1, 7: 2, 11: 3})
	return string(data) + "\x00\x00"
}

func TestMeshes(t *testing.T) {
	prefix := t.TempDir()
	dir := filepath.Join(prefix, "share", "parts")
	require.NoError(t, os.MkdirAll(dir, 0o700))
	surface := func(locator Locator, address, content string) ([]solid.Facet, error) {
		require.NoError(t, os.WriteFile(filepath.Join(dir, filepath.Base(address)), []byte(content), 0o600))
		link := Link{Collisions: []Shape{{Kind: "mesh", File: address, Origin: geom.Origin3(), Size: geom.Vec3{X: 2, Y: 1, Z: -1}}}}
		return link.Surface(locator)
	}
	for _, c := range []struct {
		locator          Locator
		address, content string
	}{
		{Locator{Prefixes: []string{"/absent", prefix}}, "package://parts/a.stl", textSTL},
		{Locator{Packages: map[string]string{"other": dir}}, "package://other/a.STL", binarySTL()},
		{Locator{Dir: dir}, "a.obj", textOBJ},
		{Locator{}, "file://" + dir + "/b.obj", textOBJ},
	} {
		facets, err := surface(c.locator, c.address, c.content)
		require.NoError(t, err)
		assert.Equal(t, []solid.Facet{solid.Triangle(geom.Vec3{X: 2}, geom.Vec3{Y: 2}, geom.Vec3{Z: -3})}, facets, c.address)
	}
	for _, c := range [][3]string{
		{"package://parts/a.stl", textSTL, "source the workspace that has parts"},
		{"a.stl", binarySTL()[:120], "cut short"},
		{"a.stl", textSTL[:len(textSTL)-12], "cut short"},
		{"a.stl", strings.Replace(textSTL, "0 2 0", "0 NaN 0", 1), "not finite"},
		{"a.obj", "v 0 0 0\nf 1 2 3", "line 2"},
		{"a.dae", "", "export it as one"},
	} {
		_, err := surface(Locator{Dir: dir}, c[0], c[1])
		assert.ErrorContains(t, err, c[2])
	}
}

const srdf = `<robot name="r"><disable_collisions link1="b" link2="a"/>
<disable_default_collisions link="cable"/><enable_collisions link1="cable" link2="b"/></robot>`

func TestSRDF(t *testing.T) {
	exemptions, err := ParseSRDF([]byte(srdf))
	require.NoError(t, err)
	for pair, want := range map[[2]string]bool{{"a", "b"}: true, {"a", "c"}: false, {"a", "cable"}: true, {"b", "cable"}: false} {
		assert.Equal(t, want, exemptions.Excuses(pair[0], pair[1]), pair)
	}
}

func FuzzDescription(f *testing.F) {
	f.Add([]byte(twoFingers))
	f.Add([]byte(srdf))
	f.Fuzz(func(t *testing.T, text []byte) {
		_, _ = ParseSRDF(text)
		if robot, err := Parse(text); err == nil {
			for i, link := range robot.Links {
				require.Less(t, link.Parent, i)
				require.True(t, link.Joint.At(1).Apply(geom.Vec3{X: 1}).Finite())
			}
		}
	})
}

func FuzzMesh(f *testing.F) {
	for _, seed := range []string{textSTL, textOBJ, binarySTL()} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		for _, parse := range []func([]byte) ([]solid.Facet, error){parseSTL, parseOBJ} {
			if facets, err := parse(data); err == nil && checkMesh(facets) == nil {
				require.True(t, geom.Finite(solid.Fit(facets).Whole.Radius))
			}
		}
	})
}
