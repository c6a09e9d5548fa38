package msgs

import (
	"fmt"
	"slices"
	"strings"
)

// All returns a new, empty message of every type.
func All() []Message {
	return slices.Concat(
		[]Message{
			&Header{}, &Clock{}, &Bool{}, &String{}, &Float32{}, &Float64{}, &Int8{}, &Int16{}, &Int32{}, &Int64{},
			&UInt8{}, &UInt16{}, &UInt32{}, &UInt64{}, &TriggerResponse{}, &Vector3{}, &Point{}, &Pose{},
			&PoseStamped{}, &PoseArray{}, &PoseWithCovarianceStamped{}, &TransformStamped{}, &TFMessage{}, &Twist{},
			&TwistStamped{}, &Wrench{}, &WrenchStamped{}, &Odometry{}, &Path{}, &OccupancyGrid{}, &SpeedLimit{},
			&LaserScan{}, &PointCloud2{}, &JointState{}, &BatteryState{}, &Temperature{}, &FluidPressure{},
			&RelativeHumidity{}, &Illuminance{}, &Imu{}, &Joy{}, &Detection3DArray{}, &DiagnosticArray{}, &Log{},
			&Marker{}, &MarkerArray{}, &ParameterEvent{}, &GetParametersRequest{}, &GetParametersResponse{},
			&GetParameterTypesRequest{}, &GetParameterTypesResponse{}, &DescribeParametersRequest{},
			&DescribeParametersResponse{}, &ListParametersRequest{}, &ListParametersResponse{},
			&SetParametersRequest{}, &SetParametersResponse{}, &SetParametersAtomicallyRequest{},
			&SetParametersAtomicallyResponse{}, &JointTrajectory{}, &FollowJointTrajectoryGoal{},
			&FollowJointTrajectoryResult{}, &FollowJointTrajectoryFeedback{}, &GripperCommand{},
			&GripperCommandGoal{}, &GripperCommandResult{}, &GoalStatusArray{}, &CancelGoalRequest{},
			&CancelGoalResponse{}, &GripperCommandFeedback{}, &Range{}, &Empty{}, &TriggerRequest{},
		},
		envelopes(FollowJointTrajectoryAction,
			&FollowJointTrajectoryGoal{}, &FollowJointTrajectoryResult{}, &FollowJointTrajectoryFeedback{}),
		envelopes(GripperCommandAction, &GripperCommandGoal{}, &GripperCommandResult{}, &GripperCommandFeedback{}),
	)
}

// New returns an empty message of the named type: "std_msgs/msg/Bool", or "std_msgs/Bool" for short.
func New(typeName string) (Message, error) {
	short := func(name string) string { return strings.Replace(name, "/msg/", "/", 1) }
	for _, m := range All() {
		if short(m.TypeName()) == short(typeName) {
			return m, nil
		}
	}
	return nil, fmt.Errorf("message type %q is not supported", typeName)
}
