//! Whether a path keeps the members clear of each other, of other bodies and of the zones.

use super::context::FormationMotion;
use super::error::{FormationRefusal, PathStage};
use super::path::{FormationPath, MemberMotion};
use super::{FormationContext, FormationMember};
use crate::{Hull, Zones};
use lodestone_physics::magnetics::check_wires_clear;
use lodestone_physics::{LinkState, Pose, Vec3};
use std::f64::consts::TAU;

/// How far a member on an air bearing may be asked to rise against another.
const BEARING_SLACK_M: f64 = 0.005;
/// The fewest and the most points of a path at which its clearances are checked.
const SAMPLES: [f64; 2] = [60.0, 2000.0];
/// A member moves by no more than about this share of its radius between two of those points.
const RADII_PER_SAMPLE: f64 = 0.12;
/// The longest step with which a body's coasting in orbit is predicted.
const COASTING_STEP_S: f64 = 10.0;

/// A body that is no member of the formation, and that the members must not touch.
pub struct Obstacle {
    /// The body's name.
    pub name: String,
    /// The state of the body's root link.
    pub state: LinkState,
    /// Whether the body moves freely. If not, it is taken to stay where it is.
    pub coasts: bool,
    /// The body's collision shapes.
    pub hull: Hull,
}

/// Where everything that the formation cannot steer will be at one time.
pub struct Scene {
    /// The time from now.
    pub time_s: f64,
    /// The position of the formation's centre of mass.
    pub centre_m: Vec3,
    /// The pose of each obstacle.
    pub obstacle_poses: Vec<Pose>,
}

/// The shapes of a formation's members and of the bodies round them.
pub struct Clearance<'a> {
    pub context: &'a FormationContext<'a>,
    pub motion: &'a FormationMotion,
    /// For each member, the radius about its centre of mass that holds its shapes and its coils.
    pub radii_m: Vec<f64>,
    pub obstacles: Vec<Obstacle>,
    hulls: Vec<Hull>,
}

impl<'a> Clearance<'a> {
    /// Gathers the shapes, for a formation that has this `motion` now.
    pub fn new(context: &'a FormationContext<'a>, motion: &'a FormationMotion) -> Self {
        let hulls = Vec::from_iter(context.members.iter().map(|member| (member.hull)()));
        let radius_m = |(member, hull): (&FormationMember, &Hull)| {
            let coils = member.coils.iter().map(|mounted| {
                mounted.coil.centre_m.norm() + mounted.coil.radius_m + mounted.coil.winding_radius_m
            });
            coils.fold(hull.radius_m(), f64::max) + member.mass.com_m.norm()
        };
        Self {
            context,
            motion,
            radii_m: context.members.iter().zip(&hulls).map(radius_m).collect(),
            obstacles: (context.obstacles)(),
            hulls,
        }
    }

    /// Returns the scenes from the start of `path` to its end, so close in time that no member can
    /// pass through another between two of them.
    pub fn scenes_along(&self, path: &FormationPath) -> Vec<Scene> {
        let smallest_m = self.radii_m.iter().copied().fold(f64::INFINITY, f64::min);
        let needed = path.longest_way_m() / (RADII_PER_SAMPLE * smallest_m);
        self.scenes(
            0.0,
            path.duration_s,
            needed.clamp(SAMPLES[0], SAMPLES[1]) as u32,
        )
    }

    /// Returns the scenes at the ends of some equal intervals, and at the start of the first.
    fn scenes(&self, from_s: f64, duration_s: f64, intervals: u32) -> Vec<Scene> {
        let mut centre = [self.motion.centre_m, self.motion.drift_m_s];
        let start = |obstacle: &Obstacle| {
            [
                obstacle.state.pose.translation.vector,
                obstacle.state.velocity,
            ]
        };
        let mut obstacle_states = Vec::from_iter(self.obstacles.iter().map(start));
        let mut scenes: Vec<Scene> = Vec::new();
        for sample in 0..=intervals {
            let time_s = from_s + duration_s * f64::from(sample) / f64::from(intervals);
            let elapsed_s = time_s - scenes.last().map_or(0.0, |scene| scene.time_s);
            self.coast(&mut centre, elapsed_s);
            let mut obstacle_poses = Vec::new();
            for (obstacle, state) in self.obstacles.iter().zip(&mut obstacle_states) {
                if obstacle.coasts {
                    self.coast(state, elapsed_s);
                }
                obstacle_poses.push(Pose::from_parts(
                    state[0].into(),
                    obstacle.state.pose.rotation,
                ));
            }
            scenes.push(Scene {
                time_s,
                centre_m: centre[0],
                obstacle_poses,
            });
        }
        scenes
    }

    /// Advances the position and the velocity of a free point, by the midpoint rule.
    fn coast(&self, [position, velocity]: &mut [Vec3; 2], duration_s: f64) {
        let frame = &self.context.frame;
        let steps = if frame.is_in_orbit() {
            (duration_s / COASTING_STEP_S).ceil()
        } else {
            1.0
        };
        let step_s = duration_s / steps;
        for _ in 0..steps as u32 {
            let mid_position = *position + *velocity * (0.5 * step_s);
            let mid_velocity =
                *velocity + frame.orbit_acceleration(*position, *velocity) * (0.5 * step_s);
            *position += mid_velocity * step_s;
            *velocity += frame.orbit_acceleration(mid_position, mid_velocity) * step_s;
        }
    }

