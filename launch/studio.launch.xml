<launch>
  <arg name="fleet" default="" description="The fleet file. Empty: the shipped, simulated fleet."/>
  <arg name="data_folder" default="" description="Records and reports. Empty: the user's data folder."/>
  <arg name="params" default="$(find-pkg-share bodyform)/config/studio.yaml" description="Every node's parameters."/>
  <arg name="namespace" default="" description="A ROS namespace, to run several studios side by side."/>
  <arg name="discovery" default="LOCALHOST" description="SUBNET lets every host on the network see and command the studio."/>
  <arg name="record" default="" description="A new folder in which to record a bag."/>
  <arg name="watch_exports" default="true" description="Take the files of the scanner's export_folder."/>
  <arg name="rviz" default="false" description="Open the operator's view."/>

  <!-- `not-equals x$(var name) x` asks whether an argument is set: to the parser, '' is no empty text. -->
  <set_env name="ROS_AUTOMATIC_DISCOVERY_RANGE" value="$(var discovery)"/>
  <push_ros_namespace namespace="$(var namespace)" if="$(not-equals x$(var namespace) x)"/>
  <set_parameters_from_file filename="$(var params)"/>
  <set_parameter name="fleet" value="$(var fleet)" if="$(not-equals x$(var fleet) x)"/>
  <set_parameter name="data_folder" value="$(var data_folder)" if="$(not-equals x$(var data_folder) x)"/>

  <!-- First, because `ros2 launch` abandons the nodes that it has started when it finds a package missing. -->
  <node pkg="rviz2" exec="rviz2" args="-d $(find-pkg-share bodyform)/config/studio.rviz" if="$(var rviz)"/>

  <node pkg="bodyform" exec="actuator_driver" output="screen" respawn="true" respawn_delay="0.5"/>
  <!-- Nodes that share a process start sooner, and restart together. Each also has an executable of its own. -->
  <node pkg="bodyform" exec="together" args="simulator classifier interpolator visualizer" output="screen" respawn="true" respawn_delay="0.5"/>

  <!-- Fresh memory takes longer to fill than a cloud takes to cross. So: huge pages, and one heap that holds clouds of
       up to 32 MB and keeps room for them. See `keep_room_for_a_cloud` in bodyform_nodes/qos.py.
       The nodes above take no clouds, and start sooner without huge pages. -->
  <set_env name="GLIBC_TUNABLES" value="glibc.malloc.hugetlb=1:glibc.malloc.arena_max=1:glibc.malloc.mmap_threshold=33554432:glibc.malloc.trim_threshold=67108864"/>
  <node pkg="bodyform" exec="together" args="measurer scanner" output="screen" respawn="true" respawn_delay="0.5">
    <param name="watch_exports" value="$(var watch_exports)"/>
  </node>
  <node pkg="bodyform" exec="studio" output="screen" respawn="true" respawn_delay="0.5">
    <param name="recorded" value="$(not-equals x$(var record) x)"/>
  </node>

  <node pkg="bodyform" exec="recorder" output="screen" if="$(not-equals x$(var record) x)">
    <param name="bag" value="$(var record)" type="str"/>
  </node>
</launch>
