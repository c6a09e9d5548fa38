package msgs

import (
	"math"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestFieldReads(t *testing.T) {
	stamp := Time{Sec: 7}
	for _, test := range []struct {
		path    string
		message Message
		kind    Kind
		want    Value
	}{
		{"percentage", &BatteryState{Header: Header{Stamp: stamp}, Percentage: 0.2}, KindNumber, Value{Number: 0.2, Stamp: stamp}},
		{"data", &Float32{-math.MaxFloat32}, KindNumber, Value{Number: -3.4028235e38}},
		{"data", &Float32{float32(math.Inf(1))}, KindNumber, Value{Number: math.Inf(1)}},
		{"data", &Float64{0.20000000298}, KindNumber, Value{Number: 0.20000000298}},
		{"twist.linear.x", &TwistStamped{Twist: Twist{Linear: Vector3{X: 2}}}, KindNumber, Value{Number: 2}},
		{"buttons[1]", &Joy{Buttons: []int32{0, -1}}, KindNumber, Value{Number: -1}},
		{"data", &UInt8{200}, KindNumber, Value{Number: 200}},
		{"data", &Bool{true}, KindBool, Value{Number: 1}},
		{"data", &Bool{false}, KindBool, Value{}},
		{"child_frame_id", &Odometry{ChildFrameID: "base"}, KindString, Value{Text: "base"}},
	} {
		field, err := NewField(test.message.TypeName(), test.path)
		require.NoError(t, err)
		require.Equal(t, test.kind, field.Kind())
		cdr := Append(nil, test.message)
		var got Value
		require.Zero(t, testing.AllocsPerRun(10, func() { got, err = field.Read(cdr) }))
		require.NoError(t, err)
		require.Equal(t, test.want, got, test.path)
	}
}

func TestAReadingThatIsNotMeasuredStaysNaN(t *testing.T) {
	field, err := NewField("sensor_msgs/BatteryState", "charge")
	require.NoError(t, err)
	got, err := field.Read(Append(nil, &BatteryState{Charge: float32(math.NaN())}))
	require.NoError(t, err)
	require.True(t, math.IsNaN(got.Number))
}

func TestFieldSaysWhatIsWrong(t *testing.T) {
	for _, test := range [][3]string{
		{"std_msgs/Boolean", "data", "not supported"},
		{"std_msgs/Bool", "value", "expected one of [data]"},
		{"std_msgs/Bool", "data.x", "expected nothing more"},
		{"geometry_msgs/Twist", "linear", "not one number, bool or string: expected one of [x, y, z]"},
		{"sensor_msgs/Joy", "axes[-1]", "an index"},
		{"sensor_msgs/Imu", "orientation_covariance[9]", "an index"},
	} {
		_, err := NewField(test[0], test[1])
		require.ErrorContains(t, err, test[2])
	}
	field, err := NewField("sensor_msgs/Joy", "axes[2]")
	require.NoError(t, err)
	_, err = field.Read(Append(nil, &Joy{Axes: []float32{1, 2}}))
	require.ErrorContains(t, err, "the list has 2 items")
	_, err = field.Read([]byte{0, 1, 0, 0})
	require.ErrorIs(t, err, ErrTruncated)
}