    /// Checks the whole of a path, and one turn of the shape after it if that spins.
    pub fn check_path(&self, path: &FormationPath) -> Result<(), FormationRefusal> {
        let spin_rad_s = path.spin_rad_s(path.duration_s).norm();
        let turn_s = if spin_rad_s > 0.0 {
            (TAU / spin_rad_s).min(path.duration_s)
        } else {
            0.0
        };
        let held = self.scenes(
            path.duration_s,
            turn_s,
            if turn_s > 0.0 { SAMPLES[0] as u32 } else { 1 },
        );
        self.check_surroundings(path, &held, PathStage::AtTarget)?;

        let scenes = self.scenes_along(path);
        // Members that touch now need some of the way to get clear.
        let is_clear_now = self.context.closed_latches.is_empty()
            && self
                .check_members(&self.motion.members, PathStage::OnTheWay)
                .is_ok();
        let first = if is_clear_now { 1 } else { scenes.len() / 5 };
        for scene in &scenes[first..] {
            self.check_members(&path.at(scene.time_s), PathStage::OnTheWay)?;
        }
        self.check_surroundings(path, &scenes, PathStage::OnTheWay)
    }

    /// Checks that at the poses of `motions` no members touch, and none leaves its air bearing.
    pub fn check_members(
        &self,
        motions: &[MemberMotion],
        when: PathStage,
    ) -> Result<(), FormationRefusal> {
        let members = &self.context.members;
        let poses = Vec::from_iter(
            members
                .iter()
                .zip(motions)
                .map(|(member, motion)| member.root_pose(&motion.pose)),
        );
        let rise_m =
            |index: usize| poses[index].translation.z - members[index].state.pose.translation.z;
        for (b, member) in members.iter().enumerate() {
            let turn = poses[b].rotation * member.state.pose.rotation.inverse();
            let is_tilted = (turn * Vec3::z()).xy().norm() > self.context.params.settled_rad;
            let is_lifted = (rise_m(b) - rise_m(0)).abs() > BEARING_SLACK_M;
            if self.context.is_planar && (is_lifted || is_tilted) {
                let name = member.name.into();
                return Err(FormationRefusal::LeavesBearing { name, when });
            }
            for a in 0..b {
                let distance_m = (motions[a].position() - motions[b].position()).norm();
                if distance_m <= self.radii_m[a] + self.radii_m[b]
                    && (wires_touch(&members[a], &poses[a], member, &poses[b])
                        || self.hulls[a].touches(&poses[a], &self.hulls[b], &poses[b]))
                {
                    return Err(FormationRefusal::Collision {
                        first: members[a].name.into(),
                        second: member.name.into(),
                        when,
                    });
                }
            }
        }
        Ok(())
    }

    /// Checks that in `scenes` each member keeps to the zones, and touches no obstacle but one that
    /// it touches now.
    fn check_surroundings(
        &self,
        path: &FormationPath,
        scenes: &[Scene],
        when: PathStage,
    ) -> Result<(), FormationRefusal> {
        if self.obstacles.is_empty() && self.context.zones.is_empty() {
            return Ok(());
        }
        let motions = Vec::from_iter(scenes.iter().map(|scene| path.at(scene.time_s)));
        for (index, member) in self.context.members.iter().enumerate() {
            let hull = &self.hulls[index];
            let in_world = |(scene, motions): (&Scene, &Vec<MemberMotion>)| {
                Pose::from(scene.centre_m) * member.root_pose(&motions[index].pose)
            };
            let poses = Vec::from_iter(scenes.iter().zip(&motions).map(in_world));
            if let Err(violation) = self
                .zones_for(index)
                .check_path(hull, poses.iter().copied())
            {
                let name = member.name.into();
                return Err(FormationRefusal::BreaksZone { name, violation });
            }
            for (other, obstacle) in self.obstacles.iter().enumerate() {
                let reach_m = hull.radius_m() + obstacle.hull.radius_m();
                let touches = |pose: &Pose, obstacle_pose: &Pose| {
                    let distance_m =
                        (pose.translation.vector - obstacle_pose.translation.vector).norm();
                    distance_m <= reach_m && hull.touches(pose, &obstacle.hull, obstacle_pose)
                };
                let will_touch = poses
                    .iter()
                    .zip(scenes)
                    .any(|(pose, scene)| touches(pose, &scene.obstacle_poses[other]));
                if will_touch && !touches(&member.state.pose, &obstacle.state.pose) {
                    return Err(FormationRefusal::Collision {
                        first: member.name.into(),
                        second: obstacle.name.clone(),
                        when,
                    });
                }
            }
        }
        Ok(())
    }

    /// Returns the zones that a member must keep to.
    pub fn zones_for(&self, member: usize) -> Zones<'a> {
        let position = self.context.members[member].state.pose.translation.vector;
        Zones::new(self.context.zones).for_robot_at(position)
    }
}

fn wires_touch(a: &FormationMember, pose_a: &Pose, b: &FormationMember, pose_b: &Pose) -> bool {
    for first in &a.coils {
        let first = first.coil.transformed(pose_a);
        for second in &b.coils {
            if check_wires_clear(&first, &second.coil.transformed(pose_b)).is_err() {
                return true;
            }
        }
    }
    false
}
