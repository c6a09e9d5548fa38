<?xml version="1.0" encoding="UTF-8"?>
<dds xmlns="http://www.eprosima.com/XMLSchemas/fastRTPS_Profiles">
  <profiles>
    <participant profile_name="motion_shield" is_default_profile="true">
      <rtps>
        <listenSocketBufferSize>8388608</listenSocketBufferSize>
      </rtps>
    </participant>
  </profiles>
</dds>
