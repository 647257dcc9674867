//! What the URDF and the `joints` key give each axis: limits, friction, actuators and starting values.

use super::Assembly;
use super::keys::{CouplingSpec, JointShape, JointSpec, MotorSpec, StartDrive};
use lodestone_files::urdf::UrdfJoint;
use lodestone_input::{Fault, Under, unknown};
use lodestone_model::check;
use lodestone_model::check::{matches, not_negative, positive};
use lodestone_physics::multibody::{
    Axis, Coupling, Drive, DriveMode, Gear, Given, JointKind, JointSpring, JointState,
    LinkageState, Motor, SpringDamper,
};
use urdf_rs::JointType;

/// A positive value, or else the zero that asks for one to be filled in.
pub(super) fn or_automatic(key: &str, value: Option<f64>) -> Result<f64, Fault> {
    value.map_or(Ok(0.0), |value| positive(key, value))
}

impl CouplingSpec {
    pub(super) fn coupling(self) -> Result<Coupling, Fault> {
        Ok(Coupling {
            linear: SpringDamper {
                stiffness: or_automatic("stiffness", self.stiffness)?,
                damping: or_automatic("damping", self.damping)?,
            },
            angular: SpringDamper {
                stiffness: or_automatic("angular_stiffness", self.angular_stiffness)?,
                damping: or_automatic("angular_damping", self.angular_damping)?,
            },
        })
    }
}

/// An axis's passive figures and starting values, while they are gathered.
#[derive(Default)]
struct Draft {
    spring: SpringDamper,
    rest: f64,
    friction: f64,
    position: Option<f64>,
    velocity: Option<f64>,
    drive: Drive,
}

impl JointSpec {
    fn apply(&self, axis: &mut Axis, draft: &mut Draft) -> Result<(), Fault> {
        if let Some([lower, upper]) = self.limits {
            if lower > upper {
                return Err(Fault::new(
                    "limits",
                    format!("the lower limit, {lower}, is above the upper one, {upper}"),
                ));
            }
            axis.limits = Some([lower, upper]);
        }
        let passive = [
            ("damping", self.damping, &mut draft.spring.damping),
            ("stiffness", self.stiffness, &mut draft.spring.stiffness),
            ("friction", self.friction, &mut draft.friction),
        ];
        for (key, given, value) in passive {
            *value = not_negative(key, given.unwrap_or(*value))?;
        }
        let servo = &mut axis.servo;
        servo.is_compliant = self.compliant.unwrap_or(servo.is_compliant);
        let gains = [
            (
                "stop_stiffness",
                self.stop_stiffness,
                &mut axis.stop.stiffness,
            ),
            (
                "servo_stiffness",
                self.servo_stiffness,
                &mut servo.stiffness,
            ),
            ("servo_damping", self.servo_damping, &mut servo.damping),
        ];
        for (key, given, value) in gains {
            *value = given.map_or(Ok(*value), |given| positive(key, given))?;
        }
        for (key, given, value) in [
            ("max_effort", self.max_effort, &mut servo.max_effort),
            ("max_velocity", self.max_velocity, &mut servo.max_velocity),
        ] {
            *value = given
                .map(|given| positive(key, given))
                .transpose()?
                .or(*value);
        }
        if let Some(spec) = &self.motor {
            (axis.motor, axis.armature) = spec
                .motor()
                .map(|(motor, armature)| (Some(motor), armature))
                .under("motor")?;
        }
        for (key, given, value) in [
            ("position", self.position, &mut draft.position),
            ("velocity", self.velocity, &mut draft.velocity),
        ] {
            *value = given
                .map(|given| check::between(key, given, -1e6, 1e6))
                .transpose()?
                .or(*value);
        }
        draft.rest = self.rest.unwrap_or(draft.rest);
        draft.drive.mode = self.drive.map_or(draft.drive.mode, |drive| match drive {
            StartDrive::Free => DriveMode::Free,
            StartDrive::Position => DriveMode::Position,
            StartDrive::Velocity => DriveMode::Velocity,
        });
        match (draft.position, axis.limits) {
            (Some(position), Some([lower, upper])) => {
                check::between("position", position, lower, upper).map(drop)
            }
            _ => Ok(()),
        }
    }
}

