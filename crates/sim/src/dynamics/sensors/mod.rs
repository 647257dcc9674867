//! A body's IMU, and a robot's pose fixes and range sensor. They are part of the plant.

mod imu;

pub use imu::Imus;

use crate::Readings;
use crate::noise::{Noise, Purpose};
use lodestone_flight::{Beam, Echo, Fix, Imu, Navigation, Vehicle};
use lodestone_model::World;
use lodestone_physics::contact::Manifold;
use lodestone_physics::step::ContactReport;
use lodestone_physics::{BodyId, BodyState, LinkState, Pose, Quat, Vec3};
use std::collections::VecDeque;

const RANGE_PERIOD_NS: u64 = 100_000_000;
/// A robot that keeps station on its filter is slower.
const STILL_M_S: f64 = 0.005;
/// A robot that a guest flies has no direction of travel below this speed.
const AT_REST_M_S: f64 = 1e-6;
/// The cosine of the greatest turn of the beam through which an echo still counts.
const SAME_WAY_COSINE: f64 = 0.9;

/// What lies behind one robot's pose fixes and ranges.
#[derive(Clone)]
pub struct Rig {
    /// At the start of the tick.
    pub before: LinkState,
    pub beam: Beam,
    pub no_fix_until_tick: u64,
    /// Each with the tick in which it arrives.
    pub fixes: VecDeque<(u64, Fix)>,
    scratch: Manifold,
}

impl Rig {
    /// And its first readings.
    pub fn new(
        world: &World,
        body: BodyId,
        vehicle: &Vehicle,
        tick: u64,
        state: &BodyState,
    ) -> (Self, Readings) {
        let imu = &Imu {
            root_from_sensor: vehicle.body_from_imu,
            sensors: vehicle.params.sensors,
        };
        let rig = Self {
            before: state.root(),
            beam: Beam::WhileMoving,
            no_fix_until_tick: 0,
            fixes: VecDeque::with_capacity(
                world.ticks_in(imu.sensors.fix_delay_s).min(1000) as usize + 1,
            ),
            scratch: Manifold::default(),
        };
        (rig, imu::first_readings(world, body, imu, tick, state))
    }

    /// After the step that led to `tick`. Only the range sensor allocates.
    pub fn read(
        &mut self,
        world: &World,
        tick: u64,
        (states, contacts): (&[BodyState], &ContactReport),
        readings: &mut Readings,
    ) {
        let Some(vehicle) = &world.bodies[readings.body].vehicle else {
            return;
        };
        let now = states[readings.body].root();
        if vehicle.navigation == Navigation::Filter {
            readings.fix = self.read_fix(world, vehicle, tick, readings.body, &now.pose);
        }
        self.read_range(world, vehicle, tick, (states, contacts), readings);
        self.before = now;
    }

    /// Where the range sensor looks, in world axes, if it does.
    fn direction(&self, now: &BodyState) -> Option<Vec3> {
        match self.beam {
            Beam::Along(direction) => Some(direction),
            Beam::WhileMoving => now.velocity_world.try_normalize(STILL_M_S),
            Beam::Always => now
                .velocity_world
                .try_normalize(AT_REST_M_S)
                .or_else(|| Some(now.pose.rotation * Vec3::x())),
        }
    }

    fn read_range(
        &mut self,
        world: &World,
        vehicle: &Vehicle,
        tick: u64,
        (states, contacts): (&[BodyState], &ContactReport),
        readings: &mut Readings,
    ) {
        let now = &states[readings.body];
        let beam = if world.settings.environment.range_sensing {
            self.direction(now)
        } else {
            None
        };
        let last_beam = std::mem::replace(&mut readings.beam, beam);
        let Some(direction) = beam else {
            readings.echo = None;
            return;
        };
        let has_turned = last_beam.is_none_or(|last| last.dot(&direction) < SAME_WAY_COSINE);
        if has_turned || world.is_due(tick, RANGE_PERIOD_NS) {
            let carried =
                contacts.latched_to(readings.body, |body| world.bodies[body].mechanism.fixed);
            let reach_m = vehicle.params.sensors.range_m;
            readings.echo = self.look(world, (readings.body, &carried), states, direction, reach_m);
        } else if let Some(echo) = &mut readings.echo {
            // Between two looks, it counts the way that it has come.
            let gone = now.position() - self.before.pose.translation.vector;
            echo.range_m = (echo.range_m - gone.dot(&echo.direction)).max(0.0);
        }
    }

    fn read_fix(
        &mut self,
        world: &World,
        vehicle: &Vehicle,
        tick: u64,
        body: BodyId,
        truth: &Pose,
    ) -> Option<Fix> {
        let sensors = &vehicle.params.sensors;
        if world.is_due(tick, ((sensors.fix_period_s * 1e9).round() as u64).max(1))
            && tick >= self.no_fix_until_tick
        {
            let mut noise = Noise::new(world, body, tick, Purpose::Fix);
            let position = truth.translation.vector + noise.normal() * sensors.fix_position_m;
            let pose = Pose::from_parts(
                position.into(),
                truth.rotation * Quat::new(noise.normal() * sensors.fix_attitude_rad),
            );
            let fix = (
                tick + world.ticks_in(sensors.fix_delay_s),
                Fix {
                    time_s: world.time_s(tick),
                    pose,
                },
            );
            self.fixes
                .extend((!noise.happens(sensors.fix_dropout)).then_some(fix));
        }
        let arrived = self.fixes.iter().take_while(|fix| fix.0 <= tick).count();
        self.fixes.drain(..arrived).next_back().map(|fix| fix.1)
    }

    /// Its beam is as wide as the robot, so it finds what the robot would touch. What is latched to it is not in its way.
    fn look(
        &mut self,
        world: &World,
        (body, carried): (BodyId, &[BodyId]),
        states: &[BodyState],
        direction: Vec3,
        mut reach_m: f64,
    ) -> Option<Echo> {
        let (own, mut nearest) = (world.bodies[body].mechanism.shapes(&states[body]), None);
        let speed = states[body].velocity_world.dot(&direction).max(0.0);
        for (index, other) in world
            .present()
            .filter(|(index, other)| *index != body && other.collide && !carried.contains(index))
        {
            // What moves is also met along the relative motion. Of that way, half at least is the robot's to stop in.
            let closing = Some(direction * speed - states[index].velocity_world)
                .filter(|_| states[index].velocity_world.norm() > STILL_M_S)
                .and_then(|closing| {
                    Some((
                        closing.try_normalize(STILL_M_S)?,
                        (speed / closing.norm()).max(0.5),
                    ))
                });
            for shape in other.mechanism.shapes(&states[index]) {
                let ways = own.iter().flat_map(|own| {
                    [(direction, 1.0)]
                        .into_iter()
                        .chain(closing)
                        .map(move |way| (own, way))
                });
                let ranges = ways.filter_map(|(own, (way, share))| {
                    Some(share * own.sweep(way, reach_m / share, &shape, &mut self.scratch)?)
                });
                if let Some(range_m) = ranges.reduce(f64::min) {
                    nearest = Some(Echo {
                        range_m,
                        direction,
                        bounds: shape.bounds(),
                        is_robot: other.vehicle.is_some(),
                    });
                    reach_m = range_m;
                }
            }
        }
        nearest
    }
}
