rosbag2_bagfile_information:
  version: 9
  storage_identifier: mcap
  duration:
    nanoseconds: 80000000
  starting_time:
    nanoseconds_since_epoch: 0
  message_count: 151
  topics_with_message_count:
  - topic_metadata:
      name: /honey/emff/wrench
      type: geometry_msgs/msg/WrenchStamped
      serialization_format: cdr
      offered_qos_profiles:
      - history: keep_last
        depth: 100
        reliability: reliable
        durability: volatile
        deadline:
          sec: 9223372036
          nsec: 854775807
        lifespan:
          sec: 9223372036
          nsec: 854775807
        liveliness: automatic
        liveliness_lease_duration:
          sec: 9223372036
          nsec: 854775807
        avoid_ros_namespace_conventions: false
      type_description_hash: ''
    message_count: 6
  - topic_metadata:
      name: /honey/emff/coil_current
      type: std_msgs/msg/Float64MultiArray
      serialization_format: cdr
      offered_qos_profiles:
      - history: keep_last
        depth: 100
        reliability: reliable
        durability: volatile
        deadline:
          sec: 9223372036
          nsec: 854775807
        lifespan:
          sec: 9223372036
          nsec: 854775807
        liveliness: automatic
        liveliness_lease_duration:
          sec: 9223372036
          nsec: 854775807
        avoid_ros_namespace_conventions: false
      type_description_hash: ''
    message_count: 6
  - topic_metadata:
      name: /bumble/emff/wrench
      type: geometry_msgs/msg/WrenchStamped
      serialization_format: cdr
      offered_qos_profiles:
      - history: keep_last
        depth: 100
        reliability: reliable
        durability: volatile
        deadline:
          sec: 9223372036
          nsec: 854775807
        lifespan:
          sec: 9223372036
          nsec: 854775807
        liveliness: automatic
        liveliness_lease_duration:
          sec: 9223372036
          nsec: 854775807
        avoid_ros_namespace_conventions: false
      type_description_hash: ''
    message_count: 6
  - topic_metadata:
      name: /bumble/emff/coil_current
      type: std_msgs/msg/Float64MultiArray
      serialization_format: cdr
      offered_qos_profiles:
      - history: keep_last
        depth: 100
        reliability: reliable
        durability: volatile
        deadline:
          sec: 9223372036
          nsec: 854775807
        lifespan:
          sec: 9223372036
          nsec: 854775807
        liveliness: automatic
        liveliness_lease_duration:
          sec: 9223372036
          nsec: 854775807
        avoid_ros_namespace_conventions: false
      type_description_hash: ''
    message_count: 6
  - topic_metadata:
      name: /contacts
      type: lodestone_msgs/msg/Contacts
      serialization_format: cdr
      offered_qos_profiles:
      - history: keep_last
        depth: 100
        reliability: reliable
        durability: volatile
        deadline:
          sec: 9223372036
          nsec: 854775807
        lifespan:
          sec: 9223372036
          nsec: 854775807
        liveliness: automatic
        liveliness_lease_duration:
          sec: 9223372036
          nsec: 854775807
        avoid_ros_namespace_conventions: false
      type_description_hash: ''
    message_count: 6
  - topic_metadata:
      name: /honey/contact/wrench
      type: geometry_msgs/msg/WrenchStamped
      serialization_format: cdr
      offered_qos_profiles:
      - history: keep_last
        depth: 100
        reliability: reliable
        durability: volatile
        deadline:
          sec: 9223372036
          nsec: 854775807
        lifespan:
          sec: 9223372036
          nsec: 854775807
        liveliness: automatic
        liveliness_lease_duration:
          sec: 9223372036
          nsec: 854775807
        avoid_ros_namespace_conventions: false
      type_description_hash: ''
    message_count: 6
  - topic_metadata:
      name: /bumble/contact/wrench
      type: geometry_msgs/msg/WrenchStamped
      serialization_format: cdr
      offered_qos_profiles:
      - history: keep_last
        depth: 100
        reliability: reliable
        durability: volatile
        deadline:
          sec: 9223372036
          nsec: 854775807
        lifespan:
          sec: 9223372036
          nsec: 854775807
        liveliness: automatic
        liveliness_lease_duration:
          sec: 9223372036
          nsec: 854775807
        avoid_ros_namespace_conventions: false
      type_description_hash: ''
    message_count: 6
  - topic_metadata:
      name: /honey/loc/pose
      type: geometry_msgs/msg/PoseStamped
      serialization_format: cdr
      offered_qos_profiles:
      - history: keep_last
        depth: 100
        reliability: reliable
        durability: volatile
        deadline:
          sec: 9223372036
          nsec: 854775807
        lifespan:
          sec: 9223372036
          nsec: 854775807
        liveliness: automatic
        liveliness_lease_duration:
          sec: 9223372036
          nsec: 854775807
        avoid_ros_namespace_conventions: false
      type_description_hash: ''
    message_count: 6
  - topic_metadata:
      name: /honey/loc/twist
      type: geometry_msgs/msg/TwistStamped
      serialization_format: cdr
      offered_qos_profiles:
      - history: keep_last
        depth: 100
        reliability: reliable
        durability: volatile
        deadline:
          sec: 9223372036
          nsec: 854775807
        lifespan:
          sec: 9223372036
          nsec: 854775807
        liveliness: automatic
        liveliness_lease_duration:
          sec: 9223372036
          nsec: 854775807
        avoid_ros_namespace_conventions: false
      type_description_hash: ''
    message_count: 6
  - topic_metadata:
      name: /honey/odom
      type: nav_msgs/msg/Odometry
      serialization_format: cdr
      offered_qos_profiles:
      - history: keep_last
        depth: 100
        reliability: reliable
        durability: volatile
        deadline:
          sec: 9223372036
          nsec: 854775807
        lifespan:
          sec: 9223372036
          nsec: 854775807
        liveliness: automatic
        liveliness_lease_duration:
          sec: 9223372036
          nsec: 854775807
        avoid_ros_namespace_conventions: false
      type_description_hash: ''
    message_count: 6
  - topic_metadata:
      name: /honey/mob/progress
      type: lodestone_msgs/msg/MotionProgress
      serialization_format: cdr
      offered_qos_profiles:
      - history: keep_last
        depth: 100
        reliability: reliable
        durability: volatile
        deadline:
          sec: 9223372036
          nsec: 854775807
        lifespan:
          sec: 9223372036
          nsec: 854775807
        liveliness: automatic
        liveliness_lease_duration:
          sec: 9223372036
          nsec: 854775807
        avoid_ros_namespace_conventions: false
      type_description_hash: ''
    message_count: 6
  - topic_metadata:
      name: /bumble/loc/pose
      type: geometry_msgs/msg/PoseStamped
      serialization_format: cdr
      offered_qos_profiles:
      - history: keep_last
        depth: 100
        reliability: reliable
        durability: volatile
        deadline:
          sec: 9223372036
          nsec: 854775807
        lifespan:
          sec: 9223372036
          nsec: 854775807
        liveliness: automatic
        liveliness_lease_duration:
          sec: 9223372036
          nsec: 854775807
        avoid_ros_namespace_conventions: false
      type_description_hash: ''
    message_count: 6
  - topic_metadata:
      name: /bumble/loc/twist
      type: geometry_msgs/msg/TwistStamped
      serialization_format: cdr
      offered_qos_profiles:
      - history: keep_last
        depth: 100
        reliability: reliable
        durability: volatile
        deadline:
          sec: 9223372036
          nsec: 854775807
        lifespan:
          sec: 9223372036
          nsec: 854775807
        liveliness: automatic
        liveliness_lease_duration:
          sec: 9223372036
          nsec: 854775807
        avoid_ros_namespace_conventions: false
      type_description_hash: ''
    message_count: 6
  - topic_metadata:
      name: /bumble/odom
      type: nav_msgs/msg/Odometry
      serialization_format: cdr
      offered_qos_profiles:
      - history: keep_last
        depth: 100
        reliability: reliable
        durability: volatile
        deadline:
          sec: 9223372036
          nsec: 854775807
        lifespan:
          sec: 9223372036
          nsec: 854775807
        liveliness: automatic
        liveliness_lease_duration:
          sec: 9223372036
          nsec: 854775807
        avoid_ros_namespace_conventions: false
      type_description_hash: ''
    message_count: 6
  - topic_metadata:
      name: /bumble/mob/progress
      type: lodestone_msgs/msg/MotionProgress
      serialization_format: cdr
      offered_qos_profiles:
      - history: keep_last
        depth: 100
        reliability: reliable
        durability: volatile
        deadline:
          sec: 9223372036
          nsec: 854775807
        lifespan:
          sec: 9223372036
          nsec: 854775807
        liveliness: automatic
        liveliness_lease_duration:
          sec: 9223372036
          nsec: 854775807
        avoid_ros_namespace_conventions: false
      type_description_hash: ''
    message_count: 6
  - topic_metadata:
      name: /lodestone/world
      type: lodestone_msgs/msg/World
      serialization_format: cdr
      offered_qos_profiles:
      - history: keep_last
        depth: 1
        reliability: reliable
        durability: transient_local
        deadline:
          sec: 9223372036
          nsec: 854775807
        lifespan:
          sec: 9223372036
          nsec: 854775807
        liveliness: automatic
        liveliness_lease_duration:
          sec: 9223372036
          nsec: 854775807
        avoid_ros_namespace_conventions: false
      type_description_hash: ''
    message_count: 1
  - topic_metadata:
      name: /tf_static
      type: tf2_msgs/msg/TFMessage
      serialization_format: cdr
      offered_qos_profiles:
      - history: keep_last
        depth: 1
        reliability: reliable
        durability: transient_local
        deadline:
          sec: 9223372036
          nsec: 854775807
        lifespan:
          sec: 9223372036
          nsec: 854775807
        liveliness: automatic
        liveliness_lease_duration:
          sec: 9223372036
          nsec: 854775807
        avoid_ros_namespace_conventions: false
      type_description_hash: ''
    message_count: 1
  - topic_metadata:
      name: /lodestone/commands
      type: lodestone_msgs/msg/Command
      serialization_format: cdr
      offered_qos_profiles:
      - history: keep_last
        depth: 100
        reliability: reliable
        durability: volatile
        deadline:
          sec: 9223372036
          nsec: 854775807
        lifespan:
          sec: 9223372036
          nsec: 854775807
        liveliness: automatic
        liveliness_lease_duration:
          sec: 9223372036
          nsec: 854775807
        avoid_ros_namespace_conventions: false
      type_description_hash: ''
    message_count: 4
  - topic_metadata:
      name: /gazebo/model_states
      type: gazebo_msgs/msg/ModelStates
      serialization_format: cdr
      offered_qos_profiles:
      - history: keep_last
        depth: 100
        reliability: reliable
        durability: volatile
        deadline:
          sec: 9223372036
          nsec: 854775807
        lifespan:
          sec: 9223372036
          nsec: 854775807
        liveliness: automatic
        liveliness_lease_duration:
          sec: 9223372036
          nsec: 854775807
        avoid_ros_namespace_conventions: false
      type_description_hash: ''
    message_count: 6
  - topic_metadata:
      name: /tf
      type: tf2_msgs/msg/TFMessage
      serialization_format: cdr
      offered_qos_profiles:
      - history: keep_last
        depth: 100
        reliability: reliable
        durability: volatile
        deadline:
          sec: 9223372036
          nsec: 854775807
        lifespan:
          sec: 9223372036
          nsec: 854775807
        liveliness: automatic
        liveliness_lease_duration:
          sec: 9223372036
          nsec: 854775807
        avoid_ros_namespace_conventions: false
      type_description_hash: ''
    message_count: 6
  - topic_metadata:
      name: /honey/loc/truth/pose
      type: geometry_msgs/msg/PoseStamped
      serialization_format: cdr
      offered_qos_profiles:
      - history: keep_last
        depth: 100
        reliability: reliable
        durability: volatile
        deadline:
          sec: 9223372036
          nsec: 854775807
        lifespan:
          sec: 9223372036
          nsec: 854775807
        liveliness: automatic
        liveliness_lease_duration:
          sec: 9223372036
          nsec: 854775807
        avoid_ros_namespace_conventions: false
      type_description_hash: ''
    message_count: 6
  - topic_metadata:
      name: /honey/loc/truth/twist
      type: geometry_msgs/msg/TwistStamped
      serialization_format: cdr
      offered_qos_profiles:
      - history: keep_last
        depth: 100
        reliability: reliable
        durability: volatile
        deadline:
          sec: 9223372036
          nsec: 854775807
        lifespan:
          sec: 9223372036
          nsec: 854775807
        liveliness: automatic
        liveliness_lease_duration:
          sec: 9223372036
          nsec: 854775807
        avoid_ros_namespace_conventions: false
      type_description_hash: ''
    message_count: 6
  - topic_metadata:
      name: /honey/hw/fans
      type: lodestone_msgs/msg/FanState
      serialization_format: cdr
      offered_qos_profiles:
      - history: keep_last
        depth: 100
        reliability: reliable
        durability: volatile
        deadline:
          sec: 9223372036
          nsec: 854775807
        lifespan:
          sec: 9223372036
          nsec: 854775807
        liveliness: automatic
        liveliness_lease_duration:
          sec: 9223372036
          nsec: 854775807
        avoid_ros_namespace_conventions: false
      type_description_hash: ''
    message_count: 6
  - topic_metadata:
      name: /bumble/loc/truth/pose
      type: geometry_msgs/msg/PoseStamped
      serialization_format: cdr
      offered_qos_profiles:
      - history: keep_last
        depth: 100
        reliability: reliable
        durability: volatile
        deadline:
          sec: 9223372036
          nsec: 854775807
        lifespan:
          sec: 9223372036
          nsec: 854775807
        liveliness: automatic
        liveliness_lease_duration:
          sec: 9223372036
          nsec: 854775807
        avoid_ros_namespace_conventions: false
      type_description_hash: ''
    message_count: 6
  - topic_metadata:
      name: /bumble/loc/truth/twist
      type: geometry_msgs/msg/TwistStamped
      serialization_format: cdr
      offered_qos_profiles:
      - history: keep_last
        depth: 100
        reliability: reliable
        durability: volatile
        deadline:
          sec: 9223372036
          nsec: 854775807
        lifespan:
          sec: 9223372036
          nsec: 854775807
        liveliness: automatic
        liveliness_lease_duration:
          sec: 9223372036
          nsec: 854775807
        avoid_ros_namespace_conventions: false
      type_description_hash: ''
    message_count: 6
  - topic_metadata:
      name: /bumble/hw/fans
      type: lodestone_msgs/msg/FanState
      serialization_format: cdr
      offered_qos_profiles:
      - history: keep_last
        depth: 100
        reliability: reliable
        durability: volatile
        deadline:
          sec: 9223372036
          nsec: 854775807
        lifespan:
          sec: 9223372036
          nsec: 854775807
        liveliness: automatic
        liveliness_lease_duration:
          sec: 9223372036
          nsec: 854775807
        avoid_ros_namespace_conventions: false
      type_description_hash: ''
    message_count: 6
  - topic_metadata:
      name: /diagnostics
      type: diagnostic_msgs/msg/DiagnosticArray
      serialization_format: cdr
      offered_qos_profiles:
      - history: keep_last
        depth: 100
        reliability: reliable
        durability: volatile
        deadline:
          sec: 9223372036
          nsec: 854775807
        lifespan:
          sec: 9223372036
          nsec: 854775807
        liveliness: automatic
        liveliness_lease_duration:
          sec: 9223372036
          nsec: 854775807
        avoid_ros_namespace_conventions: false
      type_description_hash: ''
    message_count: 1
  - topic_metadata:
      name: /clock
      type: rosgraph_msgs/msg/Clock
      serialization_format: cdr
      offered_qos_profiles:
      - history: keep_last
        depth: 100
        reliability: reliable
        durability: volatile
        deadline:
          sec: 9223372036
          nsec: 854775807
        lifespan:
          sec: 9223372036
          nsec: 854775807
        liveliness: automatic
        liveliness_lease_duration:
          sec: 9223372036
          nsec: 854775807
        avoid_ros_namespace_conventions: false
      type_description_hash: ''
    message_count: 6
  compression_format: ''
  compression_mode: ''
  relative_file_paths:
  - bag_0.mcap
  files:
  - path: bag_0.mcap
    starting_time:
      nanoseconds_since_epoch: 0
    duration:
      nanoseconds: 80000000
    message_count: 151
  custom_data: null
  ros_distro: jazzy