impl MotorSpec {
    /// Also the rotor's inertia as the joint feels it.
    fn motor(&self) -> Result<(Motor, f64), Fault> {
        let ratio = positive("gear_ratio", self.gear_ratio.unwrap_or(1.0))?;
        let motor = Motor {
            resistance_ohm: positive("resistance_ohm", self.resistance_ohm)?,
            constant: ratio * positive("torque_constant_n_m_a", self.torque_constant_n_m_a)?,
            max_voltage_v: positive("max_voltage_v", self.max_voltage_v)?,
            max_current_a: self
                .max_current_a
                .map(|amperes| positive("max_current_a", amperes))
                .transpose()?,
        };
        Ok((
            motor,
            ratio * ratio * not_negative("rotor_inertia_kg_m2", self.rotor_inertia_kg_m2)?,
        ))
    }
}

impl<'a> Assembly<'a> {
    fn urdf_joints(&self) -> impl Iterator<Item = &'a UrdfJoint> + use<'a> {
        self.urdf.links.iter().flat_map(|link| &link.joint)
    }

    pub(super) fn equip_joints(&mut self) -> Result<(), Fault> {
        let axes = self
            .mechanism
            .linkage
            .named_axes()
            .map(|(_, axis)| axis.name.as_str());
        let names: Vec<&str> = self
            .urdf_joints()
            .map(|joint| joint.as_written.name.as_str())
            .chain(axes)
            .collect();
        if let Some(pattern) = self
            .spec
            .joints
            .keys()
            .find(|pattern| !names.iter().any(|name| matches(pattern, name)))
        {
            return Err(unknown("joint", pattern, names))
                .under(pattern)
                .under("joints");
        }
        for (pattern, spec) in self.spec.joints {
            self.check_it_applies(pattern, spec)
                .under(pattern)
                .under("joints")?;
        }
        for index in 0..self.mechanism.linkage.joints.len() {
            let joint = &self.mechanism.linkage.joints[index];
            let written = self
                .urdf_joints()
                .map(|joint| &joint.as_written)
                .find(|written| written.name == joint.name);
            joint
                .axes()
                .try_for_each(|axis| self.equip_axis(index, axis, written))?;
        }
        self.urdf_joints()
            .try_for_each(|joint| self.add_mimic(&joint.as_written))
    }

    /// Refuses keys that would do nothing where they stand.
    fn check_it_applies(&self, pattern: &str, spec: &JointSpec) -> Result<(), String> {
        let linkage = &self.mechanism.linkage;
        let names_a_joint = self
            .urdf_joints()
            .any(|joint| matches(pattern, &joint.as_written.name));
        let has_axes = linkage.axes.iter().any(|axis| matches(pattern, &axis.name))
            || linkage
                .joints
                .iter()
                .any(|joint| matches(pattern, &joint.name) && !joint.axes().is_empty());
        if spec.second_axis.is_some() && !matches!(spec.shape, Some(JointShape::Cardan)) {
            Err("second_axis goes with `type: cardan`".into())
        } else if !names_a_joint && (spec.shape.is_some() || spec.coupling.is_some()) {
            Err("type and coupling belong to a whole joint, not to one of its axes".into())
        } else if !has_axes && spec.shape.is_none() && !self.is_made_fixed(pattern) {
            Err("this joint is fixed or floating, so it has no axis for these keys".into())
        } else {
            Ok(())
        }
    }

    /// A model's keys for a joint do no harm when a scenario fixes that joint.
    fn is_made_fixed(&self, name: &str) -> bool {
        self.spec.joints.iter().any(|(pattern, spec)| {
            matches!(spec.shape, Some(JointShape::Fixed)) && matches(pattern, name)
        })
    }

