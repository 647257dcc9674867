//! A robot's IMU, pose fixes and range sensor. They are part of the plant.

use crate::Readings;
use crate::noise::{Noise, Purpose};
use lodestone_flight::{Echo, Fix, ImuSample, Navigation, Vehicle};
use lodestone_model::World;
use lodestone_physics::contact::Manifold;
use lodestone_physics::step::ContactReport;
use lodestone_physics::{BodyState, LinkState, Pose, Quat, Vec3, rotation_vector};
use std::collections::VecDeque;

const RANGE_PERIOD_NS: u64 = 100_000_000;
/// A robot that keeps station on its filter is slower.
const STILL_M_S: f64 = 0.005;

/// What lies behind one robot's readings.
#[derive(Clone)]
pub struct Rig {
    /// At the start of the tick.
    pub before: LinkState,
    pub beam: Option<Vec3>,
    pub no_fix_until_tick: u64,
    /// Each with the tick in which it arrives.
    pub fixes: VecDeque<(u64, Fix)>,
    scratch: Manifold,
}

impl Rig {
    /// And its first readings, which are those of a body that coasts.
    pub fn new(world: &World, body: usize, vehicle: &Vehicle, tick: u64, state: &BodyState) -> (Self, Readings) {
        let (sensors, environment) = (&vehicle.params.sensors, &world.settings.environment);
        let mut noise = Noise::new(world, body, tick, Purpose::FirstBias);
        let bias = ImuSample {
            omega: noise.normal() * sensors.gyro_bias_rad_s,
            specific_force: noise.normal() * sensors.accel_bias_m_s2,
        };
        let support = if environment.air_bearing { Vec3::z() * -environment.gravity_m_s2.z } else { Vec3::zeros() };
        let world_from_imu = state.pose.rotation * vehicle.body_from_imu.rotation;
        let ideal = ImuSample { omega: state.angular_velocity_world, specific_force: support }
            .rotated(&world_from_imu.inverse());
        let imu =
            ImuSample { omega: ideal.omega + bias.omega, specific_force: ideal.specific_force + bias.specific_force };
        let fixes = VecDeque::with_capacity(world.ticks_in(sensors.fix_delay_s).min(1000) as usize + 1);
        let rig = Self { before: state.root(), beam: None, no_fix_until_tick: 0, fixes, scratch: Manifold::default() };
        (rig, Readings { body, imu, bias, ..Readings::default() })
    }

    /// After the step that led to `tick`. Only the range sensor allocates.
    pub fn read(
        &mut self,
        world: &World,
        tick: u64,
        (states, contacts): (&[BodyState], &ContactReport),
        readings: &mut Readings,
    ) {
        let Some(vehicle) = &world.bodies[readings.body].vehicle else { return };
        let now = states[readings.body].root();
        self.read_imu(world, vehicle, tick, &now, readings);
        if vehicle.navigation == Navigation::Filter {
            readings.fix = self.read_fix(world, vehicle, tick, readings.body, &now.pose);
        }
        readings.echo = match self.beam {
            None => None,
            Some(direction) if readings.beam.is_none() || world.is_due(tick, RANGE_PERIOD_NS) => {
                let carried = contacts.latched_to(readings.body, |body| world.bodies[body].mechanism.fixed);
                self.look(world, (readings.body, &carried), states, direction, vehicle.params.sensors.range_m)
            }
            // Between two looks, it counts the way that it has come.
            Some(_) => {
                let gone = now.pose.translation.vector - self.before.pose.translation.vector;
                readings.echo.map(|echo| Echo { range_m: (echo.range_m - gone.dot(&echo.direction)).max(0.0), ..echo })
            }
        };
        (readings.beam, self.before) = (self.beam, now);
    }

    /// The means over the tick, as an IMU that integrates gives them.
    fn read_imu(&self, world: &World, vehicle: &Vehicle, tick: u64, now: &LinkState, readings: &mut Readings) {
        let (sensors, step_s) = (&vehicle.params.sensors, world.tick_s());
        let [before, after] = [&self.before, now].map(|root| root.carried(&vehicle.body_from_imu));
        let turn = rotation_vector(&(before.pose.rotation.inverse() * after.pose.rotation));
        let force_world = (after.velocity - before.velocity) / step_s - world.settings.environment.gravity_m_s2;
        let force = (before.pose.rotation * Quat::new(turn * 0.5)).inverse_transform_vector(&force_world);
        let (mut noise, bias) = (Noise::new(world, readings.body, tick, Purpose::Imu), &mut readings.bias);
        readings.imu = ImuSample {
            omega: turn / step_s + bias.omega + noise.normal() * (sensors.gyro_noise / step_s.sqrt()),
            specific_force: force + bias.specific_force + noise.normal() * (sensors.accel_noise / step_s.sqrt()),
        };
        bias.omega += noise.normal() * (sensors.gyro_bias_walk * step_s.sqrt());
        bias.specific_force += noise.normal() * (sensors.accel_bias_walk * step_s.sqrt());
    }

    fn read_fix(&mut self, world: &World, vehicle: &Vehicle, tick: u64, body: usize, truth: &Pose) -> Option<Fix> {
        let sensors = &vehicle.params.sensors;
        if world.is_due(tick, ((sensors.fix_period_s * 1e9).round() as u64).max(1)) && tick >= self.no_fix_until_tick {
            let mut noise = Noise::new(world, body, tick, Purpose::Fix);
            let position = truth.translation.vector + noise.normal() * sensors.fix_position_m;
            let pose = Pose::from_parts(
                position.into(),
                truth.rotation * Quat::new(noise.normal() * sensors.fix_attitude_rad),
            );
            let fix = (tick + world.ticks_in(sensors.fix_delay_s), Fix { time_s: world.time_s(tick), pose });
            self.fixes.extend((!noise.happens(sensors.fix_dropout)).then_some(fix));
        }
        let arrived = self.fixes.iter().take_while(|fix| fix.0 <= tick).count();
        self.fixes.drain(..arrived).next_back().map(|fix| fix.1)
    }

    /// Its beam is as wide as the robot, so it finds what the robot would touch. What is latched to it is not in its way.
    fn look(
        &mut self,
        world: &World,
        (body, carried): (usize, &[usize]),
        states: &[BodyState],
        direction: Vec3,
        mut reach_m: f64,
    ) -> Option<Echo> {
        let (own, mut nearest) = (world.bodies[body].mechanism.shapes(&states[body]), None);
        let speed = states[body].velocity_world.dot(&direction).max(0.0);
        for (index, other) in
            world.present().filter(|(index, other)| *index != body && other.collide && !carried.contains(index))
        {
            // What moves is also met along the relative motion. Of that way, half at least is the robot's to stop in.
            let closing = Some(direction * speed - states[index].velocity_world)
                .filter(|_| states[index].velocity_world.norm() > STILL_M_S)
                .and_then(|closing| Some((closing.try_normalize(STILL_M_S)?, (speed / closing.norm()).max(0.5))));
            for shape in other.mechanism.shapes(&states[index]) {
                let ways =
                    own.iter().flat_map(|own| [(direction, 1.0)].into_iter().chain(closing).map(move |way| (own, way)));
                let ranges = ways.filter_map(|(own, (way, share))| {
                    Some(share * own.sweep(way, reach_m / share, &shape, &mut self.scratch)?)
                });
                if let Some(range_m) = ranges.reduce(f64::min) {
                    nearest =
                        Some(Echo { range_m, direction, bounds: shape.bounds(), is_robot: other.vehicle.is_some() });
                    reach_m = range_m;
                }
            }
        }
        nearest
    }
}
