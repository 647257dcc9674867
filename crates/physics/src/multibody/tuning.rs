//! Fills in the stiffnesses and servo gains that a model leaves out, and finds the longest step
//! that is worth trying with them. Both come from the inertias in the starting pose.

use super::elements::{pure_force, pure_torque};
use super::massless::gear_train;
use super::max_inertia::{ASSUMED_TRAVEL_M, max_inertias, prismatic_axes};
use super::response::{JacobianRow, PoseResponse};
use super::tyre::TREAD_LAG_S;
use super::{Attachment, JointCoupling, Linkage, MechanismError, MovingFrame, Servo, SpringDamper};
use crate::integrate::SHORT_STEP_S;
use crate::{BodyState, LinkId, Mechanism, Pose, Vec3, Wrench};

/// The natural frequency of a stop, dry friction or a coupling that is given no stiffness. It suits
/// the default sub-step.
const DEFAULT_SPRING_RAD_S: f64 = 400.0;
/// The bandwidth of a servo's velocity loop. The position loop round it is critically damped.
const SERVO_RAD_S: f64 = 60.0;
/// A light link with a strong actuator needs more than the two rates above, but its rated effort
/// gives it no rate above this one, per second.
const MAX_RATE: f64 = 1e4;
/// A servo gives its full effort at an error of this many times [`allowed_deflection`].
const SERVO_DEFLECTIONS: f64 = 10.0;
/// The largest product of a step and a rate. Merson's method is stable up to a little over 3. If
/// another pose is stiffer, error control shortens the step.
const STABLE_STEP: f64 = 2.8;
/// The largest product of a step and the frequency of a spring whose motion matters. It keeps that
/// frequency to 1e-5, even at an amplitude too small for error control.
const ACCURATE_STEP: f64 = 0.25;

/// What a spring demands of the step. Each step limit allows for the roles up to a certain one.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum SpringRole {
    /// The spring's oscillation must be followed closely.
    Oscillating,
    /// The spring need only stay stable.
    Stiff,
    /// The spring is a joint's damping or dry friction. On a light link it may be too stiff for any
    /// explicit step, so it puts no bound on an implicit one.
    Dissipative,
    /// The spring is a servo that starts on, or was given gains.
    PlannedServo,
    /// The spring is a servo that counts only while it is on.
    OtherServo,
}

/// One direction of an element, as a linear spring.
struct LinearisedSpring {
    role: SpringRole,
    row: JacobianRow,
    rates: SpringDamper,
}

/// Goes through a mechanism's elements, filling in their defaults and listing them as springs.
struct SpringList {
    response: PoseResponse,
    springs: Vec<LinearisedSpring>,
}

/// Fills in a mechanism's missing stiffnesses, dampings and gains, and sets its step limits.
pub(super) fn tune(mechanism: &mut Mechanism, state: &BodyState) -> Result<(), MechanismError> {
    let mut list = SpringList {
        response: PoseResponse::new(mechanism, state)?,
        springs: Vec::new(),
    };
    let max_inertias = max_inertias(mechanism);
    let is_prismatic = prismatic_axes(mechanism);
    let linkage = &mut mechanism.linkage;
    list.add_axes(linkage, &max_inertias, &is_prismatic);
    list.add_couplings(linkage);
    list.add_coupling_levers(linkage);
    for spring in &linkage.joint_springs {
        let row = list.response.row_along(spring.terms.iter().copied());
        let SpringDamper { stiffness, damping } = spring.spring;
        let elastic = SpringDamper {
            stiffness,
            damping: 0.0,
        };
        let viscous = SpringDamper {
            stiffness: 0.0,
            damping,
        };
        list.add(SpringRole::Oscillating, row.clone(), elastic);
        list.add(SpringRole::Dissipative, row, viscous);
    }
    list.add_gears(linkage, &is_prismatic);
    list.add_line_springs_and_bushings(linkage);
    list.add_tyres(linkage);
    list.set_step_limits(linkage);
    Ok(())
}

/// Returns how far full effort may press into a stop, and dry friction may give, in m or rad.
fn allowed_deflection(is_prismatic: bool) -> f64 {
    if is_prismatic { 5e-4 } else { 5e-3 }
}

impl SpringList {
    fn add(&mut self, role: SpringRole, row: JacobianRow, rates: SpringDamper) {
        self.springs.push(LinearisedSpring { role, row, rates });
    }

