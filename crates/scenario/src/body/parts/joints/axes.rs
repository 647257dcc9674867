//! What the URDF and the key `joints` give each axis: limits, friction, actuators and a start.

use super::Assembly;
use super::formalisms::CouplingSpec;
use crate::checks::{optional, refuse};
use lodestone_files::urdf::Urdf;
use lodestone_input::{AtKey, KeyError, UnknownName};
use lodestone_model::check::{between, matches_pattern, not_negative, positive};
use lodestone_physics::Vec3;
use lodestone_physics::multibody::{
    DriveMode, Gear, JointAxis, JointDrive, JointKind, JointSpring, JointState, Motor,
    SpecifiedValues, SpringDamper,
};
use schemars::JsonSchema;
use serde::Deserialize;
use urdf_rs::JointType;

/// What a URDF cannot say of a joint. Units are rad and N·m for an axis that turns, and m and N for
/// one that slides.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct JointSpec {
    /// The type of joint, in place of the URDF's.
    #[serde(rename = "type")]
    pub joint_type: Option<JointTypeOverride>,
    /// The second axis of a cardan joint, which is perpendicular to the URDF's axis.
    #[schemars(with = "Option<[f64; 3]>")]
    pub second_axis: Option<Vec3>,
    /// A bushing that takes the place of the joint's constraints.
    pub coupling: Option<CouplingSpec>,
    /// The position at the start. The default is 0, or the limit that is nearest to it.
    pub position: Option<f64>,
    /// The velocity at the start. The default is 0.
    velocity: Option<f64>,
    /// The servo that holds the starting value. The default is `free`.
    drive: Option<StartingDrive>,
    /// The least and the greatest position. The default is the URDF's.
    limits: Option<[f64; 2]>,
    /// The stiffness of the stops at the limits.
    stop_stiffness: Option<f64>,
    /// The viscous damping. The default is the URDF's.
    damping: Option<f64>,
    /// The dry friction. The default is the URDF's.
    friction: Option<f64>,
    /// The stiffness of a spring on the joint. The default is 0.
    stiffness: Option<f64>,
    /// The position at which the spring is relaxed. The default is 0.
    rest: Option<f64>,
    /// The position gain of the position servo.
    servo_stiffness: Option<f64>,
    /// The velocity gain of the position servo and of the velocity servo.
    servo_damping: Option<f64>,
    /// Whether the servo leaves out its integral term. The default is false.
    compliant: Option<bool>,
    /// The greatest torque or force of the actuator. The default is the URDF's.
    max_effort: Option<f64>,
    /// The greatest velocity of the actuator. The default is the URDF's.
    max_velocity: Option<f64>,
    /// A DC motor that drives the joint.
    motor: Option<MotorSpec>,
}

/// A type of joint that takes the place of the URDF's.
#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum JointTypeOverride {
    /// The joint turns about the URDF's axis and then about `second_axis`.
    Cardan,
    /// The joint turns freely about its origin.
    Ball,
    /// The joint is locked at its `position`.
    Fixed,
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum StartingDrive {
    Free,
    Position,
    Velocity,
}

/// A DC motor with no inductance.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct MotorSpec {
    /// The resistance of the winding, in Ω.
    resistance_ohm: f64,
    /// The torque constant before the gear, in N·m/A.
    torque_constant_n_m_a: f64,
    /// The voltage of the supply, in V.
    max_voltage_v: f64,
    /// The greatest current of the driver, in A. By default there is no limit.
    max_current_a: Option<f64>,
    /// The turns of the motor for one turn of the joint. The default is 1.
    gear_ratio: Option<f64>,
    /// The inertia of the rotor before the gear, in kg·m².
    #[serde(default)]
    rotor_inertia_kg_m2: f64,
}

/// The passive figures and starting values of an axis, while they are gathered.
#[derive(Default)]
struct AxisDraft {
    spring: SpringDamper,
    rest: f64,
    friction: f64,
    position: Option<f64>,
    velocity: Option<f64>,
    drive: JointDrive,
}

impl JointSpec {
    /// Lays this entry's keys over what an axis has so far.
    fn apply(&self, axis: &mut JointAxis, draft: &mut AxisDraft) -> Result<(), KeyError> {
        if let Some([lower, upper]) = self.limits
            && lower > upper
        {
            let cause = format!("the lower limit, {lower}, is above the upper one, {upper}");
            return refuse("limits", cause);
        }
        axis.limits = self.limits.or(axis.limits);

        let spring = &mut draft.spring;
        spring.damping = not_negative("damping", self.damping.unwrap_or(spring.damping))?;
        spring.stiffness = not_negative("stiffness", self.stiffness.unwrap_or(spring.stiffness))?;
        draft.friction = not_negative("friction", self.friction.unwrap_or(draft.friction))?;
        draft.rest = self.rest.unwrap_or(draft.rest);
        if let Some(stiffness) = self.stop_stiffness {
            axis.stop.stiffness = positive("stop_stiffness", stiffness)?;
        }
        self.apply_actuator(axis)?;

        let bounded = |key: &str, value| between(key, value, -1e6, 1e6);
        draft.position = optional("position", self.position, bounded)?.or(draft.position);
        draft.velocity = optional("velocity", self.velocity, bounded)?.or(draft.velocity);
        draft.drive.mode = match self.drive {
            Some(StartingDrive::Free) => DriveMode::Free,
            Some(StartingDrive::Position) => DriveMode::Position,
            Some(StartingDrive::Velocity) => DriveMode::Velocity,
            None => draft.drive.mode,
        };
        if let (Some(position), Some([lower, upper])) = (draft.position, axis.limits) {
            between("position", position, lower, upper)?;
        }
        Ok(())
    }

