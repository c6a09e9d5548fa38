# Replaces moveit_controllers.yaml, so that MoveIt sends to the shield and not to the controllers behind it.
moveit_controller_manager: moveit_simple_controller_manager/MoveItSimpleControllerManager

trajectory_execution:
  # MoveIt would cancel a move that the shield slows or pauses. The shield aborts one itself after arm.max_hold.
  execution_duration_monitoring: false
  allowed_start_tolerance: 0.01

moveit_simple_controller_manager:
  controller_names: [shielded_arm, shielded_gripper]
  shielded_arm:
    type: FollowJointTrajectory
    action_ns: follow_joint_trajectory
    default: true
    joints: [panda_joint1, panda_joint2, panda_joint3, panda_joint4, panda_joint5, panda_joint6, panda_joint7]
  shielded_gripper:
    type: GripperCommand
    action_ns: gripper_cmd
    default: true
    joints: [panda_finger_joint1]
