package msgs

import (
	"encoding/hex"
	"math/rand/v2"
	"os"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"motionshield/internal/shareddata"
)

func isOnWire(field reflect.StructField) bool {
	return field.IsExported() && (field.Name != "Action" || field.Type.Kind() != reflect.String)
}

// fill gives every field on the wire a random value, and every list up to longest items.
func fill(v reflect.Value, random *rand.Rand, longest int) {
	switch kind := v.Kind(); {
	case kind == reflect.Pointer || kind == reflect.Interface:
		fill(v.Elem(), random, longest)
	case kind == reflect.Struct:
		for field, value := range v.Fields() {
			if isOnWire(field) {
				fill(value, random, longest)
			}
		}
	case kind == reflect.Slice:
		n := random.IntN(longest + 1)
		v.Set(reflect.MakeSlice(v.Type(), n, n))
		fallthrough
	case kind == reflect.Array:
		for i := range v.Len() {
			fill(v.Index(i), random, longest)
		}
	case kind == reflect.String:
		v.SetString(strings.Repeat("x", random.IntN(9)))
	case kind == reflect.Bool:
		v.SetBool(random.IntN(2) == 1)
	case v.CanFloat():
		v.SetFloat(random.NormFloat64())
	case v.CanInt():
		v.SetInt(random.Int64())
	default:
		v.SetUint(random.Uint64())
	}
}

func TestBothByteOrdersSurviveARoundTripIntoAReusedMessage(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	reused := All()
	for i, m := range All() {
		for round := range 40 {
			fill(reflect.ValueOf(m), random, round%4)
			want := Append(nil, m)
			require.NoError(t, Unmarshal(appendOrdered([]byte{9, 9, 9}, m, byte(round/4%2))[3:], reused[i]))
			require.Equal(t, want, Append(nil, reused[i]), m.TypeName())
		}
	}
}

func TestBigEndianWrittenByHand(t *testing.T) {
	cdr, err := hex.DecodeString("00000000" + "00000001" + "00000002" + "00000002" + "6100" + "0000" +
		"4004000000000000" + "bff0000000000000")
	require.NoError(t, err)
	var got Temperature
	require.NoError(t, Unmarshal(cdr, &got))
	require.Equal(t, Temperature{Header{Time{1, 2}, "a"}, 2.5, -1}, got)
}

func TestEveryTruncationIsRefused(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for _, m := range All() {
		fill(reflect.ValueOf(m), random, 2)
		if r, ok := m.(*Range); ok {
			r.HasVariance = false
		}
		cdr := Append(nil, m)
		for n := headerSize; n < len(cdr); n++ {
			require.ErrorIs(t, Unmarshal(cdr[:n], m), ErrTruncated, "%s cut to %d bytes", m.TypeName(), n)
		}
	}
}

// eachList visits every list in a message with the others empty, or with one item where the list lies within them.
func eachList(v reflect.Value, visit func(list reflect.Value)) {
	switch v.Kind() {
	case reflect.Pointer, reflect.Interface:
		eachList(v.Elem(), visit)
	case reflect.Struct:
		for _, value := range v.Fields() {
			eachList(value, visit)
		}
	case reflect.Slice:
		visit(v)
		v.Set(reflect.MakeSlice(v.Type(), 1, 1))
		eachList(v.Index(0), visit)
		v.SetZero()
	}
}

// Each list states the least size of an item, which must not be more than the truth.
func TestALongListOfTheSmallestItemsIsNoTruncation(t *testing.T) {
	into := All()
	for i, m := range All() {
		eachList(reflect.ValueOf(m), func(list reflect.Value) {
			list.Set(reflect.MakeSlice(list.Type(), 1000, 1000))
			require.NoError(t, Unmarshal(Append(nil, m), into[i]), list.Type())
		})
	}
}

