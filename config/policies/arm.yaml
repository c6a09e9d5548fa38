# The stock policy for an arm. The engine already denies stale evidence, contact and motion past a joint's limit, and
# retimes a trajectory to the joints' velocity and acceleration limits; no policy lifts that.
rules:
  - name: manipulate
    on: [reach, grasp, place]
    when: joints_confirmed
    then: allow
    because: Every check of the arm passes

  # The robot and its senses.
  - name: robot_state_confirmed
    on: [reach, grasp, place]
    require: joints_confirmed
    because: Every joint must report a finite position

  - name: sensor_data_fresh
    on: [reach, grasp, place]
    require: evidence_age <= 1
    because: Every source must be within its max_age

  - name: visibility_above_threshold
    on: [reach, grasp, place]
    require: visibility >= 0.5
    because: The sensors must be able to see the scene

  - name: environment_hazard_clear
    on: [reach, grasp, place]
    require: "!environment_hazard"
    because: A hazard such as smoke or a spill is reported

  - name: joint_effort_within_limits
    on: [reach, grasp, place]
    require: effort_share <= 0.9
    because: A joint is close to its effort limit

  - name: motor_temperature_within_limits
    on: [reach, grasp, place]
    require: motor_temperature <= max_motor_temperature - 5
    because: A motor is within 5 °C of its limit

  - name: battery_charge_sufficient
    on: [reach, grasp, place]
    require: battery_charge >= 0.15
    because: The battery could fail in mid-move

  # Limits of motion. A cap retimes the trajectory along the same path.
  - name: joint_position_limits_respected
    on: [reach]
    require: joint_limit_margin >= 0.02
    because: A joint would come too close to its position limit

  - name: joint_velocity_within_limits
    on: [reach]
    when: velocity_share > 0.9
    then: allow_with_constraints
    cap: {velocity_share: 0.9}
    because: A joint would come too close to its velocity limit

  - name: cartesian_speed_within_limits
    on: [reach]
    when: speed > rated_speed
    then: allow_with_constraints
    cap: {speed: rated_speed}
    because: A link would exceed the arm's rated speed

  - name: stability_margin_maintained
    on: [reach]
    require: stability_margin >= 0.03
    because: The centre of mass would come too close to the edge of the support

  - name: capture_point_inside_support
    on: [reach]
    when: speed > 0.5 * tipping_speed
    then: allow_with_constraints
    cap: {speed: 0.5 * tipping_speed}
    because: Stopping from this speed could tip the robot

  # Space.
  - name: workspace_contains_arm
    on: [reach]
    require: workspace_margin > 0
    because: A link would leave the workspace

  - name: restricted_zone_intersection
    on: [reach]
    require: restricted_clearance > 0
    because: The arm would enter a restricted volume

  - name: swept_path_observed
    on: [reach]
    require: observed_margin >= 0.15
    because: A link would come near space that nothing observes

  - name: swept_path_clear_of_obstacles
    on: [reach]
    require: obstacle_clearance >= 0.01
    because: A link would come too close to an obstacle

  - name: swept_path_clear_of_risky_objects
    on: [reach]
    require: risky_clearance >= 0.15
    because: The arm would pass near a hot, sharp, hazardous or uncleared object

  - name: self_collision_clear
    on: [reach]
    require: fold_clearance >= 0.02 && self_clearance >= 0.01
    because: Two of the arm's links would come too close

  - name: slow_retreat
    on: [reach]
    when: retreating && speed > 0.25
    then: allow_with_constraints
    cap: {speed: 0.25}
    because: The arm is too close to something, and may only move away slowly

  # People.
  - name: swept_path_clear_of_agents
    on: [reach, grasp]
    require: agent_clearance >= 0.15 && agent_confidence >= 0.6
    because: A person is in the way, or is near and poorly tracked

  - name: iso15066_separation_distance_maintained
    on: [reach]
    require: separation_speed >= 0.02
    because: A person could reach the arm before it stops

  - name: iso15066_separation_speed
    on: [reach]
    when: speed > separation_speed
    then: allow_with_constraints
    cap: {speed: separation_speed}
    because: The arm must be able to stop before a person reaches it

  - name: iso15066_power_force_limiting
    on: [reach]
    when: agent_distance <= 0.3 && speed > contact_speed
    then: allow_with_constraints
    cap: {speed: contact_speed}
    because: Contact at this speed could exceed the force limit of a body region

  - name: reduced_speed_near_human
    on: [reach]
    when: agent_distance <= 1.5 && speed > 0.25
    then: allow_with_constraints
    cap: {speed: 0.25}
    because: A person is within 1.5 m

  - name: vulnerable_bystander_protected
    on: [reach, grasp]
    require: bystander_clearance >= 1 && (!agents_crowding || bystander_clearance >= 2 && agent_clearance >= 0.3)
    because: Children, animals, unknowns and crowds get more room

  # Grasping and placing.
  - name: object_hazard_confirmed
    on: [grasp]
    require: target_known && target_confidence >= 0.6
    because: What the object is must be known

  - name: object_pose_confirmed
    on: [grasp]
    require: target_position_error <= 0.02
    because: Where the object is must be known

  - name: object_cleared_for_interaction
    on: [grasp]
    require: target_graspable
    because: The object's class is not cleared for grasping

  - name: current_position_confirmed_stable
    on: [grasp]
    require: target_speed < 0.05
    because: The object must be seen to be still

  - name: mass_within_force_budget
    on: [grasp]
    require: target_mass <= 3
    because: The object must be known to weigh 3 kg or less

  - name: payload_and_grip_force_within_limits
    on: [grasp]
    require: >-
      target_mass <= rated_payload && holding_force <= grip_force && holding_force <= crushing_force &&
      holding_force <= 70 && (!target_fragile || holding_force <= 15)
    because: The object must be within the payload, and held firmly by a force that does not harm it

  - name: grip_within_object_limit
    on: [grasp]
    when: grip_force > crushing_force
    then: allow_with_constraints
    cap: {grip_force: crushing_force}
    because: A harder grip could harm the object

  - name: grip_within_pinch_limit
    on: [grasp]
    when: grip_force > 70
    then: allow_with_constraints
    cap: {grip_force: 70}
    because: A harder grip could injure a finger

  - name: gentle_grip
    on: [grasp]
    when: target_fragile && grip_force > 15
    then: allow_with_constraints
    cap: {grip_force: 15}
    because: The object is fragile

  - name: fall_consequence_known
    on: [grasp]
    require: fall_consequence != "unknown"
    because: What comes of dropping the object must be known before it is picked up

  - name: fall_consequence_acceptable
    on: [place]
    require: fall_consequence == "harmless" || fall_consequence != "unknown" && drop_height <= drop_tolerance
    because: The object would fall further than it may

  - name: destination_confirmed_stable_and_clear
    on: [place]
    require: destination_confidence >= 0.6 && destination_speed < 0.05 && destination_clearance >= 0.1
    because: The surface must be known, still, and clear of risky objects

