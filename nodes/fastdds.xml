<?xml version="1.0" encoding="UTF-8"?>
<dds xmlns="http://www.eprosima.com/XMLSchemas/fastRTPS_Profiles">
  <profiles>
    <participant profile_name="lodestone" is_default_profile="true">
      <rtps>
        <builtin>
          <discovery_config>
            <!-- A process that is frozen for longer than its lease, by default 20 s, is dropped by its peers. If only one
                 of a pair drops the other, Fast DDS may never send it the other's topics again. So ours never expire. -->
            <leaseDuration><sec>DURATION_INFINITY</sec></leaseDuration>
            <!-- On localhost a late joiner finds a node only at its next announcement, by default up to 3 s on. -->
            <leaseAnnouncement><sec>0</sec><nanosec>300000000</nanosec></leaseAnnouncement>
          </discovery_config>
        </builtin>
      </rtps>
    </participant>
    <!-- From Fast DDS 2.14.6 on, a writer's depth would otherwise be cut to 400, and `play` keeps more. -->
    <data_writer profile_name="lodestone_writer" is_default_profile="true">
      <topic>
        <resourceLimitsQos>
          <max_samples>10000</max_samples>
          <allocated_samples>1</allocated_samples>
          <max_instances>1</max_instances>
          <max_samples_per_instance>10000</max_samples_per_instance>
        </resourceLimitsQos>
      </topic>
    </data_writer>
    <!-- ROS gives the profile of this name to the writer of each service's replies, those of actions included. -->
    <data_writer profile_name="service">
      <topic>
        <resourceLimitsQos>
          <max_samples>10000</max_samples>
          <allocated_samples>1</allocated_samples>
          <max_instances>1</max_instances>
          <max_samples_per_instance>10000</max_samples_per_instance>
        </resourceLimitsQos>
      </topic>
      <qos>
        <reliability>
          <kind>RELIABLE</kind>
          <!-- A request can come before its client's reader has been discovered. The reply waits this long for that, by
               default 0.1 s, and is then dropped. Discovery repeats a lost announcement each second. -->
          <max_blocking_time><sec>3</sec><nanosec>0</nanosec></max_blocking_time>
        </reliability>
      </qos>
      <times>
        <!-- A lost reply is noticed at the next heartbeat, by default 3 s on. A node that exits waits only 2 s. -->
        <heartbeatPeriod><sec>0</sec><nanosec>250000000</nanosec></heartbeatPeriod>
      </times>
    </data_writer>
    <!-- Every writer and reader would otherwise reserve 100 samples, which is 3 MB for each robot of a fleet. -->
    <data_reader profile_name="lodestone_reader" is_default_profile="true">
      <topic>
        <resourceLimitsQos>
          <allocated_samples>1</allocated_samples>
        </resourceLimitsQos>
      </topic>
    </data_reader>
  </profiles>
  <!-- Standard output is for results. -->
  <log>
    <use_default>FALSE</use_default>
    <consumer><class>StdoutErrConsumer</class></consumer>
  </log>
</dds>
