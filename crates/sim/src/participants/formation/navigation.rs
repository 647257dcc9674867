//! Runs the filters of a formation's satellites, and gives the controller their estimates.
//!
//! Each satellite ranges to one neighbour, and those links form a tree. Its roots are the members
//! that know where they are, or else the first member, whose orbit is taken to be known. That
//! position cancels from the offsets that the controller holds.

use crate::Tick;
use crate::noise::{Noise, NoiseStream};
use crate::sensors::RangingReading;
use lodestone_flight::formation::{Actuation, ExpectedEffect, FormationContext, FormationMember};
use lodestone_flight::{ImuSample, InertialFilter, KnownAcceleration, OffsetFilter};
use lodestone_model::{RangingSpec, World};
use lodestone_physics::{BodyId, LinkState, Pose, Vec3};
use serde::{Deserialize, Serialize};

/// A goal is done when the estimates are within this many of their standard deviations of it.
const SETTLED_SIGMAS: f64 = 3.0;

/// The filters of one formation.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct FormationNavigation {
    /// The members' bodies, in order.
    members: Vec<BodyId>,
    /// The members that have filters. Each comes after the one that it ranges to.
    satellites: Vec<Satellite>,
    /// For each member, the effect of the commands of two ticks ago, which have just acted, and
    /// that of the last tick's.
    expected: Vec<[ExpectedEffect; 2]>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Satellite {
    member: usize,
    inertial: InertialFilter,
    /// The member that it ranges to, and its offset from that.
    ranged: Option<(usize, OffsetFilter)>,
}

/// Returns the position and the velocity of a member's centre of mass.
fn centre(member: &FormationMember) -> [Vec3; 2] {
    member.state.point_motion(member.mass.com_m).into()
}

/// Returns how far off a measured offset may be, along any one axis.
fn offset_noise_m(spec: &RangingSpec, range_m: f64) -> f64 {
    spec.range_noise_m
        .max(range_m * spec.bearing_noise_rad.hypot(spec.attitude_noise_rad))
}

/// Returns a body's IMU sample or its bias in the body's axes.
fn in_body_axes(world: &World, body: BodyId, sample: ImuSample) -> ImuSample {
    let imu = world.bodies[body].imu.as_ref();
    imu.map_or(sample, |imu| sample.rotated(&imu.link_from_sensor.rotation))
}

impl FormationNavigation {
    /// Takes in the measurements of a tick that comes `ticks` after the last. `context` has the
    /// satellites' true states, which are replaced by their estimates. Returns those estimates.
    pub fn update(
        &mut self,
        world: &World,
        tick: &Tick,
        ticks: u64,
        members: &[BodyId],
        context: &mut FormationContext,
    ) -> Vec<(BodyId, LinkState)> {
        if self.members == members {
            self.measure(world, tick, ticks, context);
        } else {
            *self = Self::start(world, tick, members, context);
        }
        let mut variances_m2 = vec![0.0; members.len()];
        let mut estimates = Vec::with_capacity(self.satellites.len());
        for satellite in &self.satellites {
            let mut centre_motion = centre(&context.members[satellite.member]);
            if let Some((neighbour, offset)) = &satellite.ranged {
                let [position_m, velocity_m_s] = centre(&context.members[*neighbour]);
                centre_motion = [
                    position_m + offset.position_m,
                    velocity_m_s + offset.velocity_m_s,
                ];
                variances_m2[satellite.member] = variances_m2[*neighbour] + offset.variance_m2();
            }
            let member = &mut context.members[satellite.member];
            let InertialFilter {
                attitude,
                omega_rad_s,
                ..
            } = satellite.inertial;
            let lever_m = attitude * member.mass.com_m;
            member.state = LinkState {
                pose: Pose::from_parts((centre_motion[0] - lever_m).into(), attitude),
                velocity: centre_motion[1] - omega_rad_s.cross(&lever_m),
                omega: omega_rad_s,
            };
            member.position_noise_m = SETTLED_SIGMAS * f64::sqrt(variances_m2[satellite.member]);
            estimates.push((members[satellite.member], member.state));
        }
        estimates
    }

    /// Notes the effects of this tick's commands.
    pub fn expect(&mut self, actuations: &[Actuation]) {
        for (effects, actuation) in self.expected.iter_mut().zip(actuations) {
            *effects = [effects[1], actuation.expected];
        }
    }