    fn apply_actuator(&self, axis: &mut JointAxis) -> Result<(), KeyError> {
        let servo = &mut axis.servo;
        servo.is_compliant = self.compliant.unwrap_or(servo.is_compliant);
        if let Some(stiffness) = self.servo_stiffness {
            servo.stiffness = positive("servo_stiffness", stiffness)?;
        }
        if let Some(damping) = self.servo_damping {
            servo.damping = positive("servo_damping", damping)?;
        }
        if let Some(effort) = self.max_effort {
            servo.max_effort = Some(positive("max_effort", effort)?);
        }
        if let Some(velocity) = self.max_velocity {
            servo.max_velocity = Some(positive("max_velocity", velocity)?);
        }
        if let Some(motor) = &self.motor {
            motor.install(axis).at_key("motor")?;
        }
        Ok(())
    }
}

impl MotorSpec {
    /// Gives an axis the motor, and the rotor's inertia as the joint feels it through the gear.
    fn install(&self, axis: &mut JointAxis) -> Result<(), KeyError> {
        let ratio = positive("gear_ratio", self.gear_ratio.unwrap_or(1.0))?;
        axis.motor = Some(Motor {
            resistance_ohm: positive("resistance_ohm", self.resistance_ohm)?,
            constant: ratio * positive("torque_constant_n_m_a", self.torque_constant_n_m_a)?,
            max_voltage_v: positive("max_voltage_v", self.max_voltage_v)?,
            max_current_a: optional("max_current_a", self.max_current_a, positive)?,
        });
        let rotor_inertia = not_negative("rotor_inertia_kg_m2", self.rotor_inertia_kg_m2)?;
        axis.armature = ratio * ratio * rotor_inertia;
        Ok(())
    }
}

/// Returns a URDF's joints, as the file gives them.
pub(super) fn urdf_joints(urdf: &Urdf) -> impl Iterator<Item = &urdf_rs::Joint> {
    urdf.links
        .iter()
        .filter_map(|link| Some(&link.joint.as_ref()?.as_written))
}

