rosbag2_bagfile_information:
  compression_format: ''
  compression_mode: ''
  custom_data: null
  duration:
    nanoseconds: 4400000000
  files:
  - duration:
      nanoseconds: 4400000000
    message_count: 57
    path: 000000.mcap
    starting_time:
      nanoseconds_since_epoch: 1000000000
  message_count: 57
  relative_file_paths:
  - 000000.mcap
  ros_distro: rosbags
  starting_time:
    nanoseconds_since_epoch: 1000000000
  storage_identifier: mcap
  topics_with_message_count:
  - message_count: 1
    topic_metadata:
      name: /episode
      offered_qos_profiles: "- avoid_ros_namespace_conventions: false\n  deadline:
        {nsec: 4294967295, sec: 2147483647}\n  depth: 10\n  durability: 1\n  history:
        1\n  lifespan: {nsec: 4294967295, sec: 2147483647}\n  liveliness: 1\n  liveliness_lease_duration:
        {nsec: 4294967295, sec: 2147483647}\n  reliability: 1"
      serialization_format: cdr
      type: std_msgs/msg/String
      type_description_hash: 
        RIHS01_df668c740482bbd48fb39d76a70dfd4bd59db1288021743503259e948f6b1a18
  - message_count: 1
    topic_metadata:
      name: /instruction
      offered_qos_profiles: "- avoid_ros_namespace_conventions: false\n  deadline:
        {nsec: 4294967295, sec: 2147483647}\n  depth: 10\n  durability: 1\n  history:
        1\n  lifespan: {nsec: 4294967295, sec: 2147483647}\n  liveliness: 1\n  liveliness_lease_duration:
        {nsec: 4294967295, sec: 2147483647}\n  reliability: 1"
      serialization_format: cdr
      type: std_msgs/msg/String
      type_description_hash: 
        RIHS01_df668c740482bbd48fb39d76a70dfd4bd59db1288021743503259e948f6b1a18
  - message_count: 6
    topic_metadata:
      name: /tf
      offered_qos_profiles: "- avoid_ros_namespace_conventions: false\n  deadline:
        {nsec: 4294967295, sec: 2147483647}\n  depth: 10\n  durability: 2\n  history:
        1\n  lifespan: {nsec: 4294967295, sec: 2147483647}\n  liveliness: 1\n  liveliness_lease_duration:
        {nsec: 4294967295, sec: 2147483647}\n  reliability: 1"
      serialization_format: cdr
      type: tf2_msgs/msg/TFMessage
      type_description_hash: 
        RIHS01_e369d0f05a23ae52508854b66f6aa0437f3449d652e8cbf22d5abe85d020f087
  - message_count: 6
    topic_metadata:
      name: /ground_truth
      offered_qos_profiles: "- avoid_ros_namespace_conventions: false\n  deadline:
        {nsec: 4294967295, sec: 2147483647}\n  depth: 10\n  durability: 2\n  history:
        1\n  lifespan: {nsec: 4294967295, sec: 2147483647}\n  liveliness: 1\n  liveliness_lease_duration:
        {nsec: 4294967295, sec: 2147483647}\n  reliability: 1"
      serialization_format: cdr
      type: nav_msgs/msg/Odometry
      type_description_hash: 
        RIHS01_3cc97dc7fb7502f8714462c526d369e35b603cfc34d946e3f2eda2766dfec6e0
  - message_count: 6
    topic_metadata:
      name: /truth
      offered_qos_profiles: "- avoid_ros_namespace_conventions: false\n  deadline:
        {nsec: 4294967295, sec: 2147483647}\n  depth: 10\n  durability: 2\n  history:
        1\n  lifespan: {nsec: 4294967295, sec: 2147483647}\n  liveliness: 1\n  liveliness_lease_duration:
        {nsec: 4294967295, sec: 2147483647}\n  reliability: 1"
      serialization_format: cdr
      type: std_msgs/msg/Float32MultiArray
      type_description_hash: 
        RIHS01_0599f6f85b4bfca379873a0b4375a0aca022156bd2d7021275d116ed1fa8bfe0
  - message_count: 6
    topic_metadata:
      name: /joint_states
      offered_qos_profiles: "- avoid_ros_namespace_conventions: false\n  deadline:
        {nsec: 4294967295, sec: 2147483647}\n  depth: 10\n  durability: 2\n  history:
        1\n  lifespan: {nsec: 4294967295, sec: 2147483647}\n  liveliness: 1\n  liveliness_lease_duration:
        {nsec: 4294967295, sec: 2147483647}\n  reliability: 1"
      serialization_format: cdr
      type: sensor_msgs/msg/JointState
      type_description_hash: 
        RIHS01_a13ee3a330e346c9d87b5aa18d24e11690752bd33a0350f11c5882bc9179260e
  - message_count: 6
    topic_metadata:
      name: /observation/state
      offered_qos_profiles: "- avoid_ros_namespace_conventions: false\n  deadline:
        {nsec: 4294967295, sec: 2147483647}\n  depth: 10\n  durability: 2\n  history:
        1\n  lifespan: {nsec: 4294967295, sec: 2147483647}\n  liveliness: 1\n  liveliness_lease_duration:
        {nsec: 4294967295, sec: 2147483647}\n  reliability: 1"
      serialization_format: cdr
      type: std_msgs/msg/Float32MultiArray
      type_description_hash: 
        RIHS01_0599f6f85b4bfca379873a0b4375a0aca022156bd2d7021275d116ed1fa8bfe0
  - message_count: 5
    topic_metadata:
      name: /action
      offered_qos_profiles: "- avoid_ros_namespace_conventions: false\n  deadline:
        {nsec: 4294967295, sec: 2147483647}\n  depth: 10\n  durability: 2\n  history:
        1\n  lifespan: {nsec: 4294967295, sec: 2147483647}\n  liveliness: 1\n  liveliness_lease_duration:
        {nsec: 4294967295, sec: 2147483647}\n  reliability: 1"
      serialization_format: cdr
      type: std_msgs/msg/Float32MultiArray
      type_description_hash: 
        RIHS01_0599f6f85b4bfca379873a0b4375a0aca022156bd2d7021275d116ed1fa8bfe0
  - message_count: 5
    topic_metadata:
      name: /cmd_vel
      offered_qos_profiles: "- avoid_ros_namespace_conventions: false\n  deadline:
        {nsec: 4294967295, sec: 2147483647}\n  depth: 10\n  durability: 2\n  history:
        1\n  lifespan: {nsec: 4294967295, sec: 2147483647}\n  liveliness: 1\n  liveliness_lease_duration:
        {nsec: 4294967295, sec: 2147483647}\n  reliability: 1"
      serialization_format: cdr
      type: geometry_msgs/msg/Twist
      type_description_hash: 
        RIHS01_9c45bf16fe0983d80e3cfe750d6835843d265a9a6c46bd2e609fcddde6fb8d2a
  - message_count: 5
    topic_metadata:
      name: /reward
      offered_qos_profiles: "- avoid_ros_namespace_conventions: false\n  deadline:
        {nsec: 4294967295, sec: 2147483647}\n  depth: 10\n  durability: 2\n  history:
        1\n  lifespan: {nsec: 4294967295, sec: 2147483647}\n  liveliness: 1\n  liveliness_lease_duration:
        {nsec: 4294967295, sec: 2147483647}\n  reliability: 1"
      serialization_format: cdr
      type: std_msgs/msg/Float64
      type_description_hash: 
        RIHS01_705ba9c3d1a09df43737eb67095534de36fd426c0587779bda2bc51fe790182a
  - message_count: 5
    topic_metadata:
      name: /terminated
      offered_qos_profiles: "- avoid_ros_namespace_conventions: false\n  deadline:
        {nsec: 4294967295, sec: 2147483647}\n  depth: 10\n  durability: 2\n  history:
        1\n  lifespan: {nsec: 4294967295, sec: 2147483647}\n  liveliness: 1\n  liveliness_lease_duration:
        {nsec: 4294967295, sec: 2147483647}\n  reliability: 1"
      serialization_format: cdr
      type: std_msgs/msg/Bool
      type_description_hash: 
        RIHS01_feb91e995ff9ebd09c0cb3d2aed18b11077585839fb5db80193b62d74528f6c9
  - message_count: 5
    topic_metadata:
      name: /truncated
      offered_qos_profiles: "- avoid_ros_namespace_conventions: false\n  deadline:
        {nsec: 4294967295, sec: 2147483647}\n  depth: 10\n  durability: 2\n  history:
        1\n  lifespan: {nsec: 4294967295, sec: 2147483647}\n  liveliness: 1\n  liveliness_lease_duration:
        {nsec: 4294967295, sec: 2147483647}\n  reliability: 1"
      serialization_format: cdr
      type: std_msgs/msg/Bool
      type_description_hash: 
        RIHS01_feb91e995ff9ebd09c0cb3d2aed18b11077585839fb5db80193b62d74528f6c9
  version: 8
