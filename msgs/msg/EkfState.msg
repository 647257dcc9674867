# A robot's estimate, on gnc/ekf. Field names and numbers are Astrobee's.
uint8 CONFIDENCE_GOOD=0
uint8 CONFIDENCE_POOR=1
uint8 CONFIDENCE_LOST=2
uint8 STATUS_INVALID=255

std_msgs/Header header
string child_frame_id
geometry_msgs/Pose pose
geometry_msgs/Vector3 velocity      # m/s, world axes
geometry_msgs/Vector3 omega         # rad/s, body axes, as are the next three
geometry_msgs/Vector3 gyro_bias     # rad/s
geometry_msgs/Vector3 accel         # m/s²
geometry_msgs/Vector3 accel_bias    # m/s²
float32[15] cov_diag                # variances of attitude (body axes), gyro bias, velocity, accel bias and position
uint8 confidence
uint8 aug_state_enum                # always 0
uint8 status                        # always 0
uint8 of_count                      # always 0: there are no images
uint8 ml_count                      # 1 in a tick that took a pose fix
geometry_msgs/Pose hr_global_pose   # always the identity
float32[] ml_mahal_dists            # always empty
bool estimating_bias
