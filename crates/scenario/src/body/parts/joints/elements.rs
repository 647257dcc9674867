//! The elements that act between links: springs, bushings, loop closures, gears and tyres.

use super::Assembly;
use super::formalisms::{CouplingSpec, positive_or_automatic};
use crate::checks::{index_of, optional, refuse};
use indexmap::IndexMap;
use lodestone_input::{AtKey, KeyError};
use lodestone_model::check::{self, length, matches_pattern, not_negative, positive, read_entries};
use lodestone_physics::multibody::{
    Attachment, Bushing, Gear, LineSpring, LoopClosure, LoopKind, SpringDamper, Tyre,
};
use lodestone_physics::{Pose, Quat, Vec3};
use schemars::JsonSchema;
use serde::Deserialize;
use std::f64::consts::PI;

/// The most elements of each kind. Constraints cost the cube of their number in every step.
const MAX_ELEMENTS: usize = 200;

/// One end of a spring, a bushing or a loop: a frame on a link.
#[derive(Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct EndSpec {
    /// The name of the link.
    link: String,
    /// The frame's origin in the link's frame, in m. The default is the link's origin, but the `to`
    /// end of a bushing or a loop then meets `from` with every joint at zero.
    #[schemars(with = "Option<[f64; 3]>")]
    position_m: Option<Vec3>,
    /// The frame's x axis in the link's frame. The default is the link's x, but the `to` end then
    /// is parallel to `from` with every joint at zero. A spring takes none.
    #[schemars(with = "Option<[f64; 3]>")]
    axis: Option<Vec3>,
}

/// A spring and a damper along the line between two points.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SpringSpec {
    /// The spring's first end.
    from: EndSpec,
    /// The spring's second end.
    to: EndSpec,
    /// The stiffness, in N/m.
    #[serde(default)]
    stiffness: f64,
    /// The damping, in N·s/m.
    #[serde(default)]
    damping: f64,
    /// The length at which it bears no load, in m. The default is that with every joint at zero.
    rest_length_m: Option<f64>,
    /// The spring's push with every joint at zero, in N, in place of a rest length.
    preload_n: Option<f64>,
}

/// A bushing: springs and dampers between two frames.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct BushingSpec {
    /// The bushing's first frame.
    from: EndSpec,
    /// The bushing's second frame.
    to: EndSpec,
    /// The stiffness along x, y and z, in N/m.
    #[serde(default)]
    stiffness: [f64; 3],
    /// The damping along x, y and z, in N·s/m.
    #[serde(default)]
    damping: [f64; 3],
    /// The stiffness about x, in N·m/rad.
    #[serde(default)]
    twist_stiffness: f64,
    /// The damping about x, in N·m·s/rad.
    #[serde(default)]
    twist_damping: f64,
    /// The stiffness about y and z, in N·m/rad.
    #[serde(default)]
    swing_stiffness: f64,
    /// The damping about y and z, in N·m·s/rad.
    #[serde(default)]
    swing_damping: f64,
}

/// A joint that closes a kinematic loop.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct LoopSpec {
    /// The kind of joint. A revolute one turns about x.
    #[serde(rename = "type")]
    kind: LoopKind,
    /// The joint's first frame.
    from: EndSpec,
    /// The joint's second frame.
    to: EndSpec,
    /// A bushing that closes the loop in place of a constraint.
    coupling: Option<CouplingSpec>,
}

/// A gear, which holds a weighted sum of joint positions constant.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct GearSpec {
    /// The factor of each joint in the sum, by the joint's name.
    joints: IndexMap<String, f64>,
    /// The value of the sum. By default it is held as it starts.
    offset: Option<f64>,
    /// A stiffness, which makes the gear compliant.
    stiffness: Option<f64>,
    /// The damping of a compliant gear.
    damping: Option<f64>,
    /// The load beyond which the gear slips.
    capacity: Option<f64>,
    /// An input from 0 to 1 that scales the capacity, as a clutch or a brake does.
    engaged_by: Option<String>,
    /// An input that picks one of the `ratios`, with 0 for neutral.
    shifted_by: Option<String>,
    /// The factors that `shifted_by` picks from, for the last of the joints.
    #[serde(default)]
    ratios: Vec<f64>,
}

/// A tyre, which rolls on the world's road.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct TyreSpec {
    /// The wheel's axis, in its link's frame.
    #[serde(default = "Vec3::y")]
    #[schemars(with = "[f64; 3]")]
    axis: Vec3,
    /// The radius without load, in m.
    radius_m: f64,
    /// The vertical stiffness, in N/m.
    stiffness: f64,
    /// The vertical damping, in N·s/m.
    damping: f64,
    /// The force per unit of longitudinal slip, in N.
    slip_stiffness_n: f64,
    /// The force per radian of side slip, in N/rad.
    cornering_stiffness_n_rad: f64,
    /// The rolling distance in which a force builds up, in m.
    relaxation_m: f64,
    /// The coefficient of friction.
    friction: f64,
}

