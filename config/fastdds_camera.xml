<?xml version="1.0" encoding="UTF-8"?>
<!-- For a driver that publishes large clouds best effort: start it with FASTRTPS_DEFAULT_PROFILES_FILE set to this file.
     On one computer a message passes through its sender's shared memory, of which Fast DDS gives 0.5 MB by default.
     It adds no network transport, so ROS_LOCALHOST_ONLY and ROS_AUTOMATIC_DISCOVERY_RANGE keep their effect. -->
<dds xmlns="http://www.eprosima.com/XMLSchemas/fastRTPS_Profiles">
  <profiles>
    <transport_descriptors>
      <transport_descriptor>
        <transport_id>large_segment</transport_id>
        <type>SHM</type>
        <segment_size>33554432</segment_size>
      </transport_descriptor>
    </transport_descriptors>
    <participant profile_name="motion_shield_camera" is_default_profile="true">
      <rtps>
        <userTransports>
          <transport_id>large_segment</transport_id>
        </userTransports>
        <!-- Humble prefers the built-in transport, whose segment is twice this. -->
        <sendSocketBufferSize>16777216</sendSocketBufferSize>
      </rtps>
    </participant>
  </profiles>
</dds>