    /// Adds a stiff spring that acts along each of `rows`. What `rates` lacks is filled in from the
    /// least inertia along them and the stiffness that is `needed`.
    fn add_with_defaults(
        &mut self,
        role: SpringRole,
        rows: Vec<JacobianRow>,
        rates: &mut SpringDamper,
        damping_ratio: f64,
        needed: f64,
    ) {
        let inertia = self.response.min_inertia(&rows);
        fill_in_rates(rates, inertia, damping_ratio, needed);
        for row in rows {
            self.add(role, row, *rates);
        }
    }

    /// Adds the servo of each axis, and fills in its limit stops. A stop seldom acts, so it is left
    /// to error control and bounds no step.
    fn add_axes(&mut self, linkage: &mut Linkage, max_inertias: &[f64], is_prismatic: &[bool]) {
        let mut passive_dampings = vec![0.0; linkage.axes.len()];
        for spring in &linkage.joint_springs {
            for &(axis, ratio) in &spring.terms {
                passive_dampings[axis] += ratio * ratio * spring.spring.damping;
            }
        }
        let stop_counts =
            Vec::from_iter((0..linkage.axes.len()).map(|axis| geared_stop_count(linkage, axis)));
        for (index, axis) in linkage.axes.iter_mut().enumerate() {
            if axis.is_modal() {
                continue;
            }
            let row = self.response.row_along([(index, 1.0)].into_iter());
            let min_inertia = self.response.inertia(&row);
            let servo = &mut axis.servo;
            servo.max_inertia = max_inertias[index].max(min_inertia);
            let rated_stiffness =
                servo.max_effort.unwrap_or(0.0) / allowed_deflection(is_prismatic[index]);
            fill_in_gains(servo, min_inertia, rated_stiffness, passive_dampings[index]);

            let role = if servo.is_planned {
                SpringRole::PlannedServo
            } else {
                SpringRole::OtherServo
            };
            let back_emf_damping = axis
                .motor
                .map_or(0.0, |motor| motor.constant.powi(2) / motor.resistance_ohm);
            // The integral term adds up to a quarter to the damping.
            let rates = SpringDamper {
                stiffness: servo.stiffness,
                damping: (1.25 * servo.damping).max(back_emf_damping),
            };
            self.add(role, row.clone(), rates);
            if axis.limits.is_some() {
                // The stops of joints that are geared together may all act at once.
                let inertia = self.response.min_inertia(&[row]) / stop_counts[index] as f64;
                fill_in_rates(&mut axis.stop, inertia, 0.7, rated_stiffness);
            }
        }
    }

    /// Adds the couplings of joints and of loops.
    fn add_couplings(&mut self, linkage: &mut Linkage) {
        for (joint, link) in linkage.joints.iter_mut().zip(1..) {
            if let Some(coupling) = &mut joint.coupling {
                let ends = joint_ends(self.response.engine.links(), joint.parent, LinkId(link));
                self.add_coupling(&ends, coupling);
            }
        }
        for closure in &mut linkage.loops {
            if let Some(coupling) = &mut closure.coupling {
                self.add_coupling(&closure.ends, coupling);
            }
        }
    }

    fn add_coupling(
        &mut self,
        ends: &[Attachment; 2],
        JointCoupling { linear, angular }: &mut JointCoupling,
    ) {
        let response = &mut self.response;
        let mut row = |index| response.row_between(ends, |[a, _]| unit_load(a, index));
        let forces: Vec<_> = (0..3).map(&mut row).collect();
        let torques: Vec<_> = (3..6).map(&mut row).collect();
        if angular.stiffness == 0.0 && linear.stiffness > 0.0 {
            // It is as fast as the linear spring, so that one number stiffens the whole joint.
            angular.stiffness =
                linear.stiffness * response.min_inertia(&torques) / response.min_inertia(&forces);
        }
        self.add_with_defaults(SpringRole::Stiff, forces, linear, 0.2, 0.0);
        self.add_with_defaults(SpringRole::Stiff, torques, angular, 0.2, 0.0);
    }

    /// Allows for the longer lever that a sliding coupling has on its parent at the end of travel.
    fn add_coupling_levers(&mut self, linkage: &Linkage) {
        for (joint, link) in linkage.joints.iter().zip(1..) {
            let Some(coupling) = joint.coupling else {
                continue;
            };
            for axis in joint.axes() {
                let kinematics = &self.response.engine.kinematics;
                let [lower, upper] = linkage.axes[axis].limits.unwrap_or([0.0, ASSUMED_TRAVEL_M]);
                let lever = kinematics.coupled_axes[axis].slide * (upper - lower).min(10.0);
                let child = kinematics.links[link];
                for index in 0..3 {
                    let torque = lever.cross(&child.axis(index));
                    if torque != Vec3::zeros() {
                        let row = self.response.row(|engine| {
                            engine.forces.on_links[joint.parent.0] += pure_torque(torque);
                        });
                        self.add(SpringRole::Stiff, row, coupling.linear);
                    }
                }
            }
        }
    }

