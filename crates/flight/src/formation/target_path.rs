//! The straight path from a formation's present shape to a target.

use super::context::FormationMotion;
use super::error::FormationRefusal;
use super::path::{FormationPath, best_turn};
use super::{FormationContext, FormationShape, FormationTarget};
use lodestone_physics::{Pose, Quat, Vec3};
use std::f64::consts::PI;

/// How far a target in the world may put the centre of mass from where it is.
const CENTRE_SLACK_M: f64 = 0.005;
/// How fast the centre of mass may drift, for a target in the world.
const CENTRE_SLACK_M_S: f64 = 1e-5;
/// Two shapes are alike if a turn and a change of size leave no more than this share of their
/// squared offsets unexplained.
const UNLIKENESS: f64 = 0.1;
/// A member stays where it is if it moves by less than this share of the formation's size.
const STAYING_SHARE: f64 = 0.01;

/// Returns the paths from the present `motion` to `target`, with their durations still to be chosen.
/// There is one, unless a line of members is to be reversed, which can be done in any plane.
pub fn paths_to(
    context: &FormationContext,
    target: &FormationTarget,
    motion: &FormationMotion,
) -> Result<Vec<FormationPath>, FormationRefusal> {
    let origins = context.origins();
    let wanted = match &target.shape {
        FormationShape::Range(range_m) => {
            let line = (origins[1] - origins[0]).try_normalize(0.0);
            vec![Vec3::zeros(), line.unwrap_or(Vec3::x()) * *range_m]
        }
        FormationShape::Relative(positions) | FormationShape::InWorld(positions) => {
            positions.clone()
        }
        FormationShape::Dock => origins.clone(),
    };
    let centred = |positions: &[Vec3]| {
        let mean = context.mass_mean(positions.iter().copied());
        Vec::from_iter(positions.iter().map(|position| position - mean))
    };
    let [present_m, wanted_m] = [&origins, &wanted].map(|positions| centred(positions));
    let mut turn = best_turn(&present_m, &wanted_m);
    if target.spin_rad_s == Vec3::zeros() && !is_worth_turning(turn, &present_m, &wanted_m) {
        turn = Quat::identity();
    }
    let mut turns = vec![turn];
    if let Some(line) = common_line(&present_m)
        && (turn * line).dot(&line) < -0.99
    {
        turns.extend([PI, 0.5 * PI, -0.5 * PI].map(|roll_rad| turn * Quat::new(line * roll_rad)));
    }
    let with_turn = |turn| path_with_turn(context, target, motion, &wanted, turn);
    turns.into_iter().map(with_turn).collect()
}

/// Returns the direction of the line on which all the offsets lie, if there is one.
fn common_line(offsets_m: &[Vec3]) -> Option<Vec3> {
    let longest_m = offsets_m
        .iter()
        .max_by(|a, b| a.norm().total_cmp(&b.norm()))?;
    let line = longest_m.try_normalize(0.0)?;
    let is_on_line =
        |offset_m: &Vec3| offset_m.cross(&line).norm() < STAYING_SHARE * longest_m.norm();
    offsets_m.iter().all(is_on_line).then_some(line)
}

/// Returns the path to the positions `wanted`, on which the formation makes `turn` as a whole.
fn path_with_turn(
    context: &FormationContext,
    target: &FormationTarget,
    motion: &FormationMotion,
    wanted: &[Vec3],
    turn: Quat,
) -> Result<FormationPath, FormationRefusal> {
    let mut to = Vec::new();
    for (index, member) in context.members.iter().enumerate() {
        let present = member.state.pose.rotation;
        let attitude = if let Some(&Some(attitude)) = target.attitudes.get(index) {
            attitude
        } else if context.is_axial() {
            // A single coil is strongest, and gives no shear, along the line.
            let axis = turn * present * member.coils[0].coil.axis;
            let line = wanted[1] - wanted[0];
            let nearer_way = line * axis.dot(&line).signum();
            Quat::rotation_between(&axis, &nearer_way).unwrap_or_default() * turn * present
        } else if target.spin_rad_s == Vec3::zeros() {
            present
        } else {
            turn * present
        };
        let position = wanted[index] + attitude * member.mass.com_m;
        to.push(Pose::from_parts(position.into(), attitude));
    }
    let centre_m = context.mass_mean(to.iter().map(|pose| pose.translation.vector));
    if matches!(target.shape, FormationShape::InWorld(_)) {
        check_centre(context, motion, centre_m)?;
    }
    for pose in &mut to {
        pose.translation.vector -= centre_m;
    }
    let from: Vec<Pose> = motion.members.iter().map(|member| member.pose).collect();
    let rate_rad_s = context.common_rate(&motion.members);
    Ok(FormationPath::new(
        &from,
        &to,
        turn,
        rate_rad_s,
        target.spin_rad_s,
    ))
}

/// Checks that the centre of mass is at `wanted_m` and will stay there, since coils cannot move it.
fn check_centre(
    context: &FormationContext,
    motion: &FormationMotion,
    wanted_m: Vec3,
) -> Result<(), FormationRefusal> {
    let shift_m = (wanted_m - motion.centre_m).norm();
    let drift_m_s = motion.drift_m_s.norm();
    let frame = &context.frame;
    let tidal = frame.orbit_acceleration(motion.centre_m, motion.drift_m_s);
    if shift_m > CENTRE_SLACK_M {
        let centre_m = motion.centre_m.into();
        Err(FormationRefusal::MovesCentre { centre_m, shift_m })
    } else if drift_m_s > CENTRE_SLACK_M_S {
        Err(FormationRefusal::CentreDrifts { drift_m_s })
    } else if tidal.norm() > 3.0 * frame.omega().norm_squared() * CENTRE_SLACK_M {
        Err(FormationRefusal::CentreOffOrbit)
    } else {
        Ok(())
    }
}

/// Returns whether the formation should make `turn` as a whole on its way from one shape to
/// another. It should if the two are alike, and the turn disturbs no member that could stay.
fn is_worth_turning(turn: Quat, from_m: &[Vec3], to_m: &[Vec3]) -> bool {
    let squares = |offsets_m: &[Vec3]| offsets_m.iter().map(Vec3::norm_squared).sum::<f64>();
    let ends = || from_m.iter().zip(to_m);
    let agreement: f64 = ends().map(|(from, to)| to.dot(&(turn * from))).sum();
    let are_alike = agreement * agreement >= (1.0 - UNLIKENESS) * squares(from_m) * squares(to_m);
    let slack_m = STAYING_SHARE * (squares(from_m) / from_m.len() as f64).sqrt();
    let is_disturbed = |(from, to): (&Vec3, &Vec3)| {
        (to - from).norm() < slack_m && (turn * from - from).norm() > slack_m
    };
    from_m.len() == 2 || (are_alike && !ends().any(is_disturbed))
}
