//! The numbers that make up the state and the input of a linear model.

use crate::EmffAnswer;
use lodestone_model::{Body, World};
use lodestone_physics::multibody::DriveMode;
use lodestone_physics::step::Bearing;
use lodestone_physics::{BodyId, BodyState, LinkState, Quat, Vec3, rotation_vector};

/// Axes that are the world's at first. They turn steadily about a point that moves steadily.
#[derive(Clone, Copy, Default)]
pub struct Turning {
    pub rate: Vec3,
    pub centre: Vec3,
    pub velocity: Vec3,
}

#[derive(Clone, Copy)]
pub enum Part {
    Position,
    Attitude,
    Velocity,
    Rate,
}

#[derive(Clone, Copy)]
pub enum Coordinate {
    /// Of the root link, or of a loose one, along a direction. Angular parts are in the link's axes.
    Link(Option<usize>, Part, Vec3),
    JointPosition {
        axis: usize,
        is_of_ball: bool,
    },
    JointVelocity(usize),
    ServoIntegral(usize),
    Strain(usize),
    Wheel(usize),
}

#[derive(Clone, Copy)]
pub enum Input {
    Force(Vec3),
    Torque(Vec3),
    Current(usize),
    Wheel(usize),
    Joint(usize),
}

pub struct Named<T> {
    pub name: String,
    pub body: BodyId,
    pub what: T,
}

/// Puts the body's name before each of its own.
fn named<T>(index: BodyId, body: &Body, own: Vec<(String, T)>) -> impl Iterator<Item = Named<T>> {
    own.into_iter().map(move |(name, what)| Named {
        name: format!("{}.{name}", body.name),
        body: index,
        what,
    })
}

