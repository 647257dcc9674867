//! A formation's members together: how they move, and which loads and currents that takes.
//!
//! Throughout, `motions` has one entry for each member, in order.

use super::currents::{CoilCouplings, FormationCoil, LoadConstraint};
use super::path::MemberMotion;
use super::{FormationMember, FormationParams};
use crate::LatchName;
use lodestone_physics::magnetics::SingularPose;
use lodestone_physics::orbit::WorldFrame;
use lodestone_physics::{Mat3, Pose, Vec3, Wrench};
use nalgebra::DMatrix;

/// The inputs of the formation controller in one tick.
pub struct FormationContext<'a> {
    /// The formation's members.
    pub members: Vec<FormationMember<'a>>,
    /// The controller's settings.
    pub params: &'a FormationParams,
    /// The simulated time of this tick.
    pub time_s: f64,
    /// The time since the controller last ran.
    pub step_s: f64,
    /// The frame that the members' motions are in.
    pub frame: WorldFrame,
    /// The latches that hold one member to another.
    pub closed_latches: Vec<LatchName>,
    /// Whether the members float on air bearings.
    pub is_planar: bool,
    /// The Earth's magnetic field, in world axes.
    pub field_t: Vec3,
}

/// The present motion of a formation.
pub struct FormationMotion {
    /// The position of the formation's centre of mass, in the world.
    pub centre_m: Vec3,
    /// The velocity of the formation's centre of mass.
    pub drift_m_s: Vec3,
    /// The motion of each member, relative to the formation's centre of mass.
    pub members: Vec<MemberMotion>,
}

/// Currents for a formation's coils, and what they give.
pub struct CurrentAllocation {
    /// The currents, within their limits, with a row for each coil and a column for each channel.
    pub currents: DMatrix<f64>,
    /// The load that the currents put on each member, about its centre of mass.
    pub loads: Vec<Wrench>,
    /// The force that was asked for, as a share of the greatest that the limits allow. It is
    /// infinite if no currents could give it.
    pub coil_use: f64,
}

/// Returns the unit vector from the first member to the second.
pub fn line_of_pair(motions: &[MemberMotion]) -> Vec3 {
    let offset = motions[1].position() - motions[0].position();
    offset.try_normalize(0.0).unwrap_or(Vec3::x())
}

