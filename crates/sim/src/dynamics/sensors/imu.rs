//! A body's gyro and accelerometer. Both measure against inertial space, whatever the world's axes do.

use crate::noise::{Noise, Purpose};
use crate::{Readings, Tick};
use lodestone_flight::{Imu, ImuSample};
use lodestone_model::World;
use lodestone_physics::orbit::WorldFrame;
use lodestone_physics::{BodyId, BodyState, LinkState, Pose, Quat, Vec3, rotation_vector};

/// Up to this turn in one tick, the chord between two states gives the centripetal acceleration to 4e-4 of itself.
const MAX_CHORD_TURN_RAD: f64 = 0.1;

/// Reads every IMU in the world over each step.
#[derive(Clone, Default)]
pub struct Imus {
    /// For each of the tick's readings, how that body's root link began the step.
    starts: Vec<LinkState>,
}

impl Imus {
    /// Gives new bodies that are no robots their first readings. A robot's come with its other sensors.
    pub fn admit(&mut self, world: &World, tick: &mut Tick) {
        for (index, body) in world.present() {
            let Some(imu) = &body.devices.imu else {
                continue;
            };
            if let Err(place) = tick
                .readings
                .binary_search_by_key(&index, |readings| readings.body)
            {
                tick.readings.insert(
                    place,
                    first_readings(world, index, imu, tick.index, &tick.states[index]),
                );
            }
        }
        self.starts.reserve(tick.readings.len());
    }

    pub fn begin_step(&mut self, tick: &Tick) {
        self.starts.clear();
        self.starts.extend(
            tick.readings
                .iter()
                .map(|readings| tick.states[readings.body].root()),
        );
    }

    /// `tick` is the one that the step led to. `thrust_of` gives the force on a body that turned with it, in its axes.
    pub fn end_step(&self, world: &World, tick: &mut Tick, thrust_of: impl Fn(BodyId) -> Vec3) {
        for (readings, before) in tick.readings.iter_mut().zip(&self.starts) {
            if let Some(imu) = world.bodies[readings.body].imu() {
                let after = tick.states[readings.body].root();
                read(
                    world,
                    &imu,
                    tick.index,
                    [before, &after],
                    &thrust_of,
                    readings,
                );
            }
        }
    }
}

/// The readings of a body as it enters the world. No step has shown yet what loads it bears, so it is taken to coast,
/// unless it is fixed or rides on an air bearing.
pub fn first_readings(
    world: &World,
    body: BodyId,
    imu: &Imu,
    tick: u64,
    state: &BodyState,
) -> Readings {
    let mut noise = Noise::new(world, body, tick, Purpose::FirstBias);
    let bias = ImuSample {
        omega: noise.normal() * imu.sensors.gyro_bias_rad_s,
        specific_force: noise.normal() * imu.sensors.accel_bias_m_s2,
    };

    let environment = &world.settings.environment;
    let frame = environment.frame();
    let mechanism = &world.bodies[body].mechanism;
    let mass = mechanism.locked_mass(state);
    let root = state.root();
    let rate = inertial_rate(&frame, &root);
    let (com, com_velocity) = root.point(mass.com_m);
    let free_fall = frame.free_fall(com, com_velocity);
    let (support_world, rate_change) = if mechanism.fixed {
        (-free_fall, Vec3::zeros())
    } else if environment.air_bearing {
        (Vec3::z() * -free_fall.z, Vec3::zeros())
    } else {
        let momentum = mass.inertia_kg_m2 * rate + world.bodies[body].rotor_momentum(state);
        (
            Vec3::zeros(),
            mass.inertia_kg_m2.try_inverse().unwrap_or_default() * momentum.cross(&rate),
        )
    };
    let lever_m = imu.root_from_sensor.translation.vector - mass.com_m;
    let specific_force = root.pose.rotation.inverse_transform_vector(&support_world)
        + rate_change.cross(&lever_m)
        + swing(&frame, &root, lever_m);

    let ideal = ImuSample {
        omega: rate,
        specific_force,
    }
    .rotated(&imu.root_from_sensor.rotation.inverse());
    let sample = ImuSample {
        omega: ideal.omega + bias.omega,
        specific_force: ideal.specific_force + bias.specific_force,
    };
    Readings {
        body,
        imu: sample,
        bias,
        ..Readings::default()
    }
}

