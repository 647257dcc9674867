//! Fits a trapezoid to the flight mode, and to what the propulsion can give this inertia.

use crate::planning::{Limits, Trapezoid};
use crate::{FlightMode, Hardware, MoveOptions, Situation};
use lodestone_physics::{Pose, Vec3, Wrench, angle_between};

/// How many times the error at which a move counts as settled a robot on its filter may be off.
const RESIDUE: f64 = 3.0;
/// A move that failed nozzles make this many times slower is one that they cannot fly.
const CRIPPLED: f64 = 10.0;

/// How long the propulsion would take, at its utmost, to take up this momentum in body axes.
fn stopping_s(now: &Situation, stuck: &[Option<f64>], velocity: Vec3, omega: Vec3) -> f64 {
    let momentum = Wrench {
        force: velocity * now.mass.mass_kg,
        torque: now.mass.inertia_kg_m2 * omega,
    };
    1.0 / now
        .vehicle
        .allocator
        .capacity(now.hardware(stuck), &(momentum * -1.0))
}

/// Whether a plan may take the robot to be at rest: the thrust that plans leave spare would stop it
/// within the distance and angle at which a move counts as settled.
pub fn can_depart(now: &Situation, stuck: &[Option<f64>]) -> bool {
    let (planning, state) = (&now.vehicle.params.planner, now.state);
    let (velocity, omega) = (
        state
            .pose
            .rotation
            .inverse_transform_vector(&state.velocity_world),
        state.body_rate(),
    );
    // The controller takes about a second over it, however much thrust there is.
    let coast_s =
        (stopping_s(now, stuck, velocity, omega) / (1.0 - planning.fan_share).max(0.1)).max(1.0);
    velocity.norm() * coast_s <= planning.settled_m
        && omega.norm() * coast_s <= planning.settled_rad
}

/// A bound on how far the robot would go if it began to stop now.
pub fn stopping_m(now: &Situation, stuck: &[Option<f64>]) -> f64 {
    let (params, state) = (&now.vehicle.params, now.state);
    let velocity = state
        .pose
        .rotation
        .inverse_transform_vector(&state.velocity_world);
    // It brakes at its utmost and then lets the damping end it. An echo may be a tenth of a second old.
    let braking_s = stopping_s(now, stuck, velocity, state.body_rate()) / params.planner.fan_share;
    velocity.norm() * (0.5 * braking_s + 1.0 / params.gains.vel_kd.max(0.1) + 0.2)
}

/// `None` if the propulsion can give nothing in some direction that the move needs.
pub fn plan(
    now: &Situation,
    stuck: &[Option<f64>],
    mode: &FlightMode,
    options: &MoveOptions,
    to: Pose,
) -> Option<Trapezoid> {
    let (vehicle, mass, from) = (now.vehicle, &now.mass, now.state.pose);
    let (planning, steady) = (
        &vehicle.params.planner,
        vehicle.propulsion().steady(mode.gear),
    );
    let hardware = Hardware {
        state: &steady,
        ..now.hardware(stuck)
    };
    // The greatest wrench of a plan, as a multiple of what it may use; 1 if it is within that.
    let excess = |plan: &Trapezoid| {
        let wrenches = plan.survey().into_iter().map(|own| {
            own.feed_forward(mass)
                .shifted(vehicle.mass.com_m - mass.com_m)
        });
        let capacities = wrenches.map(|wrench| vehicle.allocator.capacity(hardware, &wrench));
        capacities
            .map(|capacity| 1.0 / (capacity * planning.fan_share))
            .fold(1.0, f64::max)
    };
    let [speed, accel, omega, alpha] = options.limits(mode);
    let share = if options.face_forward {
        1.0
    } else {
        planning.accel_share
    };
    let (mut line, mut turn) = (
        Limits {
            speed,
            accel: accel * share,
        },
        Limits {
            speed: omega,
            accel: alpha * share,
        },
    );

    // Each alone first, so that a hard turn does not slow the cruise of a long line.
    let (unturned, unmoved) = (
        Pose {
            rotation: from.rotation,
            ..to
        },
        Pose {
            rotation: to.rotation,
            ..from
        },
    );
    line.accel /= excess(&Trapezoid::new(from, unturned, line, turn));
    turn.accel /= excess(&Trapezoid::new(from, unmoved, line, turn));
    if now.senses_range && options.check_collisions {
        // No faster than it can stop in what it sees.
        line.speed = line
            .speed
            .min((1.6 * line.accel * vehicle.params.sensors.range_m).sqrt());
    }
    // What is only the last move's error is taken out gently, or its instant of full thrust would slow the whole move.
    let duration_s = Trapezoid::new(from, to, line, turn).duration_s;
    let (distance_m, angle_rad) = (
        (to.translation.vector - from.translation.vector).norm(),
        angle_between(&from.rotation, &to.rotation),
    );
    for (limits, size, settled) in [
        (&mut line, distance_m, planning.settled_m),
        (&mut turn, angle_rad, planning.settled_rad),
    ] {
        if size > 0.0 && size < RESIDUE * settled {
            limits.accel = limits.accel.min(8.0 * size / (duration_s * duration_s));
        }
    }
    // Slowing a whole move k times divides every wrench by k², gyroscopic torque included.
    let slower = excess(&Trapezoid::new(from, to, line, turn)).sqrt();
    let plan = Trapezoid::new(from, to, line.slowed(slower), turn.slowed(slower));
    let when_whole = stuck
        .iter()
        .any(Option::is_some)
        .then(|| self::plan(now, &[], mode, options, to))
        .flatten();
    let longest_s = when_whole.map_or(f64::INFINITY, |whole| CRIPPLED * whole.duration_s.max(1.0));
    (plan.duration_s < longest_s && line.accel > 0.0 && turn.accel > 0.0).then_some(plan)
}
