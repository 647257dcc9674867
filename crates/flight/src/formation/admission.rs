//! Whether a formation can reach a target, and how fast.

use super::braking::{common_rate, orbital_momentum};
use super::crew::{Crew, Member};
use super::path::{Motion, Path, best_turn};
use super::{Shape, Target};
use lodestone_physics::magnetics::check_wires_clear;
use lodestone_physics::{Pose, Quat, Vec3, Wrench, orbit};
use nalgebra::DMatrix;

/// How far a target in the world may put the centre of mass from where it is, and how fast that may drift.
const CENTRE_SLACK_M: f64 = 0.005;
const CENTRE_SLACK_M_S: f64 = 1e-5;
/// Of coils, actuators or wheel momentum, just to hold a shape. The rest is for corrections.
const MOST_TO_HOLD: f64 = 0.95;
/// A shape whose torque would fill the wheels sooner is refused.
const LEAST_HOLD_S: f64 = 600.0;
const DURATIONS_S: [f64; 2] = [2.0, 1e5];
const LOAD_SAMPLES: u32 = 10;
const ROOM_SAMPLES: u32 = 60;

/// Shares of what the coils, the actuators and the wheels' momentum allow.
type Uses = [f64; 3];

/// With how long its shape can be held before the wheels are full. The error is why it cannot be done.
pub fn plan(crew: &Crew, target: &Target) -> Result<(Path, f64), String> {
    check_hardware(crew)?;
    let (centre, now) = crew.motions();
    let (from, (to, turn)) = (
        Vec::from_iter(now.iter().map(|own| own.pose)),
        goal_poses(crew, target, centre, &now)?,
    );
    let mut path = Path::new(&from, &to, turn, common_rate(crew, &now), target.spin_rad_s);
    path.duration_s = DURATIONS_S[0];
    let (mut seed, held) = (DMatrix::zeros(0, 0), path.at(2.0 * path.duration_s));
    check_room(crew, &held, "in that shape")?;
    let at_end = uses(crew, &now, &held, &mut seed);
    let filled_s = check_holding(crew, &held, at_end)?;

    // A move may take its share of what holding leaves. Loads fall as the square of its duration, and momentum as that.
    let at_start = uses(crew, &now, &path.at(-1.0), &mut seed);
    let base = [0, 1, 2].map(|kind| at_start[kind].max(at_end[kind]).min(MOST_TO_HOLD));
    loop {
        let samples =
            (0..LOAD_SAMPLES).map(|sample| (f64::from(sample) + 0.5) / f64::from(LOAD_SAMPLES));
        let slower = samples.flat_map(|share| {
            let uses = uses(crew, &now, &path.at(share * path.duration_s), &mut seed);
            let excess = |kind: usize| {
                (uses[kind] - base[kind]).max(0.0) / (crew.params.plan_share * (1.0 - base[kind]))
            };
            [excess(0).sqrt(), excess(1).sqrt(), excess(2)]
        });
        let slower = slower.fold(0.0, f64::max);
        if slower <= 1.0 {
            break;
        }
        path.duration_s *= (1.02 * slower).clamp(1.1, 100.0);
        if path.duration_s > DURATIONS_S[1] {
            return Err(format!(
                "the coils are too weak for the way there, or for how the members move now: it would take over {} s",
                DURATIONS_S[1]
            ));
        }
    }
    // Members that touch now need some of the way to get clear.
    let first = if crew.holds.is_empty() && check_room(crew, &now, "").is_ok() {
        1
    } else {
        ROOM_SAMPLES / 5
    };
    let mut on_the_way = (first..ROOM_SAMPLES)
        .map(|sample| path.at(path.duration_s * f64::from(sample) / f64::from(ROOM_SAMPLES)));
    on_the_way
        .try_for_each(|motions| check_room(crew, &motions, "on the way; go by another shape"))?;
    Ok((path, filled_s))
}

fn check_hardware(crew: &Crew) -> Result<(), String> {
    let lacking = |has: fn(&Member) -> bool| {
        crew.members
            .iter()
            .find(|member| !has(member))
            .map(|member| member.name)
    };
    match (
        lacking(|own| own.has_three_coils()),
        lacking(|own| own.vehicle.is_some()),
    ) {
        (Some(name), _) if crew.members.len() > 2 => Err(format!(
            "{name} has no coils along three axes, so it can fly only in a pair"
        )),
        (Some(weak), Some(name)) => Err(format!(
            "{weak} has no coils along three axes, so the pair needs fans for shear, and {name} has none"
        )),
        _ => {
            lacking(|own| own.has_three_wheels() || own.vehicle.is_some()).map_or(Ok(()), |name| {
                Err(format!(
                    "{name} needs three wheels, or fans, to hold its attitude"
                ))
            })
        }
    }
}

