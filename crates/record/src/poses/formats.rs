//! Decodes the types of message that hold poses.
//!
//! They are known by name and read by their leading fields, which are the same in ROS 1 and ROS 2.
//! So they need no schema, which an SQLite bag of Humble lacks.

use lodestone_bag::BagTopic;
use lodestone_messages::builtin_interfaces::Time;
use lodestone_messages::gazebo_msgs::ModelStates;
use lodestone_messages::geometry_msgs::{self as msg, PoseStamped, TransformStamped, Vector3};
use lodestone_messages::nav_msgs::Odometry;
use lodestone_messages::std_msgs::Header;
use lodestone_messages::tf2_msgs::TFMessage;
use lodestone_messages::{Cdr, DecodeError, Message, Reader};
use lodestone_model::unit_quaternion;
use lodestone_physics::{LinkState, Pose, Vec3};
use lodestone_topics::WORLD_FRAME;
use lodestone_topics::inputs::vector;

/// The layout of a message that holds poses.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum PoseFormat {
    ModelStates,
    EkfState,
    Odometry,
    /// A header and a pose, which a covariance may follow.
    StampedPose,
    BarePose,
    Transform,
    Tf,
}

/// One pose of a message.
pub(super) struct RecordedPose {
    /// The name that tells it from the message's other poses. It is empty if there can be no others.
    pub item: String,
    /// The frame that it is given in.
    pub parent_frame: String,
    /// The frame that it is the pose of, or nothing if the message does not say.
    pub child_frame: String,
    /// The stamp of its header, or zero if it has none.
    pub stamp: Time,
    /// The pose and the velocity, in the parent frame's axes. A velocity that is not given is NaN.
    pub state: LinkState,
    /// Whether its quaternion is a rotation. If not, the state has none.
    pub has_attitude: bool,
}

/// Returns the package and the name of a topic's type, if its messages are CDR.
pub fn cdr_type(topic: &BagTopic) -> Option<(&str, &str)> {
    let (package, rest) = topic.type_name.split_once('/')?;
    let name = rest.rsplit('/').next()?;
    (topic.encoding == "cdr").then_some((package, name))
}

/// Returns whether poses can be read from a topic.
pub fn has_poses(topic: &BagTopic) -> bool {
    PoseFormat::of(topic).is_some()
}

impl PoseFormat {
    /// Returns the format of a topic's messages, or `None` if they hold no poses.
    pub fn of(topic: &BagTopic) -> Option<Self> {
        Some(match cdr_type(topic)? {
            ("gazebo_msgs", "ModelStates") => Self::ModelStates,
            ("ff_msgs" | "lodestone_msgs", "EkfState") => Self::EkfState,
            ("nav_msgs", "Odometry") => Self::Odometry,
            ("geometry_msgs", "PoseStamped" | "PoseWithCovarianceStamped") => Self::StampedPose,
            ("geometry_msgs", "Pose") => Self::BarePose,
            ("geometry_msgs", "TransformStamped") => Self::Transform,
            ("tf2_msgs", "TFMessage") | ("tf", "tfMessage") => Self::Tf,
            _ => return None,
        })
    }

    /// Returns the poses in a message.
    pub fn decode(self, payload: &[u8]) -> Result<Vec<RecordedPose>, DecodeError> {
        Ok(match self {
            Self::ModelStates => model_poses(&ModelStates::decode(payload)?),
            Self::EkfState => vec![ekf_pose(&mut Reader::new(payload)?)?],
            Self::Odometry => vec![odometry_pose(&Odometry::decode(payload)?)],
            Self::StampedPose => {
                let PoseStamped { header, pose } = PoseStamped::decode(payload)?;
                vec![RecordedPose::new(&header, "", &pose)]
            }
            Self::BarePose => {
                let pose = msg::Pose::decode(payload)?;
                vec![RecordedPose::new(&Header::default(), "", &pose)]
            }
            Self::Transform => vec![transform_pose(&TransformStamped::decode(payload)?)],
            Self::Tf => {
                let transforms = TFMessage::decode(payload)?.transforms;
                let mut poses: Vec<_> = transforms.iter().map(transform_pose).collect();
                for pose in &mut poses {
                    pose.item.clone_from(&pose.child_frame);
                }
                poses
            }
        })
    }
}

impl RecordedPose {
    fn new(header: &Header, child_frame: &str, pose: &msg::Pose) -> Self {
        let msg::Quaternion { x, y, z, w } = pose.orientation;
        let rotation = unit_quaternion([x, y, z, w]).ok();
        let position_m = Vec3::new(pose.position.x, pose.position.y, pose.position.z);
        // ROS 1 allows a leading slash, which means nothing.
        let parent_frame = match header.frame_id.trim_start_matches('/') {
            "" => WORLD_FRAME,
            frame => frame,
        };
        Self {
            item: String::new(),
            parent_frame: parent_frame.into(),
            child_frame: child_frame.trim_start_matches('/').into(),
            stamp: header.stamp.clone(),
            state: LinkState {
                pose: Pose::from_parts(position_m.into(), rotation.unwrap_or_default()),
                velocity: Vec3::repeat(f64::NAN),
                omega: Vec3::repeat(f64::NAN),
            },
            has_attitude: rotation.is_some(),
        }
    }

    /// Returns whether the position is made of numbers.
    pub fn has_position(&self) -> bool {
        self.state.pose.translation.vector.norm().is_finite()
    }
}

/// Returns the pose of each model. Their twists are in world axes.
fn model_poses(states: &ModelStates) -> Vec<RecordedPose> {
    let mut poses = Vec::new();
    for (index, (name, pose)) in states.name.iter().zip(&states.pose).enumerate() {
        let mut recorded = RecordedPose::new(&Header::default(), "", pose);
        recorded.item.clone_from(name);
        if let Some(twist) = states.twist.get(index) {
            recorded.state.velocity = vector(&twist.linear);
            recorded.state.omega = vector(&twist.angular);
        }
        poses.push(recorded);
    }
    poses
}

/// Reads the start of Astrobee's `EkfState`. Its velocity is in world axes, and its rates in the
/// body's.
fn ekf_pose(input: &mut Reader) -> Result<RecordedPose, DecodeError> {
    let header = Header::read(input)?;
    let child_frame = String::read(input)?;
    let mut recorded = RecordedPose::new(&header, &child_frame, &msg::Pose::read(input)?);
    recorded.state.velocity = vector(&Vector3::read(input)?);
    recorded.state.omega = recorded.state.pose.rotation * vector(&Vector3::read(input)?);
    Ok(recorded)
}

/// Returns the pose of odometry, whose whole twist is in the child frame's axes.
fn odometry_pose(odometry: &Odometry) -> RecordedPose {
    let child_frame = &odometry.child_frame_id;
    let mut recorded = RecordedPose::new(&odometry.header, child_frame, &odometry.pose.pose);
    let parent_from_child = recorded.state.pose.rotation;
    recorded.state.velocity = parent_from_child * vector(&odometry.twist.twist.linear);
    recorded.state.omega = parent_from_child * vector(&odometry.twist.twist.angular);
    recorded
}

fn transform_pose(stamped: &TransformStamped) -> RecordedPose {
    let Vector3 { x, y, z } = stamped.transform.translation;
    let pose = msg::Pose {
        position: msg::Point { x, y, z },
        orientation: stamped.transform.rotation.clone(),
    };
    RecordedPose::new(&stamped.header, &stamped.child_frame_id, &pose)
}
