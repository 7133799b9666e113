<launch>
  <arg name="bag" description="The bag whose scans to play."/>
  <arg name="topic" default="" description="The topic of its scans. Empty: `scan`, or its only clouds."/>
  <arg name="namespace" default="replay" description="The replay's own ROS namespace."/>
  <arg name="replay_folder" default="" description="The replay's own data folder. Empty: in the user's data folder."/>

  <!-- fleet, params, record and rviz pass through. The player refuses a fleet with a real port. -->
  <include file="$(find-pkg-share bodyform)/launch/studio.launch.xml">
    <arg name="data_folder" value="$(var replay_folder)"/>
    <arg name="watch_exports" value="false"/>
  </include>

  <node pkg="bodyform" exec="player" output="screen">
    <param name="bag" value="$(var bag)" type="str"/>
    <param name="topic" value="$(var topic)" type="str"/>
  </node>
</launch>