    /// Adds the compliant gears. A gearbox counts in its highest ratio.
    fn add_gears(&mut self, linkage: &mut Linkage, is_prismatic: &[bool]) {
        for gear in &mut linkage.gears {
            let max_factor = match &gear.shifted_by {
                Some((_, factors)) => factors.iter().map(|factor| factor.abs()).reduce(f64::max),
                None => None,
            };
            let terms = gear.shifted_terms(max_factor.unwrap_or(1.0));
            let row = self.response.row_along(terms);

            let (role, needed) = match gear.capacity {
                // Of the gears that can slip, only a joint's friction has no name.
                Some(friction) if gear.name.is_empty() => {
                    let (first_axis, _) = gear.terms[0];
                    let deflection = allowed_deflection(is_prismatic[first_axis]);
                    (SpringRole::Dissipative, friction / deflection)
                }
                _ => (SpringRole::Stiff, 0.0),
            };
            if let Some(rates) = &mut gear.spring {
                self.add_with_defaults(role, vec![row], rates, 0.5, needed);
            }
        }
    }

    fn add_line_springs_and_bushings(&mut self, linkage: &Linkage) {
        for spring in &linkage.line_springs {
            let row = self.response.row_between(&spring.ends, |[a, b]| {
                pure_force((b.origin - a.origin).try_normalize(0.0).unwrap_or_default())
            });
            self.add(SpringRole::Oscillating, row, spring.spring);
        }
        for bushing in &linkage.bushings {
            let angular = [bushing.twist, bushing.swing, bushing.swing];
            for (index, rates) in bushing.linear.into_iter().chain(angular).enumerate() {
                let load = |[a, _]: &[MovingFrame; 2]| unit_load(a, index);
                let row = self.response.row_between(&bushing.ends, load);
                self.add(SpringRole::Stiff, row, rates);
            }
        }
    }

    /// Adds three springs at each tyre's contact patch: vertical, along the wheel, and across it.
    fn add_tyres(&mut self, linkage: &Linkage) {
        for tyre in &linkage.tyres {
            let hub = tyre.hub.frame(self.response.engine.links());
            let patch = hub.origin - Vec3::z() * tyre.radius_m;
            let [along, across] = tyre.slip_stiffness_n.map(|per_slip| SpringDamper {
                stiffness: per_slip / tyre.relaxation_m,
                damping: TREAD_LAG_S * per_slip / tyre.relaxation_m,
            });
            for (direction, rates) in [
                (Vec3::z(), tyre.vertical),
                (hub.axis(0).cross(&Vec3::z()), along),
                (hub.axis(0), across),
            ] {
                let load = pure_force(direction);
                let row = self.response.row(|engine| {
                    let links = &engine.kinematics.links;
                    engine.forces.add_at(tyre.hub.link.0, load, patch, links);
                });
                self.add(SpringRole::Stiff, row, rates);
            }
        }
    }

    fn set_step_limits(&mut self, linkage: &mut Linkage) {
        let mut stable_step_s = |last_role: SpringRole| {
            let frequency = self.max_frequency(last_role);
            let decay_rate = self.max_eigenvalue(last_role, |rates| rates.damping);
            STABLE_STEP
                / frequency
                    .max(decay_rate)
                    .max(max_release_rate(linkage, last_role))
        };
        let structural_s = stable_step_s(SpringRole::Stiff);
        let planned_s = stable_step_s(SpringRole::PlannedServo);
        let driven_s = stable_step_s(SpringRole::OtherServo);
        let accurate_s = ACCURATE_STEP / self.max_frequency(SpringRole::Oscillating);
        let stepping = &mut linkage.stepping;
        stepping.max_step_s = stepping.max_step_s.min(accurate_s).min(structural_s);
        // Stiffer joints and servos are left to error control, and so to the implicit method.
        stepping.planned_step_s = stepping.max_step_s.min(planned_s.max(SHORT_STEP_S));
        stepping.driven_step_s = stepping.max_step_s.min(driven_s.max(SHORT_STEP_S));
    }

    /// Returns the highest natural frequency, in rad/s, of the springs up to `last_role`.
    fn max_frequency(&mut self, last_role: SpringRole) -> f64 {
        self.max_eigenvalue(last_role, |rates| rates.stiffness)
            .sqrt()
    }