impl Assembly<'_> {
    /// Gives every axis its figures and starting values, and turns the URDF's mimics into gears.
    pub(super) fn configure_axes(&mut self) -> Result<(), KeyError> {
        for (pattern, spec) in &self.keys.joints {
            self.check_entry(pattern, spec)
                .at_key(pattern)
                .at_key("joints")?;
        }
        for joint_index in 0..self.mechanism.linkage.joints.len() {
            for axis_index in self.mechanism.linkage.joints[joint_index].axes() {
                let draft = self.configure_axis(joint_index, axis_index)?;
                self.finish_axis(axis_index, draft);
            }
        }
        for joint in urdf_joints(self.urdf) {
            self.add_mimic(joint)?;
        }
        Ok(())
    }

    /// Refuses an entry of `joints` that matches nothing, or whose keys would do nothing.
    fn check_entry(&self, pattern: &str, spec: &JointSpec) -> Result<(), KeyError> {
        let linkage = &self.mechanism.linkage;
        let mut names: Vec<&str> = urdf_joints(self.urdf).map(|joint| &*joint.name).collect();
        let matches_joint = names.iter().any(|name| matches_pattern(pattern, name));
        names.extend(linkage.named_axes().map(|(_, axis)| axis.name.as_str()));
        if !names.iter().any(|name| matches_pattern(pattern, name)) {
            return refuse("", UnknownName::new("joint", pattern, names));
        }
        if spec.second_axis.is_some() && spec.joint_type != Some(JointTypeOverride::Cardan) {
            return refuse("", "second_axis goes with `type: cardan`");
        }
        if !matches_joint && (spec.joint_type.is_some() || spec.coupling.is_some()) {
            let cause = "type and coupling belong to a whole joint, not to one of its axes";
            return refuse("", cause);
        }
        let mut joints_with_axes = linkage
            .joints
            .iter()
            .filter(|joint| !joint.axes().is_empty());
        let has_axes = linkage
            .axes
            .iter()
            .any(|axis| matches_pattern(pattern, &axis.name))
            || joints_with_axes.any(|joint| matches_pattern(pattern, &joint.name));
        // A model's keys for a joint do no harm when a scenario fixes that joint.
        let is_made_fixed = self.keys.joints.iter().any(|(other_pattern, other)| {
            other.joint_type == Some(JointTypeOverride::Fixed)
                && matches_pattern(other_pattern, pattern)
        });
        if !has_axes && spec.joint_type.is_none() && !is_made_fixed {
            let cause = "this joint is fixed or floating, so it has no axis for these keys";
            return refuse("", cause);
        }
        Ok(())
    }

    /// Gives an axis the URDF's figures, and then those of each matching entry of `joints`.
    fn configure_axis(
        &mut self,
        joint_index: usize,
        axis_index: usize,
    ) -> Result<AxisDraft, KeyError> {
        let joint = &self.mechanism.linkage.joints[joint_index];
        let axis = &mut self.mechanism.linkage.axes[axis_index];
        let mut draft = AxisDraft::default();
        let urdf_joint = urdf_joints(self.urdf).find(|other| other.name == joint.name);
        let Some(urdf_joint) = urdf_joint.filter(|_| !axis.is_modal()) else {
            return Ok(draft);
        };

        // Exporters write zeros for limits that were never filled in.
        let limit = &urdf_joint.limit;
        let if_filled_in = |max: f64| (max > 0.0 && max.is_finite()).then_some(max);
        axis.servo.max_effort = if_filled_in(limit.effort);
        axis.servo.max_velocity = if_filled_in(limit.velocity);
        let is_ball = joint.kind == JointKind::Ball;
        if matches!(
            urdf_joint.joint_type,
            JointType::Revolute | JointType::Prismatic
        ) && !is_ball
            && (limit.lower.is_finite() || limit.upper.is_finite())
        {
            let range = [limit.lower.max(-1e9), limit.upper.min(1e9)];
            let is_overridden = self
                .keys
                .last_value(&joint.name, |spec| spec.limits)
                .is_some();
            let remark = if [limit.lower, limit.upper, limit.effort, limit.velocity] == [0.0; 4] {
                Some("its <limit> is all zeros, so it is taken to have none".into())
            } else if range[0] > range[1] {
                Some("its lower limit is above its upper one, so it is taken to have none".into())
            } else {
                axis.limits = Some(range);
                let locked = format!("its limits are equal, so it is locked at {}", limit.lower);
                (range[0] == range[1]).then_some(locked)
            };
            if let Some(remark) = remark.filter(|_| !is_overridden) {
                self.warnings
                    .insert(self.urdf.warning("joint", &joint.name, remark));
            }
        }
        if let Some(dynamics) = &urdf_joint.dynamics {
            draft.spring.damping = dynamics.damping;
            draft.friction = dynamics.friction;
        }
        for (pattern, spec) in &self.keys.joints {
            if matches_pattern(pattern, &joint.name) || matches_pattern(pattern, &axis.name) {
                spec.apply(axis, &mut draft)
                    .at_key(pattern)
                    .at_key("joints")?;
            }
        }

        let path = format!("joints.{}", joint.name);
        if joint.coupling.is_some() && axis.armature > 0.0 {
            let cause = "a joint that is a coupling cannot have a rotor's inertia";
            return refuse(&path, cause);
        }
        let needs_position = axis.limits.is_some()
            || draft.spring.stiffness > 0.0
            || draft.drive.mode == DriveMode::Position;
        if is_ball && needs_position {
            let cause = "a ball joint takes no limits, stiffness or position servo; \
                         hold it with a bushing, or use cardan joints";
            return refuse(&path, cause);
        }
        Ok(draft)
    }

    /// Adds an axis's spring, friction, lock and starting values.
    fn finish_axis(&mut self, index: usize, draft: AxisDraft) {
        let linkage = &mut self.mechanism.linkage;
        if draft.spring != SpringDamper::default() {
            linkage.joint_springs.push(JointSpring {
                terms: vec![(index, 1.0)],
                rest: draft.rest,
                spring: draft.spring,
            });
        }
        // Dry friction is a brake: a gear of one joint, which slips at the friction's load.
        if draft.friction > 0.0 {
            linkage.gears.push(Gear {
                terms: vec![(index, 1.0)],
                spring: Some(SpringDamper::default()),
                capacity: Some(draft.friction),
                ..Gear::default()
            });
        }
        let limits = linkage.axes[index].limits;
        // Equal limits are a rigid gear of one joint, so the joint keeps its state and its load.
        if let Some([lower, upper]) = limits
            && lower == upper
        {
            linkage.gears.push(Gear {
                name: linkage.axes[index].name.clone(),
                terms: vec![(index, 1.0)],
                offset: Some(lower),
                ..Gear::default()
            });
        }
        let nearest_to_zero = limits.map_or(0.0, |[lower, upper]| 0.0_f64.clamp(lower, upper));
        self.start.joints.push(JointState {
            position: draft.position.unwrap_or(nearest_to_zero),
            velocity: draft.velocity.unwrap_or(0.0),
        });
        self.start.drives.push(draft.drive);
        self.prescribed.push(SpecifiedValues {
            position: draft.position.is_some(),
            velocity: draft.velocity.is_some(),
        });
    }
}