    /// Links each satellite to the nearest member that is already in the tree, as Prim's algorithm
    /// does, and starts its filters.
    fn start(world: &World, tick: &Tick, members: &[BodyId], context: &FormationContext) -> Self {
        let centres = Vec::from_iter(context.members.iter().map(centre));
        let distance_m = |a: usize, b: usize| (centres[a][0] - centres[b][0]).norm();
        let ranging = |member: usize| world.bodies[members[member]].sensors.ranging;
        // Each satellite that is not yet in the tree, with the nearest member that is.
        let mut waiting = Vec::new();
        for member in 0..members.len() {
            if let Some(spec) = ranging(member) {
                let roots = (0..members.len()).filter(|&other| ranging(other).is_none());
                waiting.push((
                    member,
                    spec,
                    roots.min_by(|&a, &b| distance_m(member, a).total_cmp(&distance_m(member, b))),
                ));
            }
        }

        let mut satellites = Vec::with_capacity(waiting.len());
        let link_m = |&(member, _, nearest): &(usize, RangingSpec, Option<usize>)| {
            nearest.map_or(f64::INFINITY, |other| distance_m(member, other))
        };
        while let Some(next) =
            (0..waiting.len()).min_by(|&a, &b| link_m(&waiting[a]).total_cmp(&link_m(&waiting[b])))
        {
            let (member, spec, neighbour) = waiting.remove(next);
            for entry in &mut waiting {
                if distance_m(entry.0, member) < link_m(entry) {
                    entry.2 = Some(member);
                }
            }
            let body = members[member];
            let bias = tick
                .readings_of(body)
                .map(|readings| readings.bias)
                .unwrap_or_default();
            let state = &context.members[member].state;
            let mut noise = Noise::new(world, body, tick.index, NoiseStream::FirstEstimate);
            let ranged = neighbour.map(|other| {
                let [position_m, velocity_m_s] =
                    [0, 1].map(|part| centres[member][part] - centres[other][part]);
                let noise_m = offset_noise_m(&spec, position_m.norm());
                (
                    other,
                    OffsetFilter::start(position_m, velocity_m_s, noise_m, || {
                        noise.normal_vector()
                    }),
                )
            });
            let inertial = InertialFilter::start(
                state.pose.rotation,
                state.omega,
                in_body_axes(world, body, bias),
                &context.frame,
                spec.attitude_noise_rad,
            );
            satellites.push(Satellite {
                member,
                inertial,
                ranged,
            });
        }
        Self {
            members: members.into(),
            satellites,
            expected: vec![Default::default(); members.len()],
        }
    }

    /// Advances the filters to this tick, and corrects those whose measurements are due.
    fn measure(&mut self, world: &World, tick: &Tick, ticks: u64, context: &FormationContext) {
        if self.satellites.is_empty() {
            return;
        }
        let expected =
            |(member, effects): (&FormationMember, &[ExpectedEffect; 2])| KnownAcceleration {
                mean_m_s2: (effects[0].force_n + member.surface_load.force) / member.mass.mass_kg,
                noise_m2_s3: 0.0,
            };
        let mut accelerations =
            Vec::from_iter(context.members.iter().zip(&self.expected).map(expected));
        for Satellite {
            member,
            inertial,
            ranged,
        } in &mut self.satellites
        {
            let id = self.members[*member];
            let body = &world.bodies[id];
            let (Some(spec), Some(imu), Some(readings)) =
                (&body.sensors.ranging, &body.imu, tick.readings_of(id))
            else {
                continue;
            };
            let sample = in_body_axes(world, id, readings.imu);
            accelerations[*member] = inertial.propagate(
                &sample,
                accelerations[*member].mean_m_s2,
                self.expected[*member][0].alpha_rad_s2,
                context.step_s,
                &context.frame,
                &imu.errors,
            );
            let truth = &context.members[*member];
            let mut to_neighbour_m = Vec3::zeros();
            if let Some((neighbour, offset)) = ranged {
                let neighbour_centre = centre(&context.members[*neighbour]);
                offset.propagate(
                    neighbour_centre,
                    [accelerations[*member], accelerations[*neighbour]],
                    context.step_s,
                    &context.frame,
                );
                to_neighbour_m = neighbour_centre[0] - centre(truth)[0];
            }

            if world.was_due_within(tick.index, ticks, (spec.period_s * 1e9).round() as u64) {
                let reading = RangingReading::take(
                    world,
                    id,
                    tick.index,
                    spec,
                    truth.state.pose.rotation,
                    to_neighbour_m,
                );
                inertial.correct(reading.attitude, spec.attitude_noise_rad);
                if let Some((_, offset)) = ranged {
                    let measured_m = -(inertial.attitude * reading.to_neighbour_m);
                    offset.correct(measured_m, offset_noise_m(spec, measured_m.norm()));
                }
            }
        }
    }
}
