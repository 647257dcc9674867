//! Bends the members' ways, so that they pass each other, other bodies and keep-out zones.
//!
//! A member is taken for a ball, and anything else for its bounding box. Each sweep finds the worst
//! point of every encounter, and clears it by the smallest sideways bend. That is a local search,
//! whose result [`Clearance`] must still check.

use super::clearance::{Clearance, Scene};
use super::path::FormationPath;
use crate::Keep;
use lodestone_physics::contact::Bounds;
use lodestone_physics::{Quat, Vec3};

const MAX_SWEEPS: usize = 300;
/// A member passes anything else at this many times its own radius.
const MARGIN: f64 = 1.25;
/// Members also keep this share of the least distance that any two have at the path's ends, since
/// the errors in their forces grow as the fourth power of their nearness.
const SPACING_SHARE: f64 = 0.5;
/// Two members that start or end nearer than those rules allow keep this share of that distance.
const END_SHARE: f64 = 0.98;
/// A bend is this many times what is needed, so that the search comes to an end.
const OVERSHOOT: f64 = 1.05;
/// An encounter is clear when it lacks no more than this share of its distance.
const SLACK: f64 = 0.01;
/// How readily a member gives way that could stay where it is, beside one that moves anyway.
const STAYER_MOBILITY: f64 = 1e-4;

/// One point in time of the path that is being bent.
struct Sample {
    scene: Scene,
    /// The share of the way that is done.
    share: f64,
    /// The attitude in the world of the frame in which the path is given.
    frame: Quat,
}

struct Detours<'a> {
    clearance: &'a Clearance<'a>,
    path: &'a mut FormationPath,
    samples: Vec<Sample>,
    /// How readily each member gives way.
    mobilities: Vec<f64>,
    /// Members that meet head-on pass each other as if they turned about this axis.
    passing_axis: Vec3,
}

/// Bends `path` where it needs that, and returns whether it did.
pub fn bend_round_obstacles(
    clearance: &Clearance,
    path: &mut FormationPath,
    passing_axis: Vec3,
) -> bool {
    let sample = |scene: Scene| Sample {
        share: path.share_done(scene.time_s),
        frame: path.turning_frame(scene.time_s),
        scene,
    };
    let samples = clearance
        .scenes_along(path)
        .into_iter()
        .map(sample)
        .collect();
    let members = 0..clearance.radii_m.len();
    let mobility = |member: usize| {
        let stays = path.travel_m(member).norm() < SLACK * clearance.radii_m[member];
        if stays { STAYER_MOBILITY } else { 1.0 }
    };
    let mobilities = members.clone().map(mobility).collect();
    let mut detours = Detours {
        clearance,
        path,
        samples,
        mobilities,
        passing_axis,
    };

    let pairs = || members.clone().flat_map(|b| (0..b).map(move |a| [a, b]));
    let spacing_m = pairs()
        .map(|pair| detours.end_distance_m(pair))
        .fold(f64::INFINITY, f64::min);
    let boxes = detours.boxes();
    for sweep in 0..MAX_SWEEPS {
        let mut has_bent = false;
        for pair in pairs() {
            has_bent |= detours.part(pair, spacing_m);
        }
        for member in members.clone() {
            for bounds in &boxes {
                has_bent |= detours.go_round(member, bounds);
            }
        }
        if !has_bent {
            return sweep > 0;
        }
        let masses_kg = clearance
            .context
            .members
            .iter()
            .map(|member| member.mass.mass_kg);
        detours
            .path
            .keep_centre(&Vec::from_iter(masses_kg), &detours.mobilities);
    }
    true
}

