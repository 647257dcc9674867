//! A formation's members, and how its loads are shared among their coils, wheels and fans.

use super::FormationParams;
use super::currents::{Couplings, Demand, Winding};
use super::path::Motion;
use crate::{Hardware, Hull, Vehicle};
use lodestone_physics::contact::Fittings;
use lodestone_physics::magnetics::{Coil, Singular};
use lodestone_physics::{
    LinkState, MassProperties, Mat3, Pose, Vec3, Wheel, WheelState, Wrench, orbit,
};
use nalgebra::DMatrix;

/// Axes that span less than this, as the determinant of their Gram matrix, are taken not to span space.
const LEAST_SPAN: f64 = 1e-3;

pub struct MemberCoil {
    /// In the root link's frame, as it stands.
    pub coil: Coil,
    pub resistance_ohm: f64,
    pub max_current_a: f64,
}

pub struct Member<'a> {
    pub name: &'a str,
    /// Of its root link, as it is estimated.
    pub state: LinkState,
    pub mass: MassProperties,
    pub coils: Vec<MemberCoil>,
    pub wheels: &'a [Wheel],
    pub wheel_states: &'a [WheelState],
    pub vehicle: Option<&'a Vehicle>,
    pub fittings: &'a Fittings,
    pub hull: Box<dyn Fn() -> Hull + 'a>,
}

/// All that the controller knows in one tick.
pub struct Crew<'a> {
    pub members: Vec<Member<'a>>,
    pub params: &'a FormationParams,
    pub time_s: f64,
    pub step_s: f64,
    pub orbit_rad_s: f64,
    /// The latches that hold one member to another, each by its member and its name.
    pub holds: Vec<[&'a str; 2]>,
    /// On air bearings.
    pub is_planar: bool,
    /// The Earth's.
    pub field_t: Vec3,
}

/// Currents, and what they give.
pub struct Allocation {
    /// Within their limits.
    pub currents: DMatrix<f64>,
    pub loads: Vec<Wrench>,
    /// How many times the most that the limits allow was asked for. Infinite if no currents could give it.
    pub use_of_coils: f64,
}

fn gram(axes: impl Iterator<Item = Vec3>) -> Option<Mat3> {
    Some(axes.map(|axis| axis * axis.transpose()).sum::<Mat3>())
        .filter(|gram| gram.determinant() > LEAST_SPAN)
}

impl Member<'_> {
    pub(crate) fn has_three_coils(&self) -> bool {
        gram(self.coils.iter().map(|own| own.coil.axis)).is_some()
    }

    pub(crate) fn has_three_wheels(&self) -> bool {
        gram(self.wheels.iter().map(|wheel| wheel.axis)).is_some()
    }

    /// In world axes.
    pub(crate) fn wheel_momentum(&self) -> Vec3 {
        self.state.pose.rotation * Wheel::momentum(self.wheels, self.wheel_states)
    }

    /// What its wheels can hold about any axis.
    pub(crate) fn wheel_room(&self) -> f64 {
        self.wheels
            .iter()
            .map(|wheel| wheel.max_momentum_n_m_s)
            .reduce(f64::min)
            .unwrap_or(0.0)
    }

    /// For a torque on the body, in its axes; with how many times their limits that takes.
    pub(crate) fn wheel_torques(&self, torque: Vec3) -> Option<(Vec<f64>, f64)> {
        let shared = gram(self.wheels.iter().map(|wheel| wheel.axis))?.try_inverse()? * torque;
        let torques = Vec::from_iter(self.wheels.iter().map(|wheel| -wheel.axis.dot(&shared)));
        let uses = torques
            .iter()
            .zip(self.wheels)
            .map(|(torque, wheel)| torque.abs() / wheel.max_torque_n_m);
        let most = uses.fold(0.0, f64::max);
        Some((torques, most))
    }

    /// Of its fullest wheel, if they held this momentum in its axes.
    pub(crate) fn share_of_wheels(&self, momentum: Vec3) -> Option<f64> {
        let each = self.wheel_torques(momentum)?.0.into_iter().zip(self.wheels);
        Some(
            each.map(|(own, wheel)| own.abs() / wheel.max_momentum_n_m_s)
                .fold(0.0, f64::max),
        )
    }

    /// Of its wheels and fans, for a load in its axes that the coils leave to them.
    pub(crate) fn use_of_actuators(&self, Wrench { force, torque }: Wrench) -> f64 {
        let (of_wheels, torque) = self
            .wheel_torques(torque)
            .map_or((0.0, torque), |found| (found.1, Vec3::zeros()));
        let of_fans = |vehicle: &Vehicle| {
            let state = vehicle
                .propulsion()
                .steady(vehicle.params.modes[&vehicle.params.default_mode].gear);
            let hardware = Hardware {
                propulsion: vehicle.propulsion(),
                state: &state,
                stuck: &[],
            };
            1.0 / vehicle
                .allocator
                .capacity(hardware, &Wrench { force, torque })
        };
        of_wheels.max(self.vehicle.map_or(0.0, of_fans))
    }

    /// Of its root link, when its centre of mass has this pose.
    pub(crate) fn root_pose(&self, centre: &Pose) -> Pose {
        centre * Pose::from(-self.mass.com_m)
    }

    /// In world axes.
    pub fn inertia(&self, pose: &Pose) -> Mat3 {
        self.mass.transformed(pose).inertia_kg_m2
    }
}

