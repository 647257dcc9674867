//! Builds the frames of the view, which hold everything that moves, from the public topics.

use lodestone_messages::geometry_msgs::WrenchStamped;
use lodestone_messages::lodestone_msgs::{ContactPoints, FanState};
use lodestone_messages::tf2_msgs::TFMessage;
use lodestone_messages::{DecodeError, Message, Schema};
use lodestone_model::World;
use lodestone_physics::{Quat, Vec3};
use lodestone_topics::inputs::vector;
use lodestone_topics::{
    COIL_WRENCH_TOPIC, CONTACT_POINTS_TOPIC, FANS_TOPIC, TF_TOPIC, force_arrow_m,
};
use serde::Serialize;
use std::collections::HashMap;

/// A topic that the view draws.
pub struct DrawnTopic {
    /// The topic's full name.
    pub name: String,
    /// The type of the topic's messages.
    pub schema: Schema,
    content: TopicContent,
}

#[derive(Clone, Copy)]
enum TopicContent {
    Poses,
    Contacts,
    CoilForce { body: usize },
    FanForce { body: usize },
}

/// Returns the topics that the view draws for a world. The poses come first.
pub fn drawn_topics(world: &World) -> Vec<DrawnTopic> {
    use TopicContent::*;
    let mut topics = Vec::new();
    let mut add = |name, schema, content| {
        topics.push(DrawnTopic {
            name,
            schema,
            content,
        })
    };
    add(TF_TOPIC.into(), TFMessage::SCHEMA, Poses);
    add(CONTACT_POINTS_TOPIC.into(), ContactPoints::SCHEMA, Contacts);
    for (index, body) in world.bodies.iter().enumerate() {
        if !body.coils.is_empty() {
            let name = format!("/{}/{COIL_WRENCH_TOPIC}", body.name);
            add(name, WrenchStamped::SCHEMA, CoilForce { body: index });
        }
        if body.is_robot() {
            let name = format!("/{}/{FANS_TOPIC}", body.name);
            add(name, FanState::SCHEMA, FanForce { body: index });
        }
    }
    topics
}

/// Everything that moves, at one moment, as the page takes it.
#[derive(Default, Serialize)]
pub struct ViewFrame {
    /// The time of the frame.
    pub time_s: f64,
    /// The poses by body and coordinate frame, as x, y, z, qx, qy, qz, qw. The root's pose is in
    /// the world, and the others are relative to the root. A body that is not there yet has none.
    poses: Vec<Vec<Option<[f64; 7]>>>,
    /// The index of each body that has coils, and the force on them.
    coil_forces: Vec<(usize, ForceArrow)>,
    /// The index of each body that has fans, and their net force.
    fan_forces: Vec<(usize, ForceArrow)>,
    /// Each point of contact, and the force there.
    contacts: Vec<(Vec3, ForceArrow)>,
}

/// The size of a force, and the arrow that shows it in world axes.
#[derive(Serialize)]
struct ForceArrow {
    size_n: f64,
    arrow_m: Vec3,
}

impl From<Vec3> for ForceArrow {
    fn from(force_n: Vec3) -> Self {
        Self {
            size_n: force_n.norm(),
            arrow_m: force_arrow_m(force_n),
        }
    }
}

impl ViewFrame {
    /// Returns a frame that has no bodies yet.
    pub fn at(time_s: f64) -> Self {
        Self {
            time_s,
            ..Self::default()
        }
    }

    /// Adds a body that has only a root. It has no pose if it is not there at this time.
    pub fn add_body(&mut self, pose: Option<[f64; 7]>) {
        self.poses.push(vec![pose]);
    }

    /// Returns the position of each body in the world, or `None` for one that is not there.
    pub fn positions(&self) -> impl Iterator<Item = Option<Vec3>> {
        let roots = (0..self.poses.len()).map(|body| self.root_pose(body));
        roots.map(|root| root.map(|[x, y, z, ..]| Vec3::new(x, y, z)))
    }

    fn root_pose(&self, body: usize) -> Option<[f64; 7]> {
        *self.poses.get(body)?.first()?
    }
}

/// The error that a message of a drawn topic cannot be decoded.
#[derive(Debug, thiserror::Error)]
#[error("{topic}: {cause}")]
pub struct UndecodableMessage {
    topic: String,
    cause: DecodeError,
}