/// Takes the means over the tick in which the root link went from `before` to `after`, and lets the biases wander.
fn read(
    world: &World,
    imu: &Imu,
    tick: u64,
    [before, after]: [&LinkState; 2],
    thrust_of: impl Fn(BodyId) -> Vec3,
    readings: &mut Readings,
) {
    let frame = world.settings.environment.frame();
    let step_s = world.tick_s();
    let fastest_rad_s = before
        .omega
        .norm_squared()
        .max(after.omega.norm_squared())
        .sqrt();
    let ideal = if fastest_rad_s * step_s <= MAX_CHORD_TURN_RAD {
        along_chord(&frame, &imu.root_from_sensor, before, after, step_s)
    } else {
        let mechanism = &world.bodies[readings.body].mechanism;
        let com_m = mechanism.root().mass.com_m;
        let mut sample =
            about_centre_of_mass(&frame, &imu.root_from_sensor, com_m, before, after, step_s);
        let thrust_m_s2 = imu.root_from_sensor.rotation.inverse() * thrust_of(readings.body)
            / mechanism.mass_kg();
        sample.specific_force += averaged_away(thrust_m_s2, sample.omega * step_s);
        sample
    };

    let sensors = &imu.sensors;
    let mut noise = Noise::new(world, readings.body, tick, Purpose::Imu);
    let bias = &mut readings.bias;
    readings.imu = ImuSample {
        omega: ideal.omega + bias.omega + noise.normal() * (sensors.gyro_noise / step_s.sqrt()),
        specific_force: ideal.specific_force
            + bias.specific_force
            + noise.normal() * (sensors.accel_noise / step_s.sqrt()),
    };
    bias.omega += noise.normal() * (sensors.gyro_bias_walk * step_s.sqrt());
    bias.specific_force += noise.normal() * (sensors.accel_bias_walk * step_s.sqrt());
}

/// The sensor's change of attitude and of velocity over a step, as an IMU that integrates gives them. A blow within the
/// step counts in full.
fn along_chord(
    frame: &WorldFrame,
    root_from_sensor: &Pose,
    before: &LinkState,
    after: &LinkState,
    step_s: f64,
) -> ImuSample {
    let before = before.carried(root_from_sensor);
    let after = after.carried(root_from_sensor);
    // The attitude at the start, in the world's axes as they stand at the end.
    let start = frame.unturned(before.pose.rotation, step_s);
    let turn = rotation_vector(&(start.inverse() * after.pose.rotation));
    let midway = frame.unturned(before.pose.rotation, 0.5 * step_s) * Quat::new(turn * 0.5);
    let force_world = mean_specific_force(frame, &before, &after, step_s);
    ImuSample {
        omega: turn / step_s,
        specific_force: midway.inverse_transform_vector(&force_world),
    }
}

/// For a body that turns far in one step, where a chord cuts the sensor's circle short and whole turns leave no trace in
/// the attitude. What comes of the turning is the mean of its values at the two ends.
fn about_centre_of_mass(
    frame: &WorldFrame,
    root_from_sensor: &Pose,
    com_m: Vec3,
    before: &LinkState,
    after: &LinkState,
    step_s: f64,
) -> ImuSample {
    let rate_before = inertial_rate(frame, before);
    let rate_after = inertial_rate(frame, after);
    let rate = (rate_before + rate_after) * 0.5;
    let midway =
        frame.unturned(before.pose.rotation, 0.5 * step_s) * Quat::new(rate * (0.5 * step_s));

    let root_from_com = Pose::from(com_m);
    let force_world = mean_specific_force(
        frame,
        &before.carried(&root_from_com),
        &after.carried(&root_from_com),
        step_s,
    );
    let lever_m = root_from_sensor.translation.vector - com_m;
    let specific_force = midway.inverse_transform_vector(&force_world)
        + ((rate_after - rate_before) / step_s).cross(&lever_m)
        + (swing(frame, before, lever_m) + swing(frame, after, lever_m)) * 0.5;
    ImuSample {
        omega: rate,
        specific_force,
    }
    .rotated(&root_from_sensor.rotation.inverse())
}

/// What a mean in world axes lacks of a vector that is fixed in a body, if the body makes this turn meanwhile.
fn averaged_away(vector: Vec3, turn: Vec3) -> Vec3 {
    let Some(axis) = turn.try_normalize(f64::EPSILON) else {
        return Vec3::zeros();
    };
    let half_turn_rad = 0.5 * turn.norm();
    (vector - axis * axis.dot(&vector)) * (1.0 - half_turn_rad.sin() / half_turn_rad)
}

/// The mean acceleration of a frame's origin over a step, less that of free fall along the same path. In world axes.
fn mean_specific_force(
    frame: &WorldFrame,
    before: &LinkState,
    after: &LinkState,
    step_s: f64,
) -> Vec3 {
    let start = before.pose.translation.vector;
    let end = after.pose.translation.vector;
    let gain = after.velocity - before.velocity;
    // The mean of the cubic that has both ends' positions and velocities. Free fall is linear in each.
    let mean_position = (start + end) * 0.5 - gain * (step_s / 12.0);
    gain / step_s - frame.free_fall(mean_position, (end - start) / step_s)
}

/// A link's rate against inertial space, in its own axes.
fn inertial_rate(frame: &WorldFrame, link: &LinkState) -> Vec3 {
    link.pose
        .rotation
        .inverse_transform_vector(&(link.omega + frame.omega()))
}

/// The specific force at `lever_m` from a point of a link, less that at the point, while the link turns steadily: the
/// centripetal and the tidal term. Both vectors are in the link's axes.
fn swing(frame: &WorldFrame, link: &LinkState, lever_m: Vec3) -> Vec3 {
    let rate = inertial_rate(frame, link);
    let tide = link
        .pose
        .rotation
        .inverse_transform_vector(&frame.tide(link.pose.rotation * lever_m));
    rate.cross(&rate.cross(&lever_m)) - tide
}