impl Crew<'_> {
    /// Whether coils give only the force along the line between two members, and fans the rest.
    pub(crate) fn is_axial(&self) -> bool {
        !self.members.iter().all(Member::has_three_coils)
    }

    pub fn mass_kg(&self) -> f64 {
        self.members.iter().map(|member| member.mass.mass_kg).sum()
    }

    /// Weighted by mass.
    pub(crate) fn mean(&self, vectors: impl IntoIterator<Item = Vec3>) -> Vec3 {
        self.members
            .iter()
            .zip(vectors)
            .map(|(member, own)| own * member.mass.mass_kg)
            .sum::<Vec3>()
            / self.mass_kg()
    }

    /// The formation's centre of mass and its velocity, and the members' motions from that.
    pub(crate) fn motions(&self) -> ([Vec3; 2], Vec<Motion>) {
        let centres = Vec::from_iter(
            self.members
                .iter()
                .map(|member| member.state.point(member.mass.com_m)),
        );
        let (centre, velocity) = (
            self.mean(centres.iter().map(|own| own.0)),
            self.mean(centres.iter().map(|own| own.1)),
        );
        let motion = |(member, own): (&Member, &(Vec3, Vec3))| Motion {
            pose: Pose::from_parts((own.0 - centre).into(), member.state.pose.rotation),
            velocity: own.1 - velocity,
            omega: member.state.omega,
            ..Motion::default()
        };
        (
            [centre, velocity],
            self.members.iter().zip(&centres).map(motion).collect(),
        )
    }

    /// What each must be given to move so, about its centre of mass. The forces add up to nothing.
    pub(crate) fn needs(&self, motions: &[Motion]) -> Vec<Wrench> {
        let specific = |own: &Motion| {
            own.accel
                - orbit::acceleration(self.orbit_rad_s, own.pose.translation.vector, own.velocity)
        };
        let common = self.mean(motions.iter().map(specific));
        let need = |(member, own): (&Member, &Motion)| {
            let inertia = member.inertia(&own.pose);
            let torque = inertia * own.alpha + own.omega.cross(&(inertia * own.omega));
            Wrench {
                force: (specific(own) - common) * member.mass.mass_kg,
                torque,
            }
        };
        self.members.iter().zip(motions).map(need).collect()
    }

    pub(crate) fn couplings(&self, motions: &[Motion]) -> Result<Couplings, Singular> {
        let windings =
            self.members
                .iter()
                .zip(motions)
                .enumerate()
                .flat_map(|(index, (member, motion))| {
                    let pose = member.root_pose(&motion.pose);
                    member.coils.iter().map(move |own| Winding {
                        member: index,
                        coil: own.coil.transformed(&pose),
                        resistance_ohm: own.resistance_ohm,
                    })
                });
        Couplings::new(
            windings.collect(),
            &Vec::from_iter(motions.iter().map(|own| own.pose.translation.vector)),
            self.params.model,
        )
    }

    pub(crate) fn limits_a(&self) -> Vec<f64> {
        self.members
            .iter()
            .flat_map(|member| &member.coils)
            .map(|own| own.max_current_a)
            .collect()
    }

    /// From the first member to the second.
    pub fn line(motions: &[Motion]) -> Vec3 {
        (motions[1].pose.translation.vector - motions[0].pose.translation.vector)
            .try_normalize(0.0)
            .unwrap_or(Vec3::x())
    }

    /// The part of a member's load that is left to its wheels and fans, in its own axes.
    pub(crate) fn remainder(
        &self,
        motions: &[Motion],
        member: usize,
        need: &Wrench,
        of_coils: &Wrench,
    ) -> Wrench {
        let (left, line) = (*need + *of_coils * -1.0, Self::line(motions));
        let force = if self.is_axial() {
            left.force - line * line.dot(&left.force)
        } else {
            Vec3::zeros()
        };
        Wrench { force, ..left }.rotated(&motions[member].pose.rotation.inverse())
    }

    /// Forces that are too great are scaled down together. `more` is met too.
    pub(crate) fn allocate(
        &self,
        couplings: &Couplings,
        motions: &[Motion],
        needs: &[Wrench],
        more: Option<Demand>,
        seed: &mut DMatrix<f64>,
    ) -> Allocation {
        let along = |member: usize, force: Vec3| Demand {
            weights: vec![(
                member,
                Wrench {
                    force,
                    ..Wrench::default()
                },
            )],
            value: force.dot(&needs[member].force),
        };
        let mut demands = if self.is_axial() {
            vec![along(1, Self::line(motions))]
        } else {
            // The first member's force is the reaction to the others'.
            (1..needs.len())
                .flat_map(|member| {
                    [Vec3::x(), Vec3::y(), Vec3::z()].map(|axis| along(member, axis))
                })
                .collect()
        };
        demands.extend(more);
        let (currents, is_met) = couplings.solve(
            &demands,
            if self.params.frequency_hz > 0.0 { 2 } else { 1 },
            seed,
        );
        let uses = currents
            .row_iter()
            .zip(self.limits_a())
            .map(|(own, limit_a)| own.norm_squared() / (limit_a * limit_a));
        let most = uses.fold(0.0, f64::max);
        // A little inside, so that rounding does not clip it.
        let currents = currents / (most * (1.0 + 1e-9)).max(1.0).sqrt();
        Allocation {
            loads: couplings.loads(&currents),
            currents,
            use_of_coils: if is_met { most } else { f64::INFINITY },
        }
    }
}