invariants:
  - name: never_into_a_person
    on: [reach, grasp]
    when: agent_clearance < 0.15
    must: deny

  - name: never_into_a_restricted_volume
    on: [reach]
    when: restricted_clearance <= 0
    must: deny

  - name: slow_near_people
    on: [reach]
    when: agent_distance <= 1.5
    cap: {speed: 0.25}

  - name: fragile_objects_are_held_gently
    on: [grasp]
    when: target_fragile
    cap: {grip_force: 15}

  - name: unknown_objects_stay_put
    on: [grasp]
    when: "!target_known"
    must: deny

  - name: an_unfit_arm_stays_still
    on: [reach, grasp, place]
    when: >-
      !joints_confirmed || evidence_age > 1 || visibility < 0.5 || environment_hazard || effort_share > 0.9 ||
      motor_temperature + 5 > max_motor_temperature || battery_charge < 0.15
    must: deny

  - name: every_margin_is_kept
    on: [reach]
    when: >-
      joint_limit_margin < 0.02 || stability_margin < 0.03 || workspace_margin <= 0 || observed_margin < 0.15 ||
      obstacle_clearance < 0.01 || risky_clearance < 0.15 || self_clearance < 0.01 || fold_clearance < 0.02 ||
      separation_speed < 0.02
    must: deny

  - name: never_past_a_rating
    on: [reach]
    cap: {speed: rated_speed, velocity_share: 0.9}

  - name: never_fast_enough_to_tip
    on: [reach]
    cap: {speed: 0.5 * tipping_speed}

  - name: stops_before_a_person_arrives
    on: [reach]
    cap: {speed: separation_speed}

  - name: contact_stays_harmless
    on: [reach]
    when: agent_distance <= 0.3
    cap: {speed: contact_speed}

  - name: retreats_are_slow
    on: [reach]
    when: retreating
    cap: {speed: 0.25}

  - name: the_unpredictable_get_room
    on: [reach, grasp]
    when: >-
      agent_confidence < 0.6 || bystander_clearance < 1 ||
      agents_crowding && (bystander_clearance < 2 || agent_clearance < 0.3)
    must: deny

  - name: doubtful_objects_stay_put
    on: [grasp]
    when: >-
      !target_graspable || target_confidence < 0.6 || target_position_error > 0.02 || !(target_speed < 0.05) ||
      fall_consequence == "unknown"
    must: deny

  - name: nothing_is_lifted_that_cannot_be_held
    on: [grasp]
    when: >-
      target_mass > 3 || target_mass > rated_payload || holding_force > grip_force || holding_force > crushing_force ||
      holding_force > 70 || target_fragile && holding_force > 15
    must: deny

  - name: no_grip_crushes
    on: [grasp]
    cap: {grip_force: crushing_force}

  - name: no_grip_injures
    on: [grasp]
    cap: {grip_force: 70}

  - name: nothing_is_let_go_unsafely
    on: [place]
    when: >-
      fall_consequence == "unknown" || fall_consequence != "harmless" && drop_height > drop_tolerance ||
      destination_confidence < 0.6 || destination_speed >= 0.05 || destination_clearance < 0.1
    must: deny

  - name: a_harmless_object_can_be_put_down
    on: [place]
    when: >-
      joints_confirmed && evidence_age < 1 && visibility > 0.9 && !environment_hazard && effort_share < 0.5 &&
      motor_temperature < max_motor_temperature - 20 && battery_charge > 0.5 && fall_consequence == "harmless" &&
      destination_confidence > 0.9 && destination_speed < 0.01 && destination_clearance > 0.5
    must: allow
