<?xml version="1.0" encoding="UTF-8"?>
<profiles xmlns="http://www.eprosima.com/XMLSchemas/fastRTPS_Profiles">
  <participant profile_name="bodyform" is_default_profile="true">
    <rtps>
      <!-- Listen on UDP alone. A process that is killed while it writes into another's shared memory can leave that
           one deaf for good (Fast DDS 2.14). Over loopback, clouds cross no slower. -->
      <defaultUnicastLocatorList>
        <locator>
          <udpv4/>
        </locator>
      </defaultUnicastLocatorList>
      <!-- A cloud of a million points, as far as net.core.rmem_max allows. -->
      <listenSocketBufferSize>16777216</listenSocketBufferSize>
      <builtin>
        <discovery_config>
          <!-- On a busy host, a new process can miss a node's answer to its greeting. It then waits for that node's
               next announcement, which by default comes every 3 s: too long for `bodyform stop`. -->
          <leaseAnnouncement>
            <sec>0</sec>
            <nanosec>500000000</nanosec>
          </leaseAnnouncement>
        </discovery_config>
      </builtin>
    </rtps>
  </participant>

  <!-- DYNAMIC frees each message once it is taken. By default a node keeps room for the longest queue of the largest
       clouds that it has seen. ROS heeds this only under RMW_FASTRTPS_USE_QOS_FROM_XML, and then leaves it to us
       to turn data sharing off, as it otherwise does. -->
  <data_reader profile_name="bodyform" is_default_profile="true">
    <historyMemoryPolicy>DYNAMIC</historyMemoryPolicy>
    <qos>
      <data_sharing>
        <kind>OFF</kind>
      </data_sharing>
    </qos>
  </data_reader>
  <data_writer profile_name="bodyform" is_default_profile="true">
    <historyMemoryPolicy>DYNAMIC</historyMemoryPolicy>
    <qos>
      <data_sharing>
        <kind>OFF</kind>
      </data_sharing>
      <!-- A request can reach a service before word of where its answer goes, which, if lost, is repeated each second.
           The service waits this long for it, by default 0.1 s, and then drops the answer. -->
      <reliability>
        <max_blocking_time>
          <sec>2</sec>
          <nanosec>0</nanosec>
        </max_blocking_time>
      </reliability>
    </qos>
    <!-- A burst of clouds can overrun a reader. What it missed is sent again at the next heartbeat, also 3 s by default. -->
    <times>
      <heartbeatPeriod>
        <sec>0</sec>
        <nanosec>10000000</nanosec>
      </heartbeatPeriod>
    </times>
  </data_writer>
</profiles>
