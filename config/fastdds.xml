<?xml version="1.0" encoding="UTF-8"?>
<!-- Built into shield_node, which uses it unless FASTRTPS_DEFAULT_PROFILES_FILE names another.
     It gives a point cloud from another computer room to arrive. Linux grants at most net.core.rmem_max. -->
<dds xmlns="http://www.eprosima.com/XMLSchemas/fastRTPS_Profiles">
  <profiles>
    <participant profile_name="motion_shield" is_default_profile="true">
      <rtps>
        <listenSocketBufferSize>4194304</listenSocketBufferSize>
      </rtps>
    </participant>
  </profiles>
</dds>
