//! What moves, put together from the public topics.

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

pub struct DrawnTopic {
    pub name: String,
    pub schema: Schema,
    content: Content,
}

/// A force has its body's index.
#[derive(Clone, Copy)]
enum Content {
    Poses,
    Contacts,
    CoilForce(usize),
    FanForce(usize),
}

/// The poses come first.
pub fn drawn_topics(world: &World) -> Vec<DrawnTopic> {
    let topic = |name, schema, content| DrawnTopic {
        name,
        schema,
        content,
    };
    let mut topics = vec![
        topic(TF_TOPIC.into(), TFMessage::SCHEMA, Content::Poses),
        topic(
            CONTACT_POINTS_TOPIC.into(),
            ContactPoints::SCHEMA,
            Content::Contacts,
        ),
    ];
    for (index, body) in world.bodies.iter().enumerate() {
        let own = |name| format!("/{}/{name}", body.name);
        if !body.coils.is_empty() {
            topics.push(topic(
                own(COIL_WRENCH_TOPIC),
                WrenchStamped::SCHEMA,
                Content::CoilForce(index),
            ));
        }
        if body.vehicle.is_some() {
            topics.push(topic(
                own(FANS_TOPIC),
                FanState::SCHEMA,
                Content::FanForce(index),
            ));
        }
    }
    topics
}

#[derive(Default, Serialize)]
pub struct Frame {
    pub time_s: f64,
    /// By body and frame: x, y, z, qx, qy, qz, qw. The root's is in the world, and the others are from the root.
    /// A body that is not there yet has none.
    poses: Vec<Vec<Option<[f64; 7]>>>,
    coil_forces: Vec<(usize, Force)>,
    fan_forces: Vec<(usize, Force)>,
    /// Each with its point.
    contacts: Vec<(Vec3, Force)>,
}

/// In world axes.
#[derive(Serialize)]
struct Force {
    size_n: f64,
    arrow_m: Vec3,
}

impl From<Vec3> for Force {
    fn from(force_n: Vec3) -> Self {
        Self {
            size_n: force_n.norm(),
            arrow_m: force_arrow_m(force_n),
        }
    }
}

impl Frame {
    pub fn at(self, time_s: f64) -> Self {
        Self { time_s, ..self }
    }

    pub fn positions(&self) -> impl Iterator<Item = Option<Vec3>> {
        (0..self.poses.len()).map(|body| {
            self.root(body)
                .map(|pose| Vec3::from_column_slice(&pose[..3]))
        })
    }

    fn root(&self, body: usize) -> Option<[f64; 7]> {
        *self.poses.get(body)?.first()?
    }
}

/// Keeps each topic's latest message, and decodes only those that come to be drawn.
pub struct Framer {
    /// A message is empty until one has come.
    latest: Vec<(DrawnTopic, Vec<u8>)>,
    by_topic: HashMap<String, usize>,
    /// The body and frame of each name in `/tf`.
    places: HashMap<String, (usize, usize)>,
    body_count: usize,
}

impl Framer {
    pub fn new(world: &World) -> Self {
        let latest: Vec<_> = drawn_topics(world)
            .into_iter()
            .map(|topic| (topic, Vec::new()))
            .collect();
        let bodies = world.bodies.iter().enumerate();
        let places = bodies.flat_map(|(index, body)| {
            (0..body.frames.len()).map(move |frame| (body.frame_id(frame), (index, frame)))
        });
        Self {
            by_topic: latest
                .iter()
                .enumerate()
                .map(|(index, (topic, _))| (topic.name.clone(), index))
                .collect(),
            latest,
            places: places.collect(),
            body_count: world.bodies.len(),
        }
    }

    /// A topic that is not drawn is passed over.
    pub fn take(&mut self, topic: &str, payload: &[u8]) {
        if let Some(&index) = self.by_topic.get(topic) {
            payload.clone_into(&mut self.latest[index].1);
        }
    }

    /// It has the time of its poses, and the contacts that have come since the frame before.
    /// `None` if there are no poses of this world.
    pub fn frame(&mut self) -> Result<Option<Frame>, String> {
        let mut frame = Frame {
            poses: vec![Vec::new(); self.body_count],
            ..Frame::default()
        };
        for (topic, payload) in self
            .latest
            .iter()
            .filter(|(_, payload)| !payload.is_empty())
        {
            add(&mut frame, topic.content, payload, &self.places)
                .map_err(|cause| format!("{}: {cause}", topic.name))?;
        }
        self.forget_contacts();
        Ok(Some(frame).filter(|frame| frame.positions().any(|position| position.is_some())))
    }

    pub fn forget_contacts(&mut self) {
        self.latest[self.by_topic[CONTACT_POINTS_TOPIC]].1.clear();
    }
}

fn add(
    frame: &mut Frame,
    content: Content,
    payload: &[u8],
    places: &HashMap<String, (usize, usize)>,
) -> Result<(), DecodeError> {
    match content {
        Content::Poses => {
            for own in TFMessage::decode(payload)?.transforms {
                let Some(&(body, index)) = places.get(&own.child_frame_id) else {
                    continue;
                };
                let (p, q, poses) = (
                    own.transform.translation,
                    own.transform.rotation,
                    &mut frame.poses[body],
                );
                poses.resize(poses.len().max(index + 1), None);
                poses[index] = Some([p.x, p.y, p.z, q.x, q.y, q.z, q.w]);
                frame.time_s = (f64::from(own.header.stamp.sec) * 1e9
                    + f64::from(own.header.stamp.nanosec))
                    / 1e9;
            }
        }
        Content::Contacts => {
            let points = ContactPoints::decode(payload)?.points.into_iter();
            let placed = points.map(|own| {
                (
                    Vec3::new(own.position.x, own.position.y, own.position.z),
                    vector(&own.force).into(),
                )
            });
            frame.contacts = placed.collect();
        }
        Content::CoilForce(body) => frame.coil_forces.push((
            body,
            vector(&WrenchStamped::decode(payload)?.wrench.force).into(),
        )),
        Content::FanForce(body) => {
            let force_body = vector(&FanState::decode(payload)?.wrench.force);
            let rotation = frame
                .root(body)
                .map(|[.., x, y, z, w]| Quat::new_unchecked([x, y, z, w].into()));
            frame
                .fan_forces
                .extend(rotation.map(|rotation| (body, (rotation * force_body).into())));
        }
    }
    Ok(())
}
