//! A formation's members together: how they move, and which loads and currents that takes.
//!
//! Throughout, `motions` has one entry for each member, in order.

use super::currents::{CoilCouplings, FormationCoil, LoadConstraint};
use super::path::MemberMotion;
use super::{FormationMember, FormationParams, Obstacle};
use crate::{LatchName, Zone};
use indexmap::IndexMap;
use lodestone_physics::magnetics::SingularPose;
use lodestone_physics::orbit::{OrbitingMass, WorldFrame};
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
    /// The world's keep-in and keep-out zones.
    pub zones: &'a IndexMap<String, Zone>,
    /// Lists the bodies that are no members, which is costly and seldom needed.
    pub obstacles: Box<dyn Fn() -> Vec<Obstacle> + 'a>,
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

/// Currents of one frequency for a formation's coils, and what they give.
pub struct CurrentAllocation {
    /// The currents, within their limits, with a row for each coil and a column for each channel.
    pub currents: DMatrix<f64>,
    /// What the currents give and take.
    pub effort: CoilEffort,
}

/// What the currents in a formation's coils give and take.
pub struct CoilEffort {
    /// The load that the currents put on each member, about its centre of mass.
    pub loads: Vec<Wrench>,
    /// The power that each member's coils draw.
    pub heats_w: Vec<f64>,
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
    /// Newton-Euler equations. It allows for the orbit, the air and sunlight. The forces add up to
    /// zero.
    pub(super) fn required_loads(&self, motions: &[MemberMotion]) -> Vec<Wrench> {
        let centre_m = self.mass_mean(self.origins());
        let drift_m_s = self.mass_mean(self.members.iter().map(|member| member.state.velocity));
        let mut loads = Vec::with_capacity(motions.len());
        for (member, motion) in self.members.iter().zip(motions) {
            let inertia = member.inertia(&motion.pose);
            let mass_kg = member.mass.mass_kg;
            let inertial = Wrench {
                force: motion.accel * mass_kg,
                torque: inertia * motion.alpha + motion.omega.cross(&(inertia * motion.omega)),
            };
            let from_orbit = self.frame.orbit_load(&OrbitingMass {
                mass_kg,
                inertia,
                position: centre_m + motion.position(),
                velocity: drift_m_s + motion.velocity,
                omega: motion.omega,
                rotor_momentum: member.wheel_momentum(),
            });
            loads.push(inertial + (from_orbit + member.surface_load) * -1.0);
        }
        let common_m_s2 = loads.iter().map(|load| load.force).sum::<Vec3>() / self.mass_kg();
        for (load, member) in loads.iter_mut().zip(&self.members) {
            load.force -= common_m_s2 * member.mass.mass_kg;
        }
        loads
    }

    /// Returns the couplings between the coils, when the members have the poses in `motions`.
    pub(super) fn couplings(
        &self,
        motions: &[MemberMotion],
    ) -> Result<CoilCouplings, SingularPose> {
        self.couplings_among(0..self.members.len(), motions)
    }

    /// Returns the couplings between some members' coils. They number the members from zero.
    pub(super) fn couplings_among(
        &self,
        members: impl IntoIterator<Item = usize>,
        motions: &[MemberMotion],
    ) -> Result<CoilCouplings, SingularPose> {
        let mut coils = Vec::new();
        let mut centres = Vec::new();
        for index in members {
            let member = &self.members[index];
            let pose = member.root_pose(&motions[index].pose);
            for mounted in &member.coils {
                coils.push(FormationCoil {
                    member: centres.len(),
                    coil: mounted.coil.transformed(&pose),
                    resistance_ohm: member.power_weight_ohm(mounted),
                });
            }
            centres.push(motions[index].position());
        }
        CoilCouplings::new(coils, &centres, self.params.model)
    }

    /// Returns the greatest current of each coil, member by member.
    pub(super) fn current_limits_a(&self) -> Vec<f64> {
        let coils = self.members.iter().flat_map(|member| &member.coils);
        coils
            .map(|coil| coil.limit_a(self.params.frequency_hz))
            .collect()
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
        let mut heats_w = Vec::with_capacity(self.members.len());
        let mut mean_squares = currents.row_iter().map(|current| current.norm_squared());
        for member in &self.members {
            let mut heat_w = 0.0;
            for (coil, mean_square) in member.coils.iter().zip(&mut mean_squares) {
                max_use = max_use.max(mean_square / coil.limit_a(self.params.frequency_hz).powi(2));
                heat_w += coil.heat_w(mean_square);
            }
            max_use = max_use.max(heat_w / member.max_heat_w());
            heats_w.push(heat_w);
        }
        // Stay a little inside the limits, so that rounding does not clip a current.
        let overload = (max_use * (1.0 + 1e-9)).max(1.0);
        let currents = &currents / overload.sqrt();
        let effort = CoilEffort {
            loads: couplings.loads(&currents),
            heats_w: heats_w.iter().map(|heat_w| heat_w / overload).collect(),
            coil_use: if is_met { max_use } else { f64::INFINITY },
        };
        CurrentAllocation { currents, effort }
    }
}