/// The two ends of an element, placed on their rigid links.
struct PlacedEnds {
    attachments: [Attachment; 2],
    /// The distance between the ends with every joint at zero.
    distance_m: f64,
}

impl Assembly<'_> {
    /// Adds the elements, and the inputs that work the gears.
    pub(super) fn add_elements(&mut self) -> Result<(), KeyError> {
        let keys = self.keys;
        let springs = read_entries(
            "springs",
            &keys.springs,
            "a model",
            MAX_ELEMENTS,
            |_, spec| self.spring(spec),
        )?;
        let bushings = read_entries(
            "bushings",
            &keys.bushings,
            "a model",
            MAX_ELEMENTS,
            |_, spec| self.bushing(spec),
        )?;
        let loops = read_entries(
            "loops",
            &keys.loops,
            "a model",
            MAX_ELEMENTS,
            |name, spec| self.loop_closure(name, spec),
        )?;
        let gears = read_entries(
            "gears",
            &keys.gears,
            "a model",
            MAX_ELEMENTS,
            |name, spec| self.gear(name, spec),
        )?;
        let tyres = read_entries(
            "tyres",
            &keys.tyres,
            "a model",
            MAX_ELEMENTS,
            |pattern, spec| self.tyres(pattern, spec),
        )?;
        if let Some(name) = keys
            .inputs
            .keys()
            .find(|name| self.axis_index(name).is_ok())
        {
            let cause = "duplicate name: a joint is called this too";
            return refuse(&format!("inputs.{name}"), cause);
        }

        let linkage = &mut self.mechanism.linkage;
        linkage.line_springs = springs;
        linkage.bushings = bushings;
        linkage.loops = loops;
        linkage.gears.extend(gears);
        linkage.tyres = tyres.concat();
        linkage.inputs = keys.inputs.keys().cloned().collect();
        self.start.inputs = keys.inputs.values().copied().collect();
        Ok(())
    }

    /// Places two ends. What `to` leaves out is chosen so that they meet with every joint at zero.
    fn place_ends(&self, from: &EndSpec, to: &EndSpec) -> Result<PlacedEnds, KeyError> {
        let first = self.frame_index(&from.link).at_key("from.link")?;
        let second = self.frame_index(&to.link).at_key("to.link")?;
        if self.frames[first].link == self.frames[second].link {
            let cause = format!("'{}' and '{}' are one rigid part", from.link, to.link);
            return refuse("to.link", cause);
        }
        let on_first = from.pose(Pose::identity()).at_key("from")?;
        let coincident = self.zero_poses[second].inverse() * self.zero_poses[first] * on_first;
        let on_second = to.pose(coincident).at_key("to")?;
        Ok(PlacedEnds {
            attachments: [self.attach(first, on_first), self.attach(second, on_second)],
            distance_m: (on_second.translation.vector - coincident.translation.vector).norm(),
        })
    }

    fn attach(&self, frame: usize, pose: Pose) -> Attachment {
        Attachment {
            link: self.frames[frame].link,
            link_from_frame: self.frames[frame].link_from_frame * pose,
        }
    }

    fn spring(&self, spec: &SpringSpec) -> Result<LineSpring, KeyError> {
        for (key, end) in [("from.axis", &spec.from), ("to.axis", &spec.to)] {
            if end.axis.is_some() {
                let cause = "a spring acts along the line between its ends; a bushing has axes";
                return refuse(key, cause);
            }
        }
        let mut to = spec.to.clone();
        to.position_m.get_or_insert_default();
        let ends = self.place_ends(&spec.from, &to)?;
        let rest_length_m = match (spec.rest_length_m, spec.preload_n) {
            (Some(_), Some(_)) => {
                return refuse("preload_n", "give rest_length_m or preload_n, not both");
            }
            (None, Some(preload_n)) => {
                ends.distance_m + preload_n / positive("stiffness", spec.stiffness)?
            }
            (Some(length_m), None) => not_negative("rest_length_m", length_m)?,
            (None, None) => ends.distance_m,
        };
        Ok(LineSpring {
            ends: ends.attachments,
            rest_length_m,
            spring: rates("", spec.stiffness, spec.damping)?,
        })
    }

    fn bushing(&self, spec: &BushingSpec) -> Result<Bushing, KeyError> {
        let [x, y, z] = [0, 1, 2].map(|axis| rates("", spec.stiffness[axis], spec.damping[axis]));
        Ok(Bushing {
            ends: self.place_ends(&spec.from, &spec.to)?.attachments,
            linear: [x?, y?, z?],
            twist: rates("twist_", spec.twist_stiffness, spec.twist_damping)?,
            swing: rates("swing_", spec.swing_stiffness, spec.swing_damping)?,
        })
    }

    fn loop_closure(&self, name: &str, spec: &LoopSpec) -> Result<LoopClosure, KeyError> {
        Ok(LoopClosure {
            name: name.into(),
            coupling: spec.coupling.map(CouplingSpec::coupling).transpose()?,
            ends: self.place_ends(&spec.from, &spec.to)?.attachments,
            kind: spec.kind,
        })
    }

    fn gear(&self, name: &str, spec: &GearSpec) -> Result<Gear, KeyError> {
        let mut terms = Vec::new();
        for (joint, &factor) in &spec.joints {
            terms.push((
                self.axis_index(joint).at_key(joint).at_key("joints")?,
                factor,
            ));
        }
        if spec.joints.values().all(|factor| *factor == 0.0) {
            return refuse("joints", "a gear needs a joint whose factor is not zero");
        }
        if spec.capacity.is_none() && (spec.engaged_by.is_some() || spec.shifted_by.is_some()) {
            let cause = "a gear that is engaged or shifted needs a capacity, to slip at";
            return refuse("", cause);
        }
        if spec.shifted_by.is_some() == spec.ratios.is_empty() {
            return refuse("", "shifted_by and ratios go together");
        }
        let rates = SpringDamper {
            stiffness: positive_or_automatic("stiffness", spec.stiffness)?,
            damping: positive_or_automatic("damping", spec.damping)?,
        };
        let is_compliant = rates != SpringDamper::default() || spec.capacity.is_some();
        let input =
            |key: &str, name: &str| index_of("input", name, self.keys.inputs.keys()).at_key(key);
        Ok(Gear {
            name: name.into(),
            terms,
            offset: spec.offset,
            spring: is_compliant.then_some(rates),
            capacity: optional("capacity", spec.capacity, positive)?,
            engaged_by: optional("engaged_by", spec.engaged_by.as_deref(), input)?,
            shifted_by: optional("shifted_by", spec.shifted_by.as_deref(), input)?
                .map(|input| (input, spec.ratios.clone())),
        })
    }

    /// Returns a tyre for each link that `pattern` matches.
    fn tyres(&self, pattern: &str, spec: &TyreSpec) -> Result<Vec<Tyre>, KeyError> {
        let mut tyres = Vec::new();
        for (index, frame) in self.frames.iter().enumerate() {
            if !matches_pattern(pattern, &frame.name) {
                continue;
            }
            let hub_pose = Pose::from_parts(Vec3::zeros().into(), x_along(spec.axis)?);
            tyres.push(Tyre {
                hub: self.attach(index, hub_pose),
                radius_m: length("radius_m", spec.radius_m)?,
                vertical: rates("", positive("stiffness", spec.stiffness)?, spec.damping)?,
                slip_stiffness_n: [
                    positive("slip_stiffness_n", spec.slip_stiffness_n)?,
                    positive("cornering_stiffness_n_rad", spec.cornering_stiffness_n_rad)?,
                ],
                relaxation_m: length("relaxation_m", spec.relaxation_m)?,
                friction: not_negative("friction", spec.friction)?,
            });
        }
        if tyres.is_empty() {
            // This fails, and names the nearest link.
            self.frame_index(pattern)?;
        }
        Ok(tyres)
    }
}

impl EndSpec {
    /// Returns the end's pose on its URDF link, taking what the keys leave out from `default`.
    fn pose(&self, default: Pose) -> Result<Pose, KeyError> {
        let position = self.position_m.unwrap_or(default.translation.vector);
        check::position("position_m", position)?;
        let rotation = self.axis.map_or(Ok(default.rotation), x_along)?;
        Ok(Pose::from_parts(position.into(), rotation))
    }
}

/// Checks the keys `{prefix}stiffness` and `{prefix}damping`.
fn rates(prefix: &str, stiffness: f64, damping: f64) -> Result<SpringDamper, KeyError> {
    Ok(SpringDamper {
        stiffness: not_negative(&format!("{prefix}stiffness"), stiffness)?,
        damping: not_negative(&format!("{prefix}damping"), damping)?,
    })
}

/// Returns the shortest rotation from x to `axis`.
fn x_along(axis: Vec3) -> Result<Quat, KeyError> {
    let axis = check::direction("axis", axis)?;
    Ok(Quat::rotation_between(&Vec3::x(), &axis).unwrap_or(Quat::new(Vec3::z() * PI)))
}