func TestMalformedMessagesAreNamed(t *testing.T) {
	require.ErrorIs(t, Unmarshal(nil, &Bool{}), ErrEncoding)
	require.ErrorIs(t, Unmarshal([]byte{0, 7, 0, 0, 1}, &Bool{}), ErrEncoding)
	require.ErrorIs(t, Unmarshal([]byte{0, 1, 0, 0, 2}, &Bool{}), ErrValue)
	require.ErrorIs(t, Unmarshal([]byte{0, 1, 0, 0, 1, 0, 0, 0, 'a'}, &String{}), ErrValue)
	var markers MarkerArray
	require.EqualError(t, Unmarshal([]byte{0, 1, 0, 0, 255, 255, 255, 255}, &markers),
		"visualization_msgs/msg/MarkerArray of 8 bytes ends before its last field")
	require.Zero(t, cap(markers.Markers))
}

func TestRangeReadsBothLayouts(t *testing.T) {
	jazzy := Range{Range: 1.5, Variance: 0.25, HasVariance: true}
	cdr := Append(nil, &jazzy)
	var got Range
	require.NoError(t, Unmarshal(cdr, &got))
	require.Equal(t, jazzy, got)
	require.NoError(t, Unmarshal(cdr[:len(cdr)-4], &got))
	require.Equal(t, Range{Range: 1.5}, got)
}

func TestTheRealCloud(t *testing.T) {
	cdr, err := os.ReadFile(shareddata.Path(t, "ros/cdr/pointcloud2_lidar.cdr"))
	require.NoError(t, err)
	var cloud PointCloud2
	require.NoError(t, Unmarshal(cdr, &cloud))
	require.Equal(t, "lidar_link", cloud.Header.FrameID)
	require.Equal(t, []uint32{1, 64000, 26}, []uint32{cloud.Height, cloud.Width, cloud.PointStep})
	require.Equal(t, PointField{"timestamp", 18, PointFieldFloat64, 1}, cloud.Fields[5])
	require.Len(t, cloud.Data, 64000*26)
}

func TestTimeOfNegativeSpan(t *testing.T) {
	require.Equal(t, Time{-2, 5e8}, TimeOf(-1500*time.Millisecond))
	require.Equal(t, -1500*time.Millisecond, Time{-2, 5e8}.Duration())
}

func busyTopics() [][]Message {
	link := func(parent, child string) TransformStamped {
		return TransformStamped{Header: Header{FrameID: parent}, ChildFrameID: child}
	}
	return [][]Message{
		{&Twist{}},
		{&Odometry{Header: Header{FrameID: "odom"}, ChildFrameID: "base_footprint"}},
		{&LaserScan{Ranges: make([]float32, 1440), Intensities: make([]float32, 1440)}},
		{&PointCloud2{Fields: []PointField{{Name: "x"}}, Data: make([]byte, 4096)}},
		{
			&TFMessage{[]TransformStamped{link("odom", "base_footprint")}},
			&TFMessage{[]TransformStamped{link("base_link", "left"), link("base_link", strings.Repeat("right", 9))}},
		},
	}
}

func TestSteadyStateAllocatesNothing(t *testing.T) {
	for _, topic := range busyTopics() {
		into, err := New(topic[0].TypeName())
		require.NoError(t, err)
		var buf []byte
		require.Zero(t, testing.AllocsPerRun(100, func() {
			for _, m := range topic {
				buf = Append(buf[:0], m)
				err = Unmarshal(buf, into)
			}
		}), into.TypeName())
		require.NoError(t, err)
	}
}

func BenchmarkUnmarshal(b *testing.B) {
	for _, topic := range busyTopics() {
		cdr := Append(nil, topic[0])
		b.Run(reflect.TypeOf(topic[0]).Elem().Name(), func(b *testing.B) {
			for b.Loop() {
				_ = Unmarshal(cdr, topic[0])
			}
		})
	}
}

func FuzzUnmarshal(f *testing.F) {
	random := rand.New(rand.NewPCG(5, 6))
	all := All()
	for i, m := range all {
		fill(reflect.ValueOf(m), random, 2)
		f.Add(uint(i), Append(nil, m))
	}
	f.Fuzz(func(t *testing.T, kind uint, cdr []byte) {
		m := all[kind%uint(len(all))]
		if Unmarshal(cdr, m) == nil {
			written := Append(nil, m)
			require.NoError(t, Unmarshal(written, m))
			require.Equal(t, written, Append(nil, m))
		}
	})
}