    fn max_eigenvalue(&mut self, last_role: SpringRole, pick: fn(&SpringDamper) -> f64) -> f64 {
        let mut elements = Vec::new();
        for spring in &self.springs {
            if spring.role <= last_role {
                elements.push((&spring.row, pick(&spring.rates)));
            }
        }
        self.response.max_eigenvalue(&elements)
    }
}

/// Fills in what `rates` lacks, from the inertia that it acts on and the stiffness that is `needed`.
fn fill_in_rates(rates: &mut SpringDamper, inertia: f64, damping_ratio: f64, needed: f64) {
    if rates.stiffness == 0.0 {
        let min_stiffness = inertia * DEFAULT_SPRING_RAD_S.powi(2);
        rates.stiffness = needed.clamp(min_stiffness, inertia * MAX_RATE.powi(2));
    }
    if rates.damping == 0.0 {
        rates.damping = 2.0 * damping_ratio * (rates.stiffness * inertia).sqrt();
    }
}

/// Returns how many have limits, among an axis and those that are geared to it.
fn geared_stop_count(linkage: &Linkage, axis: usize) -> usize {
    let train = gear_train(linkage, axis).into_iter();
    train
        .filter(|geared| linkage.axes[geared.axis].limits.is_some())
        .count()
}

/// Returns the fastest decay, per second, of a strain of the springs up to `last_role`. A strain
/// that is let go decays at its stiffness over its damping.
fn max_release_rate(linkage: &Linkage, last_role: SpringRole) -> f64 {
    let mut max_rate = 0.0_f64;
    for gear in &linkage.gears {
        let is_friction = gear.capacity.is_some() && gear.name.is_empty();
        if let Some(rates) = gear.spring
            && (!is_friction || last_role >= SpringRole::Dissipative)
        {
            max_rate = max_rate.max(rates.stiffness / rates.damping);
        }
    }
    if !linkage.tyres.is_empty() {
        max_rate = max_rate.max(1.0 / TREAD_LAG_S);
    }
    max_rate
}

/// Fills in the gains that a servo lacks. Its largest inertia must have been set. `rated_stiffness`
/// is its full effort over the allowed deflection, and `passive_damping` is that of its joint.
fn fill_in_gains(servo: &mut Servo, min_inertia: f64, rated_stiffness: f64, passive_damping: f64) {
    let max_inertia = servo.max_inertia;
    servo.is_planned |= servo.stiffness > 0.0 || servo.damping > 0.0;
    servo.has_default_stiffness = servo.stiffness == 0.0;
    servo.has_default_damping = servo.damping == 0.0;
    // The heaviest pose gets the full bandwidth. Beyond that, the lightest must not become stiff.
    let nominal_stiffness = max_inertia * SERVO_RAD_S.powi(2) / 4.0;
    let max_damping = (min_inertia * MAX_RATE / 2.0).max(max_inertia * SERVO_RAD_S);
    let stiffness = if servo.stiffness > 0.0 {
        servo.stiffness
    } else {
        nominal_stiffness.max(rated_stiffness / SERVO_DEFLECTIONS)
    };
    if servo.has_default_damping {
        let critical = 2.0 * (stiffness * max_inertia).sqrt();
        servo.damping = critical.min(max_damping).max(passive_damping);
    }
    if servo.has_default_stiffness {
        let total_damping = servo.damping + passive_damping;
        let well_damped = total_damping.powi(2) / (2.0 * max_inertia);
        let wanted = stiffness.max(total_damping * SERVO_RAD_S / 4.0);
        servo.stiffness = wanted.min(well_damped).min(max_damping * MAX_RATE / 2.0);
    }
}

/// Returns the child's frame as it stands, fixed in the parent and in the child.
fn joint_ends(links: &[MovingFrame], parent: LinkId, child: LinkId) -> [Attachment; 2] {
    let world_from_parent = links[parent.0].state().pose;
    let world_from_child = links[child.0].state().pose;
    [
        Attachment {
            link: parent,
            link_from_frame: world_from_parent.inverse() * world_from_child,
        },
        Attachment {
            link: child,
            link_from_frame: Pose::identity(),
        },
    ]
}

/// Returns a unit force along a frame's axis for `index` 0 to 2, and a unit torque for 3 to 5.
fn unit_load(frame: &MovingFrame, index: usize) -> Wrench {
    if index < 3 {
        pure_force(frame.axis(index))
    } else {
        pure_torque(frame.axis(index - 3))
    }
}