/// Of the members' centres of mass, from the formation's; and the turn that takes them nearly there.
fn goal_poses(
    crew: &Crew,
    target: &Target,
    [centre, drift]: [Vec3; 2],
    now: &[Motion],
) -> Result<(Vec<Pose>, Quat), String> {
    let origins = Vec::from_iter(
        crew.members
            .iter()
            .map(|member| member.state.pose.translation.vector),
    );
    let wanted = match &target.shape {
        Shape::Range(range_m) => {
            vec![
                Vec3::zeros(),
                (origins[1] - origins[0])
                    .try_normalize(0.0)
                    .unwrap_or(Vec3::x())
                    * *range_m,
            ]
        }
        Shape::Relative(all) | Shape::InWorld(all) => all.clone(),
        Shape::Dock => origins.clone(),
    };
    let centred = |all: &[Vec3]| {
        let mean = crew.mean(all.iter().copied());
        Vec::from_iter(all.iter().map(|own| own - mean))
    };
    let turn = best_turn(&centred(&origins), &centred(&wanted));
    let attitude = |index: usize| {
        let (member, present) = (&crew.members[index], now[index].pose.rotation);
        let axis = turn * present * member.coils[0].coil.axis;
        let line = (wanted[1] - wanted[0]) * axis.dot(&(wanted[1] - wanted[0])).signum();
        target
            .attitudes
            .get(index)
            .copied()
            .flatten()
            .unwrap_or(match crew.is_axial() {
                // A single coil is strongest, and gives no shear, along the line.
                true => Quat::rotation_between(&axis, &line).unwrap_or_default() * turn * present,
                false if target.spin_rad_s == Vec3::zeros() => present,
                false => turn * present,
            })
    };
    let attitudes = Vec::from_iter((0..wanted.len()).map(attitude));
    let centres = Vec::from_iter(
        (0..wanted.len()).map(|own| wanted[own] + attitudes[own] * crew.members[own].mass.com_m),
    );
    let shift_m = (crew.mean(centres.iter().copied()) - centre).norm();
    if matches!(target.shape, Shape::InWorld(_)) && shift_m > CENTRE_SLACK_M {
        let at = format!("{:.3} {:.3} {:.3}", centre.x, centre.y, centre.z);
        return Err(format!(
            "coils cannot move the centre of mass, which is at {at}, and these positions move it by {shift_m:.3} m"
        ));
    } else if matches!(target.shape, Shape::InWorld(_)) && drift.norm() > CENTRE_SLACK_M_S {
        return Err(format!(
            "coils cannot stop the centre of mass, which drifts at {:.2e} m/s; give relative positions",
            drift.norm()
        ));
    } else if matches!(target.shape, Shape::InWorld(_))
        && orbit::acceleration(crew.orbit_rad_s, centre, drift).norm()
            > 3.0 * crew.orbit_rad_s.powi(2) * CENTRE_SLACK_M
    {
        return Err(
            "coils cannot hold the centre of mass off the orbit; give relative positions".into(),
        );
    }
    Ok((
        centred(&centres)
            .into_iter()
            .zip(attitudes)
            .map(|(own, attitude)| Pose::from_parts(own.into(), attitude))
            .collect(),
        turn,
    ))
}

/// The share of what the wheels can hold between them, in those attitudes. Zero if fans can take it away.
fn wheel_share(crew: &Crew, motions: &[Motion], momentum: Vec3) -> f64 {
    let room = |(member, own): (&Member, &Motion)| {
        Some(1.0 / member.share_of_wheels(own.pose.rotation.inverse() * momentum)?)
    };
    let room: Option<f64> = crew.members.iter().zip(motions).map(room).sum();
    room.filter(|_| !crew.is_axial()).map_or(0.0, f64::recip)
}

/// What the wheels are left with, if the members move like this.
fn left_to_wheels(crew: &Crew, now: &[Motion], then: &[Motion]) -> Vec3 {
    let spin = |all: &[Motion]| {
        crew.members
            .iter()
            .zip(all)
            .map(|(member, own)| member.inertia(&own.pose) * own.omega)
            .sum::<Vec3>()
    };
    let stored: Vec3 = crew.members.iter().map(Member::wheel_momentum).sum();
    stored + orbital_momentum(crew, now) + spin(now) - orbital_momentum(crew, then) - spin(then)
}

