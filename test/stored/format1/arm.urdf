<robot name="sample">
  <link name="base_link"/>
  <link name="hand"><collision><geometry><sphere radius="0.05"/></geometry></collision></link>
  <joint name="shoulder" type="revolute">
    <parent link="base_link"/><child link="hand"/><limit lower="-1" upper="1" velocity="1" effort="1"/>
  </joint>
</robot>