impl FormationContext<'_> {
    /// Returns whether coils give only the force along the line between two members, and fans give
    /// the rest.
    pub(super) fn is_axial(&self) -> bool {
        !self.members.iter().all(FormationMember::has_three_coils)
    }

    fn mass_kg(&self) -> f64 {
        self.members.iter().map(|member| member.mass.mass_kg).sum()
    }

    /// Returns the mean of one vector for each member, weighted by their masses.
    pub(super) fn mass_mean(&self, vectors: impl IntoIterator<Item = Vec3>) -> Vec3 {
        let members = self.members.iter().zip(vectors);
        let moments = members.map(|(member, vector)| vector * member.mass.mass_kg);
        moments.sum::<Vec3>() / self.mass_kg()
    }

    /// Returns the position of each member's origin, in the world.
    pub(super) fn origins(&self) -> Vec<Vec3> {
        let origin = |member: &FormationMember| member.state.pose.translation.vector;
        self.members.iter().map(origin).collect()
    }

    /// Returns the estimated motion of the formation and of its members.
    pub(super) fn motion(&self) -> FormationMotion {
        let mut members = Vec::with_capacity(self.members.len());
        for member in &self.members {
            let (position, velocity) = member.state.point_motion(member.mass.com_m);
            members.push(MemberMotion {
                pose: Pose::from_parts(position.into(), member.state.pose.rotation),
                velocity,
                omega: member.state.omega,
                ..MemberMotion::default()
            });
        }
        let centre_m = self.mass_mean(members.iter().map(MemberMotion::position));
        let drift_m_s = self.mass_mean(members.iter().map(|motion| motion.velocity));
        for motion in &mut members {
            motion.pose.translation.vector -= centre_m;
            motion.velocity -= drift_m_s;
        }
        FormationMotion {
            centre_m,
            drift_m_s,
            members,
        }
    }

    /// Returns the angular momentum of the members' motion about the formation's centre of mass,
    /// without their spins.
    pub(super) fn orbital_momentum(&self, motions: &[MemberMotion]) -> Vec3 {
        let per_kg = |motion: &MemberMotion| motion.position().cross(&motion.velocity);
        self.mass_mean(motions.iter().map(per_kg)) * self.mass_kg()
    }

    /// Returns the angular velocity of a rigid shape that has the members' orbital momentum.
    pub(super) fn common_rate(&self, motions: &[MemberMotion]) -> Vec3 {
        let mut inertia = Mat3::zeros();
        for (member, motion) in self.members.iter().zip(motions) {
            inertia += motion.position().cross_matrix().pow(2) * -member.mass.mass_kg;
        }
        // Members on one line have no inertia about it, and no momentum either.
        inertia += Mat3::identity() * (1e-9 * inertia.norm());
        inertia.try_inverse().unwrap_or_default() * self.orbital_momentum(motions)
    }

    /// Returns the load that each member needs for its motion, about its centre of mass, by the
    /// Newton-Euler equations. The forces add up to zero.
    pub(super) fn required_loads(&self, motions: &[MemberMotion]) -> Vec<Wrench> {
        let specific_force = |motion: &MemberMotion| {
            let position = motion.position();
            motion.accel - self.frame.orbit_acceleration(position, motion.velocity)
        };
        let common = self.mass_mean(motions.iter().map(specific_force));
        let mut loads = Vec::with_capacity(motions.len());
        for (member, motion) in self.members.iter().zip(motions) {
            let inertia = member.inertia(&motion.pose);
            loads.push(Wrench {
                force: (specific_force(motion) - common) * member.mass.mass_kg,
                torque: inertia * motion.alpha + motion.omega.cross(&(inertia * motion.omega)),
            });
        }
        loads
    }

    /// Returns the couplings between the coils, when the members have the poses in `motions`.
    pub(super) fn couplings(
        &self,
        motions: &[MemberMotion],
    ) -> Result<CoilCouplings, SingularPose> {
        let mut coils = Vec::new();
        for (index, (member, motion)) in self.members.iter().zip(motions).enumerate() {
            let pose = member.root_pose(&motion.pose);
            for mounted in &member.coils {
                coils.push(FormationCoil {
                    member: index,
                    coil: mounted.coil.transformed(&pose),
                    resistance_ohm: mounted.resistance_ohm,
                });
            }
        }
        let centres: Vec<Vec3> = motions.iter().map(MemberMotion::position).collect();
        CoilCouplings::new(coils, &centres, self.params.model)
    }

    /// Returns the greatest current of each coil, member by member.
    pub(super) fn current_limits_a(&self) -> Vec<f64> {
        let coils = self.members.iter().flat_map(|member| &member.coils);
        coils.map(|coil| coil.max_current_a).collect()
    }

    /// Returns the part of a member's `required` load that the coils leave to its wheels and fans.
    /// The loads are given in world axes, and the result is in body axes.
    pub(super) fn residual_load(
        &self,
        motions: &[MemberMotion],
        member: usize,
        required: &Wrench,
        coil_load: &Wrench,
    ) -> Wrench {
        let mut residual = *required + *coil_load * -1.0;
        if self.is_axial() {
            let line = line_of_pair(motions);
            residual.force -= line * line.dot(&residual.force);
        } else {
            residual.force = Vec3::zeros();
        }
        residual.rotated(&motions[member].pose.rotation.inverse())
    }

    /// Returns the currents that give the forces in `required`, and meet an `extra` constraint too.
    /// Forces that are too great are scaled down together. `seed` is as for
    /// [`CoilCouplings::solve`].
    pub(super) fn allocate_currents(
        &self,
        couplings: &CoilCouplings,
        motions: &[MemberMotion],
        required: &[Wrench],
        extra: Option<LoadConstraint>,
        seed: &mut DMatrix<f64>,
    ) -> CurrentAllocation {
        let mut constraints = Vec::new();
        let mut constrain_force = |member: usize, axis: Vec3| {
            let weight = Wrench {
                force: axis,
                ..Wrench::default()
            };
            constraints.push(LoadConstraint {
                weights: vec![(member, weight)],
                value: axis.dot(&required[member].force),
            });
        };
        if self.is_axial() {
            constrain_force(1, line_of_pair(motions));
        } else {
            // The first member's force is the reaction to the others'.
            for member in 1..required.len() {
                for axis in [Vec3::x(), Vec3::y(), Vec3::z()] {
                    constrain_force(member, axis);
                }
            }
        }
        if let Some(extra) = extra {
            constraints.push(extra);
        }
        let channels = if self.params.frequency_hz > 0.0 { 2 } else { 1 };
        let (currents, is_met) = couplings.solve(&constraints, channels, seed);

        let mut max_use = 0.0_f64;
        for (current, limit_a) in currents.row_iter().zip(self.current_limits_a()) {
            max_use = max_use.max(current.norm_squared() / (limit_a * limit_a));
        }
        // Stay a little inside the limits, so that rounding does not clip a current.
        let currents = currents / (max_use * (1.0 + 1e-9)).max(1.0).sqrt();
        CurrentAllocation {
            loads: couplings.loads(&currents),
            currents,
            coil_use: if is_met { max_use } else { f64::INFINITY },
        }
    }
}
