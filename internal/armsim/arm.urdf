<?xml version="1.0"?>
<!-- The simulated arm: six joints and two fingers. With every joint at zero it points straight up. -->
<robot name="demo_arm">
  <link name="base_link">
    <inertial><origin xyz="0 0 0.04"/><mass value="4"/><inertia ixx="0.01" ixy="0" ixz="0" iyy="0.01" iyz="0" izz="0.01"/></inertial>
    <collision><origin xyz="0 0 0.04"/><geometry><cylinder radius="0.06" length="0.08"/></geometry></collision>
  </link>
  <joint name="pan" type="revolute">
    <parent link="base_link"/><child link="turret"/><origin xyz="0 0 0.08"/><axis xyz="0 0 1"/>
    <limit lower="-3" upper="3" velocity="2" effort="80"/>
  </joint>
  <link name="turret">
    <inertial><origin xyz="0 0 0.12"/><mass value="2"/><inertia ixx="0.01" ixy="0" ixz="0" iyy="0.01" iyz="0" izz="0.01"/></inertial>
    <collision><origin xyz="0 0 0.12"/><geometry><sphere radius="0.06"/></geometry></collision>
  </link>
  <joint name="shoulder" type="revolute">
    <parent link="turret"/><child link="upper_arm"/><origin xyz="0 0 0.12"/><axis xyz="0 1 0"/>
    <limit lower="-1.8" upper="1.8" velocity="2" effort="80"/>
  </joint>
  <link name="upper_arm">
    <inertial><origin xyz="0 0 0.2"/><mass value="3"/><inertia ixx="0.01" ixy="0" ixz="0" iyy="0.01" iyz="0" izz="0.01"/></inertial>
    <collision><origin xyz="0 0 0.2"/><geometry><cylinder radius="0.04" length="0.36"/></geometry></collision>
  </link>
  <joint name="elbow" type="revolute">
    <parent link="upper_arm"/><child link="forearm"/><origin xyz="0 0 0.4"/><axis xyz="0 1 0"/>
    <limit lower="-3" upper="3" velocity="2" effort="50"/>
  </joint>
  <link name="forearm">
    <inertial><origin xyz="0 0 0.16"/><mass value="2"/><inertia ixx="0.01" ixy="0" ixz="0" iyy="0.01" iyz="0" izz="0.01"/></inertial>
    <collision><origin xyz="0 0 0.16"/><geometry><cylinder radius="0.035" length="0.26"/></geometry></collision>
  </link>
  <joint name="roll" type="revolute">
    <parent link="forearm"/><child link="wrist"/><origin xyz="0 0 0.35"/><axis xyz="0 0 1"/>
    <limit lower="-3" upper="3" velocity="2" effort="12"/>
  </joint>
  <link name="wrist">
    <inertial><origin xyz="0 0 0"/><mass value="0.5"/><inertia ixx="0.01" ixy="0" ixz="0" iyy="0.01" iyz="0" izz="0.01"/></inertial>
    <collision><origin xyz="0 0 0"/><geometry><sphere radius="0.035"/></geometry></collision>
  </link>
  <joint name="pitch" type="revolute">
    <parent link="wrist"/><child link="flange"/><origin xyz="0 0 0"/><axis xyz="0 1 0"/>
    <limit lower="-2" upper="2" velocity="2" effort="12"/>
  </joint>
  <link name="flange">
    <inertial><origin xyz="0 0 0.085"/><mass value="0.3"/><inertia ixx="0.01" ixy="0" ixz="0" iyy="0.01" iyz="0" izz="0.01"/></inertial>
    <collision><origin xyz="0 0 0.085"/><geometry><cylinder radius="0.025" length="0.05"/></geometry></collision>
  </link>
  <joint name="spin" type="continuous">
    <parent link="flange"/><child link="hand"/><origin xyz="0 0 0.12"/><axis xyz="0 0 1"/>
    <limit velocity="2" effort="12"/>
  </joint>
  <link name="hand">
    <inertial><origin xyz="0 0 0.015"/><mass value="0.4"/><inertia ixx="0.01" ixy="0" ixz="0" iyy="0.01" iyz="0" izz="0.01"/></inertial>
    <collision><origin xyz="0 0 0.015"/><geometry><box size="0.1 0.03 0.03"/></geometry></collision>
  </link>
  <joint name="finger" type="prismatic">
    <parent link="hand"/><child link="left_finger"/><origin xyz="0 0 0.03"/><axis xyz="1 0 0"/>
    <limit lower="0" upper="0.04" velocity="0.1" effort="80"/>
  </joint>
  <link name="left_finger">
    <inertial><origin xyz="0.005 0 0.025"/><mass value="0.05"/><inertia ixx="0.01" ixy="0" ixz="0" iyy="0.01" iyz="0" izz="0.01"/></inertial>
    <collision><origin xyz="0.005 0 0.025"/><geometry><box size="0.01 0.02 0.05"/></geometry></collision>
  </link>
  <joint name="other_finger" type="prismatic">
    <parent link="hand"/><child link="right_finger"/><origin xyz="0 0 0.03"/><axis xyz="-1 0 0"/>
    <limit lower="0" upper="0.04" velocity="0.1" effort="80"/><mimic joint="finger"/>
  </joint>
  <link name="right_finger">
    <inertial><origin xyz="-0.005 0 0.025"/><mass value="0.05"/><inertia ixx="0.01" ixy="0" ixz="0" iyy="0.01" iyz="0" izz="0.01"/></inertial>
    <collision><origin xyz="-0.005 0 0.025"/><geometry><box size="0.01 0.02 0.05"/></geometry></collision>
  </link>
</robot>