    fn equip_axis(
        &mut self,
        joint: usize,
        index: usize,
        written: Option<&urdf_rs::Joint>,
    ) -> Result<(), Fault> {
        let linkage = &mut self.mechanism.linkage;
        let (joint, axis, mut draft) = (
            &linkage.joints[joint],
            &mut linkage.axes[index],
            Draft::default(),
        );
        if let Some(written) = written.filter(|_| !axis.is_modal()) {
            let limit = &written.limit;
            // Exporters write zeros for limits that were never filled in.
            let given = |most: f64| Some(most).filter(|most| *most > 0.0 && most.is_finite());
            (axis.servo.max_effort, axis.servo.max_velocity) =
                (given(limit.effort), given(limit.velocity));
            if matches!(
                written.joint_type,
                JointType::Revolute | JointType::Prismatic
            ) && joint.kind != JointKind::Ball
            {
                axis.limits = (limit.lower < limit.upper)
                    .then_some([limit.lower.max(-1e9), limit.upper.min(1e9)]);
                let unlimited = format!(
                    "joint '{}' has equal limits, so it is taken to have none",
                    joint.name
                );
                self.warnings
                    .extend(axis.limits.is_none().then_some(unlimited));
            }
            (draft.spring.damping, draft.friction) = written
                .dynamics
                .as_ref()
                .map_or((0.0, 0.0), |given| (given.damping, given.friction));
            let name = axis.name.clone();
            for (pattern, spec) in self
                .spec
                .joints
                .iter()
                .filter(|(pattern, _)| matches(pattern, &joint.name) || matches(pattern, &name))
            {
                spec.apply(axis, &mut draft)
                    .under(pattern)
                    .under("joints")?;
            }
            let refusal = match () {
                () if joint.coupling.is_some() && axis.armature > 0.0 => {
                    Some("a joint that is a coupling cannot have a rotor's inertia")
                }
                () if joint.kind == JointKind::Ball
                    && (axis.limits.is_some()
                        || draft.spring.stiffness > 0.0
                        || draft.drive.mode == DriveMode::Position) =>
                {
                    Some(
                        "a ball joint takes no limits, stiffness or position servo; hold it with a bushing, or use cardan joints",
                    )
                }
                () => None,
            };
            refusal
                .map_or(Ok(()), |cause| Err(cause.to_owned()))
                .under(&joint.name)
                .under("joints")?;
        }
        let terms = vec![(index, 1.0)];
        if draft.spring != SpringDamper::default() {
            linkage.joint_springs.push(JointSpring {
                terms: terms.clone(),
                rest: draft.rest,
                rates: draft.spring,
            });
        }
        if draft.friction > 0.0 {
            linkage.gears.push(Gear {
                terms,
                rates: Some(SpringDamper::default()),
                capacity: Some(draft.friction),
                ..Gear::default()
            });
        }
        let position = draft.position.unwrap_or(
            axis.limits
                .map_or(0.0, |[lower, upper]| 0.0_f64.clamp(lower, upper)),
        );
        self.state.joints.push(JointState {
            position,
            velocity: draft.velocity.unwrap_or(0.0),
        });
        self.state.drives.push(draft.drive);
        self.given.push(Given {
            position: draft.position.is_some(),
            velocity: draft.velocity.is_some(),
        });
        Ok(())
    }

    fn add_mimic(&mut self, joint: &urdf_rs::Joint) -> Result<(), Fault> {
        let (Some(mimic), Ok(follower)) = (&joint.mimic, self.axis(&joint.name)) else {
            return Ok(());
        };
        let refuse = |cause: String| {
            Fault::from(
                self.urdf
                    .error("joint", &joint.name, format!("mimic: {cause}")),
            )
        };
        let exists = self
            .urdf_joints()
            .any(|other| other.as_written.name == mimic.joint);
        let no_axis = || {
            format!(
                "joint '{}' does not have exactly one axis to follow",
                mimic.joint
            )
        };
        let leader = self
            .axis(&mimic.joint)
            .map_err(|fault| refuse(if exists { no_axis() } else { fault.cause }))?;
        if leader == follower {
            return Err(refuse("a joint cannot mimic itself".into()));
        }
        // Unless told otherwise, it is the follower that moves to fit.
        let leads_freely = self
            .urdf_joints()
            .any(|other| other.as_written.name == mimic.joint && other.as_written.mimic.is_none());
        self.given[leader].position |= leads_freely && !self.given[follower].position;
        self.given[leader].velocity |= leads_freely && !self.given[follower].velocity;
        let terms = vec![(follower, 1.0), (leader, -mimic.multiplier.unwrap_or(1.0))];
        self.mechanism.linkage.gears.push(Gear {
            name: joint.name.clone(),
            terms,
            offset: Some(mimic.offset.unwrap_or(0.0)),
            ..Gear::default()
        });
        Ok(())
    }

    /// After assembly, which may have moved the values that they hold.
    pub(super) fn start_servos(&self, state: &mut LinkageState) {
        for (drive, joint) in state.drives.iter_mut().zip(&state.joints) {
            drive.set(
                drive.mode,
                if drive.mode == DriveMode::Velocity {
                    joint.velocity
                } else {
                    joint.position
                },
            );
        }
    }
}