/// Keeps each drawn topic's latest message, and decodes only those that end up in a frame.
pub struct FrameBuilder {
    topics: Vec<DrawnTopic>,
    /// The latest message of each of `topics`. It is empty until one has come.
    payloads: Vec<Vec<u8>>,
    index_by_topic: HashMap<String, usize>,
    /// The indices of the body and of its coordinate frame, for each name in `/tf`.
    tf_frames: HashMap<String, (usize, usize)>,
    body_count: usize,
}

impl FrameBuilder {
    /// Returns a builder for the frames of a world, with no messages yet.
    pub fn new(world: &World) -> Self {
        let topics = drawn_topics(world);
        let mut tf_frames = HashMap::new();
        for (index, body) in world.bodies.iter().enumerate() {
            for frame in 0..body.frames.len() {
                tf_frames.insert(body.frame_id(frame), (index, frame));
            }
        }
        let names = topics.iter().map(|topic| topic.name.clone());
        Self {
            payloads: vec![Vec::new(); topics.len()],
            index_by_topic: names.zip(0..).collect(),
            topics,
            tf_frames,
            body_count: world.bodies.len(),
        }
    }

    /// Keeps a message as its topic's latest. A topic that is not drawn is ignored.
    pub fn receive(&mut self, topic: &str, payload: &[u8]) {
        if let Some(&index) = self.index_by_topic.get(topic) {
            payload.clone_into(&mut self.payloads[index]);
        }
    }

    /// Returns the frame of the latest messages, or `None` if they have no poses of this world. It
    /// has the time of its poses, and the contacts that have come since the frame before.
    pub fn build(&mut self) -> Result<Option<ViewFrame>, UndecodableMessage> {
        let mut frame = ViewFrame::default();
        frame.poses.resize(self.body_count, Vec::new());
        for (topic, payload) in self.topics.iter().zip(&self.payloads) {
            if !payload.is_empty()
                && let Err(cause) = self.decode_into(&mut frame, topic.content, payload)
            {
                let topic = topic.name.clone();
                return Err(UndecodableMessage { topic, cause });
            }
        }
        self.forget_contacts();
        let has_poses = frame.positions().any(|position| position.is_some());
        Ok(has_poses.then_some(frame))
    }

    /// Drops the latest contacts, so that the next frame does not show them.
    pub fn forget_contacts(&mut self) {
        self.payloads[self.index_by_topic[CONTACT_POINTS_TOPIC]].clear();
    }

    fn decode_into(
        &self,
        frame: &mut ViewFrame,
        content: TopicContent,
        payload: &[u8],
    ) -> Result<(), DecodeError> {
        match content {
            TopicContent::Poses => self.set_poses(frame, &TFMessage::decode(payload)?),
            TopicContent::Contacts => {
                for contact in ContactPoints::decode(payload)?.points {
                    let point =
                        Vec3::new(contact.position.x, contact.position.y, contact.position.z);
                    frame.contacts.push((point, vector(&contact.force).into()));
                }
            }
            TopicContent::CoilForce { body } => {
                let force_world = vector(&WrenchStamped::decode(payload)?.wrench.force);
                frame.coil_forces.push((body, force_world.into()));
            }
            TopicContent::FanForce { body } => {
                let force_body = vector(&FanState::decode(payload)?.wrench.force);
                if let Some([.., x, y, z, w]) = frame.root_pose(body) {
                    let force_world = Quat::new_unchecked([x, y, z, w].into()) * force_body;
                    frame.fan_forces.push((body, force_world.into()));
                }
            }
        }
        Ok(())
    }

    fn set_poses(&self, frame: &mut ViewFrame, message: &TFMessage) {
        for stamped in &message.transforms {
            let Some(&(body, index)) = self.tf_frames.get(&stamped.child_frame_id) else {
                continue;
            };
            let p = &stamped.transform.translation;
            let q = &stamped.transform.rotation;
            let poses = &mut frame.poses[body];
            poses.resize(poses.len().max(index + 1), None);
            poses[index] = Some([p.x, p.y, p.z, q.x, q.y, q.z, q.w]);
            let stamp = &stamped.header.stamp;
            frame.time_s = (f64::from(stamp.sec) * 1e9 + f64::from(stamp.nanosec)) / 1e9;
        }
    }
}