fn uses(crew: &Crew, now: &[Motion], motions: &[Motion], seed: &mut DMatrix<f64>) -> Uses {
    // Wires that touch are for `check_room` to report.
    let Ok(couplings) = crew.couplings(motions) else {
        return [0.0; 3];
    };
    let needs = crew.needs(motions);
    let given = crew.allocate(&couplings, motions, &needs, None, seed);
    let of_member = |(index, member): (usize, &Member)| {
        member.use_of_actuators(crew.remainder(motions, index, &needs[index], &given.loads[index]))
    };
    let of_actuators = crew
        .members
        .iter()
        .enumerate()
        .map(of_member)
        .fold(0.0, f64::max);
    [
        given.use_of_coils,
        of_actuators,
        wheel_share(crew, motions, left_to_wheels(crew, now, motions)),
    ]
}

/// Returns how long that takes to fill the wheels.
fn check_holding(
    crew: &Crew,
    held: &[Motion],
    [of_coils, of_actuators, of_momentum]: Uses,
) -> Result<f64, String> {
    let torque: Vec3 = crew
        .needs(held)
        .iter()
        .zip(held)
        .map(|(need, own)| own.pose.translation.vector.cross(&need.force))
        .sum();
    let filled_s = (1.0 - of_momentum) / wheel_share(crew, held, torque);
    if crew.is_axial() && !gives_axial_force(crew, held) {
        Err("in those attitudes the coils give no force along the line between them".into())
    } else if of_coils > MOST_TO_HOLD {
        Err(format!(
            "holding that shape takes {:.3} times the force that the coils can give",
            of_coils / MOST_TO_HOLD
        ))
    } else if of_actuators > MOST_TO_HOLD {
        Err(format!(
            "holding that shape takes {:.3} times what the wheels or fans can give",
            of_actuators / MOST_TO_HOLD
        ))
    } else if of_momentum > MOST_TO_HOLD {
        let times = of_momentum / MOST_TO_HOLD;
        Err(format!(
            "coils cannot change the angular momentum, and the difference is {times:.3} times what the wheels can hold"
        ))
    } else if filled_s < LEAST_HOLD_S {
        Err(format!(
            "holding that shape takes a steady torque, which would fill the wheels in {filled_s:.0} s"
        ))
    } else {
        Ok(filled_s)
    }
}

fn gives_axial_force(crew: &Crew, held: &[Motion]) -> bool {
    let Ok(couplings) = crew.couplings(held) else {
        return false;
    };
    let (line, limits_a) = (Crew::line(held), crew.limits_a());
    // A tenth of the strongest force in any direction, within the limits.
    let force = line * (0.1 * couplings.strongest_n(&limits_a)[1]);
    let needs = [-force, force].map(|force| Wrench {
        force,
        ..Default::default()
    });
    force.norm() > 1e-12
        && crew
            .allocate(&couplings, held, &needs, None, &mut DMatrix::zeros(0, 0))
            .use_of_coils
            <= 1.0
}

fn check_room(crew: &Crew, motions: &[Motion], when: &str) -> Result<(), String> {
    let placed = Vec::from_iter(
        crew.members
            .iter()
            .zip(motions)
            .map(|(member, own)| (member, (member.hull)(), member.root_pose(&own.pose))),
    );
    for (index, (b, hull_b, pose_b)) in placed.iter().enumerate() {
        let (now, first_rises_m) = (
            &b.state.pose,
            placed[0].2.translation.z - placed[0].0.state.pose.translation.z,
        );
        let tilt = (pose_b.rotation * now.rotation.inverse() * Vec3::z())
            .xy()
            .norm();
        let rises_m = pose_b.translation.z - now.translation.z - first_rises_m;
        if crew.is_planar && (rises_m.abs() > CENTRE_SLACK_M || tilt > crew.params.settled_rad) {
            return Err(format!(
                "{} would have to leave its air bearing {when}",
                b.name
            ));
        }
        for (a, hull_a, pose_a) in &placed[..index] {
            let mut coils = a
                .coils
                .iter()
                .flat_map(|first| b.coils.iter().map(move |second| (first.coil, second.coil)));
            let cross = coils.any(|(first, second)| {
                check_wires_clear(&first.transformed(pose_a), &second.transformed(pose_b)).is_err()
            });
            if cross || hull_a.touches(pose_a, hull_b, pose_b) {
                return Err(format!("{} and {} would touch {when}", a.name, b.name));
            }
        }
    }
    Ok(())
}