fn axes() -> [(&'static str, Vec3); 3] {
    [("x", Vec3::x()), ("y", Vec3::y()), ("z", Vec3::z())]
}

fn link_of(state: &BodyState, link: Option<usize>) -> LinkState {
    link.map_or(state.root(), |own| state.linkage.loose[own])
}

fn link_coordinates(
    prefix: &str,
    link: Option<usize>,
    bearing: Option<Bearing>,
) -> Vec<(String, Coordinate)> {
    let (linear, angular) = match bearing {
        Some(own) => (axes()[..2].to_vec(), vec![("z", own.normal_link)]),
        None => (axes().to_vec(), axes().to_vec()),
    };
    let parts = [
        ("", Part::Position, &linear),
        ("attitude_", Part::Attitude, &angular),
        ("v", Part::Velocity, &linear),
        ("rate_", Part::Rate, &angular),
    ];
    let named = parts.into_iter().flat_map(|(stem, part, directions)| {
        directions.iter().map(move |own| {
            (
                format!("{prefix}{stem}{}", own.0),
                Coordinate::Link(link, part, own.1),
            )
        })
    });
    named.collect()
}

pub fn states(world: &World, now: &[BodyState]) -> Vec<Named<Coordinate>> {
    let mut all = Vec::new();
    for (index, body) in world.present() {
        let (state, linkage, mut own) = (&now[index], &body.mechanism.linkage, Vec::new());
        if !body.mechanism.fixed {
            let bearing = world
                .settings
                .environment
                .air_bearing
                .then(|| Bearing::under(state));
            own.extend(link_coordinates("", None, bearing));
        }
        for joint in linkage.joints.iter().filter(|joint| !joint.is_loose()) {
            for axis in joint.axes() {
                let name = &linkage.axes[axis].name;
                let name = if name.is_empty() {
                    format!("mode{axis}")
                } else {
                    name.clone()
                };
                let is_of_ball = linkage.ball_axes().any(|first| first == joint.first_axis);
                own.push((
                    format!("{name}.position"),
                    Coordinate::JointPosition { axis, is_of_ball },
                ));
                own.push((format!("{name}.velocity"), Coordinate::JointVelocity(axis)));
                let is_servo = matches!(
                    state.linkage.drives[axis].mode,
                    DriveMode::Position | DriveMode::Velocity
                );
                if is_servo && !linkage.axes[axis].servo.is_compliant {
                    own.push((format!("{name}.integral"), Coordinate::ServoIntegral(axis)));
                }
            }
        }
        for (link, joint) in linkage
            .joints
            .iter()
            .filter(|joint| joint.is_loose())
            .enumerate()
        {
            own.extend(link_coordinates(
                &format!("{}.", joint.name),
                Some(link),
                None,
            ));
        }
        own.extend(
            (0..state.linkage.strains.len())
                .map(|own| (format!("strain{own}"), Coordinate::Strain(own))),
        );
        own.extend(
            (0..state.wheels.len())
                .map(|own| (format!("wheel{own}.momentum"), Coordinate::Wheel(own))),
        );
        all.extend(named(index, body, own));
    }
    all
}

pub fn inputs(world: &World, now: &[BodyState], emff: &EmffAnswer) -> Vec<Named<Input>> {
    let mut all = Vec::new();
    for (index, body) in world.present() {
        let (state, mut own) = (&now[index], Vec::new());
        if !body.mechanism.fixed {
            own.extend(axes().map(|(name, along)| (format!("force_{name}"), Input::Force(along))));
            own.extend(
                axes().map(|(name, along)| (format!("torque_{name}"), Input::Torque(along))),
            );
        }
        own.extend(
            (0..emff.bodies[index].coils.len())
                .map(|own| (format!("coil{own}.current"), Input::Current(own))),
        );
        own.extend(
            (0..state.wheels.len()).map(|own| (format!("wheel{own}.torque"), Input::Wheel(own))),
        );
        for (axis, joint) in body.mechanism.linkage.named_axes() {
            let kind = match state.linkage.drives[axis].mode {
                DriveMode::Free | DriveMode::Effort => "effort",
                DriveMode::Position => "position_goal",
                DriveMode::Velocity => "velocity_goal",
                DriveMode::Voltage => "voltage",
            };
            own.push((format!("{}.{kind}", joint.name), Input::Joint(axis)));
        }
        all.extend(named(index, body, own));
    }
    all
}

impl Turning {
    /// Of a point, as seen from these axes at that time.
    fn velocity_of(&self, link: &LinkState, time_s: f64) -> Vec3 {
        let arm = link.pose.translation.vector - self.centre - self.velocity * time_s;
        Quat::new(self.rate * -time_s) * (link.velocity - self.velocity - self.rate.cross(&arm))
    }
}

impl Coordinate {
    /// Changes this one alone.
    pub fn nudge(self, state: &mut BodyState, frame: &Turning, by: f64) {
        match self {
            Self::Link(which, part, along) => {
                let (mut link, step) = (link_of(state, which), along * by);
                match part {
                    Part::Position => {
                        link.pose.translation.vector += step;
                        link.velocity += frame.rate.cross(&step);
                    }
                    Part::Attitude => {
                        link.omega = Quat::new(link.pose.rotation * step) * link.omega;
                        link.pose.rotation *= Quat::new(step);
                    }
                    Part::Velocity => link.velocity += step,
                    Part::Rate => link.omega += link.pose.rotation * step,
                }
                match which {
                    Some(own) => state.linkage.loose[own] = link,
                    None => {
                        (
                            state.pose,
                            state.velocity_world,
                            state.angular_velocity_world,
                        ) = (link.pose, link.velocity, link.omega)
                    }
                }
            }
            Self::JointPosition { axis, .. } => state.linkage.joints[axis].position += by,
            Self::JointVelocity(axis) => state.linkage.joints[axis].velocity += by,
            Self::ServoIntegral(axis) => state.linkage.drives[axis].integral += by,
            Self::Strain(own) => state.linkage.strains[own] += by,
            Self::Wheel(own) => state.wheels[own].momentum_n_m_s += by,
        }
    }

    /// Its rate of change as the body goes from `now` to `later`. Positions are exact, since their differences would be mostly
    /// rounding. Attitude errors count from `reference`.
    pub fn rate(
        self,
        [reference, now, later]: [&BodyState; 3],
        frame: &Turning,
        step_s: f64,
    ) -> f64 {
        let slope = |value: &dyn Fn(&BodyState, f64) -> f64| {
            (value(later, step_s) - value(now, 0.0)) / step_s
        };
        let body_rate = |link: &LinkState, of: Vec3| {
            link.pose
                .rotation
                .inverse_transform_vector(&(link.omega - of))
        };
        match self {
            Self::Link(link, Part::Position, along) => {
                frame.velocity_of(&link_of(now, link), 0.0).dot(&along)
            }
            Self::Link(link, Part::Attitude, along) => {
                let (reference, now) = (link_of(reference, link), link_of(now, link));
                let error =
                    rotation_vector(&(reference.pose.rotation.inverse() * now.pose.rotation));
                let rate = body_rate(&now, frame.rate);
                (rate + error.cross(&rate) * 0.5).dot(&along)
            }
            Self::Link(link, Part::Velocity, along) => {
                slope(&|state, time_s| frame.velocity_of(&link_of(state, link), time_s).dot(&along))
            }
            Self::Link(link, Part::Rate, along) => {
                slope(&|state, _| body_rate(&link_of(state, link), Vec3::zeros()).dot(&along))
            }
            Self::JointPosition {
                axis,
                is_of_ball: false,
            } => now.linkage.joints[axis].velocity,
            Self::JointPosition { axis, .. } => {
                slope(&|state, _| state.linkage.joints[axis].position)
            }
            Self::JointVelocity(axis) => slope(&|state, _| state.linkage.joints[axis].velocity),
            Self::ServoIntegral(axis) => slope(&|state, _| state.linkage.drives[axis].integral),
            Self::Strain(own) => slope(&|state, _| state.linkage.strains[own]),
            Self::Wheel(own) => slope(&|state, _| state.wheels[own].momentum_n_m_s),
        }
    }
}