impl Detours<'_> {
    /// Returns, for each keep-out zone and each obstacle, its box in each sample.
    fn boxes(&self) -> Vec<Vec<Bounds>> {
        let mut boxes = Vec::new();
        for zone in self
            .clearance
            .context
            .zones
            .values()
            .filter(|zone| zone.keep == Keep::Out)
        {
            boxes.push(vec![
                Bounds::between(zone.from_m, zone.to_m);
                self.samples.len()
            ]);
        }
        for (index, obstacle) in self.clearance.obstacles.iter().enumerate() {
            let poses = self
                .samples
                .iter()
                .map(|sample| &sample.scene.obstacle_poses[index]);
            boxes.push(poses.map(|pose| obstacle.hull.bounds(pose)).collect());
        }
        boxes
    }

    fn offset_m(&self, [a, b]: [usize; 2], share: f64) -> Vec3 {
        self.path.position_m(b, share) - self.path.position_m(a, share)
    }

    /// Returns the lesser of two members' distances at the start and at the end.
    fn end_distance_m(&self, [a, b]: [usize; 2]) -> f64 {
        let at_start = self.path.start_m(b) - self.path.start_m(a);
        let at_end = at_start + self.path.travel_m(b) - self.path.travel_m(a);
        at_start.norm().min(at_end.norm())
    }

    /// Bends two members' ways apart if they come too near. Returns whether they did.
    fn part(&mut self, pair @ [a, b]: [usize; 2], spacing_m: f64) -> bool {
        let radii_m = &self.clearance.radii_m;
        let wanted_m = (MARGIN * (radii_m[a] + radii_m[b]))
            .max(SPACING_SHARE * spacing_m)
            .min(END_SHARE * self.end_distance_m(pair));
        let start_m = self.path.start_m(b) - self.path.start_m(a);
        let travel_m = self.path.travel_m(b) - self.path.travel_m(a);
        let heading = travel_m.try_normalize(1e-9).unwrap_or_default();
        let straight_m = start_m + heading * (-start_m.dot(&heading)).clamp(0.0, travel_m.norm());
        if straight_m.norm() - self.path.widest_bend_m(a) - self.path.widest_bend_m(b) >= wanted_m {
            return false;
        }

        let offsets = self
            .samples
            .iter()
            .map(|sample| (sample.share, self.offset_m(pair, sample.share)));
        let nearest = offsets.min_by(|(_, first), (_, second)| {
            first.norm_squared().total_cmp(&second.norm_squared())
        });
        let Some((share, offset_m)) =
            nearest.filter(|(_, offset_m)| offset_m.norm() < (1.0 - SLACK) * wanted_m)
        else {
            return false;
        };
        let along_m = offset_m.dot(&heading);
        let mut sideways_m = offset_m - heading * along_m;
        let lacking_m = (wanted_m * wanted_m - along_m * along_m).sqrt() - sideways_m.norm();
        let mut passing_axis = self.passing_axis;
        if self.clearance.context.is_planar {
            sideways_m.z = 0.0;
            passing_axis = Vec3::z();
        }
        let choices = [
            sideways_m / wanted_m,
            passing_axis.cross(&heading),
            passing_axis.yzx().cross(&heading),
        ];
        let side = choices
            .iter()
            .find_map(|side| side.try_normalize(0.05))
            .unwrap_or_default();
        let push_m = side * (OVERSHOOT * lacking_m / (self.mobilities[a] + self.mobilities[b]));
        self.path.bend(a, share, push_m * -self.mobilities[a]);
        self.path.bend(b, share, push_m * self.mobilities[b]);
        true
    }

    /// Bends a member's way if it enters a box, whose bounds are given for each sample. Returns
    /// whether it did. A member that starts or ends in the box cannot go round it.
    fn go_round(&mut self, member: usize, bounds: &[Bounds]) -> bool {
        let in_world = |sample: &Sample| {
            sample.scene.centre_m + sample.frame * self.path.position_m(member, sample.share)
        };
        let points_m = Vec::from_iter(self.samples.iter().map(in_world));
        let last = points_m.len() - 1;
        let gap_m = |sample: usize| {
            (bounds[sample].min - points_m[sample])
                .sup(&(points_m[sample] - bounds[sample].max))
                .max()
        };
        let radius_m = self.clearance.radii_m[member];
        let wanted_m = (MARGIN * radius_m).min(END_SHARE * gap_m(0).min(gap_m(last)));
        let too_near =
            Vec::from_iter((1..last).filter(|&sample| gap_m(sample) < (1.0 - SLACK) * wanted_m));
        let (Some(&entry), Some(&exit), true) = (too_near.first(), too_near.last(), wanted_m > 0.0)
        else {
            return false;
        };
        let from_box = |sample: usize| points_m[sample] - bounds[sample].min;
        let heading = (from_box(exit + 1) - from_box(entry - 1))
            .try_normalize(0.0)
            .unwrap_or_default();

        // Leave by the face that needs the least bend. One that lies ahead or behind is of no use.
        let zones = self.clearance.zones_for(member);
        let axes = if self.clearance.context.is_planar {
            2
        } else {
            3
        };
        let mut best: Option<(f64, usize, Vec3)> = None;
        for outward in (0..axes).flat_map(|axis| [1.0, -1.0].map(|sign| Vec3::ith(axis, sign))) {
            let depth_at = |sample: usize| {
                let face_m = outward
                    .dot(&bounds[sample].min)
                    .max(outward.dot(&bounds[sample].max));
                face_m + wanted_m - outward.dot(&points_m[sample])
            };
            let by_depth = |a: &usize, b: &usize| depth_at(*a).total_cmp(&depth_at(*b));
            let deepest = too_near.iter().copied().max_by(by_depth).unwrap_or(entry);
            let push_m = outward * depth_at(deepest);
            let cleared_m = points_m[deepest] + push_m;
            let is_allowed = zones.allow(&Bounds::between(cleared_m, cleared_m).grown(radius_m));
            let penalty = if is_allowed { 1.0 } else { 100.0 };
            let cost = penalty * push_m.norm() / (outward.cross(&heading).norm_squared() + 1e-6);
            if best.is_none_or(|(least, ..)| cost < least) {
                best = Some((cost, deepest, push_m));
            }
        }
        let Some((_, sample, push_m)) = best else {
            return false;
        };
        let Sample { share, frame, .. } = self.samples[sample];
        self.path
            .bend(member, share, frame.inverse() * push_m * OVERSHOOT);
        true
    }
}
