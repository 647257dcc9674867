//! The forces of an island's patches at the end of an implicit step, as functions of the velocities
//! there, and their derivatives.

use super::friction_term::FrictionTerm;
use super::patch_term::{MIN_SHARE, PatchPoint, PatchTerm};
use super::spatial::{JacobianColumn, Spatial, relative_motion, spatial};
use crate::Vec3;
use crate::contact::FrictionPoint;
use crate::multibody::VelocityModel;
use crate::step::contact_points::IslandContacts;
use crate::step::island_equations::IslandEquations;

/// A bounce need not be resolved if each body has another patch of which it has less than this
/// fraction of the energy.
const MINOR_ENERGY_FRACTION: f64 = 0.05;
/// The error that a step may make in the depth of a bounce, as a fraction of its greatest.
const BOUNCE_ERROR_FRACTION: f64 = 0.01;

/// Where one of the manifold's points belongs. These sort by patch.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct PointEntry {
    patch: usize,
    /// The point's index in the manifold.
    point: usize,
    contact: usize,
    /// The index of its first place of friction.
    first_place: usize,
}

/// The patches of an island as a step begins, and their forces as evaluated last.
#[derive(Clone, Default)]
pub struct PatchForces {
    patches: Vec<PatchTerm>,
    columns: Vec<JacobianColumn>,
    points: Vec<PatchPoint>,
    friction: Vec<FrictionTerm>,
    by_patch: Vec<PointEntry>,
    /// For each member of the island, the most energy that any of its patches has.
    greatest_energies_j: Vec<f64>,
}

impl PatchForces {
    /// Allocates ahead for that many contact points.
    pub fn reserve(&mut self, points: usize) {
        self.patches.reserve(points / 4);
        self.columns.reserve(3 * points);
        self.points.reserve(points);
        self.friction.reserve(2 * points);
        self.by_patch.reserve(points);
        self.greatest_energies_j.reserve(points);
    }

    /// Sets the patches up from the contacts that the island found last, in `state`. `last_dof`
    /// gives the DOF that carries a link of a member.
    pub fn set_up(
        &mut self,
        island: &IslandEquations,
        model: &VelocityModel,
        last_dof: impl Fn(usize, usize) -> Option<usize>,
    ) {
        let contacts = &island.scratch.contacts;
        self.patches.clear();
        self.columns.clear();
        self.points.clear();
        self.friction.clear();
        let gravity = island.input.conditions.frame.gravity_m_s2;
        let mut by_patch = std::mem::take(&mut self.by_patch);
        sort_points_by_patch(contacts, &mut by_patch);
        for entries in by_patch.chunk_by(|a, b| a.patch == b.patch) {
            let patch = &contacts.patches.patches[entries[0].patch];
            let depth_of = |entry: &PointEntry| contacts.manifold.points[entry.point].depth_m;
            let deepest = entries
                .iter()
                .max_by(|a, b| depth_of(a).total_cmp(&depth_of(b)));
            let touching = &contacts.touching[deepest.unwrap_or(&entries[0]).contact];
            let first_column = self.columns.len();
            let last_dofs = touching.sides.map(|side| last_dof(side.member, side.link));
            self.add_columns(model, last_dofs, patch.centre);
            let first_point = self.points.len();
            let first_friction = self.friction.len();
            for entry in entries {
                self.add_point(contacts, entry);
            }
            let normal = contacts.manifold.points[entries[0].point].normal;
            let spin = touching.sides[1].omega - touching.sides[0].omega;
            let mut term = PatchTerm {
                columns: first_column..self.columns.len(),
                points: first_point..self.points.len(),
                friction: first_friction..self.friction.len(),
                material: island.island.shapes[touching.near].material,
                depth_m: patch.depth_m,
                closing_m_s: 0.0,
                curving_m_s2: spin.norm_squared() * touching.size_m,
                mass_kg: 0.0,
                members: touching.sides.map(|side| side.member),
                has_joints: touching
                    .sides
                    .iter()
                    .any(|side| island.input.mechanism(side.body).links.len() > 1),
                gravity_m_s2: gravity.dot(&normal).abs(),
                peak_depth_m: 0.0,
                bounces: false,
                sharing_power: patch.sharing_power,
                sharing_depth_m: 0.0,
                start_weight: 0.0,
                force_n: 0.0,
                stiffness_n_m: 0.0,
            };
            self.measure_approach(model, &mut term);
            self.patches.push(term);
        }
        self.by_patch = by_patch;
        self.judge_bounces(island);
    }

    /// Finds the patches whose bounces must be resolved. One need not be if it would rise by less
    /// than the tolerance, or if each of its moving bodies has a patch with far more energy.
    fn judge_bounces(&mut self, island: &IslandEquations) {
        let tolerance_m = island.input.conditions.contact.fast_tolerance_m();
        let energies_j = &mut self.greatest_energies_j;
        let members = island.scratch.members.iter();
        energies_j.clear();
        energies_j.extend(members.map(|member| if member.can_move() { 0.0 } else { f64::MAX }));
        for patch in &self.patches {
            let energy_j = patch.energy_j();
            for member in patch.members {
                energies_j[member] = energies_j[member].max(energy_j);
            }
        }
        for patch in &mut self.patches {
            let [first_j, second_j] = patch.members.map(|member| energies_j[member]);
            let minor_j = MINOR_ENERGY_FRACTION * first_j.min(second_j);
            let low_j = patch.mass_kg * patch.gravity_m_s2 * tolerance_m;
            patch.judge_bounce(minor_j.max(low_j));
        }
    }

    /// Adds the DOFs that move one link against the other. Those that carry both cancel.
    fn add_columns(&mut self, model: &VelocityModel, last_dofs: [Option<usize>; 2], centre: Vec3) {
        let mut next = last_dofs;
        while next[0] != next[1] {
            let side = usize::from(next[1] > next[0]);
            let Some(index) = next[side] else { break };
            let dof = &model.dofs[index];
            let velocity = dof.slide + dof.turn.cross(&(centre - dof.reference));
            let sign = if side == 1 { 1.0 } else { -1.0 };
            self.columns.push(JacobianColumn {
                dof: index,
                motion: spatial(dof.turn, velocity) * sign,
            });
            next[side] = dof.parent;
        }
    }

    /// Adds one of the manifold's points, with its places of friction.
    fn add_point(&mut self, contacts: &IslandContacts, entry: &PointEntry) {
        let index = entry.point;
        let places = entry.first_place..contacts.touching[entry.contact].friction.end;
        let point = &contacts.manifold.points[index];
        let share = contacts.patches.shares[index];
        let patch = &contacts.patches.patches[share.patch];
        let arm = point.position - patch.centre;
        for place in places.take_while(|place| contacts.friction[*place].point == index) {
            let position = contacts.friction[place].position - patch.centre;
            self.friction.push(FrictionTerm {
                index: place,
                contact: entry.contact,
                place: FrictionPoint {
                    position,
                    ..contacts.friction[place]
                },
                anchor: None,
                limit_n: 0.0,
                demand: Vec3::zeros(),
                offset: Vec3::zeros(),
                gain_s_m: 0.0,
                estimate: Vec3::zeros(),
            });
        }
        self.points.push(PatchPoint {
            index,
            unit_load: spatial(arm.cross(&point.normal), point.normal),
            weight: point.weight.max(1e-9),
            shortfall_m: patch.depth_m - point.depth_m,
            share: share.share,
        });
    }

    fn measure_approach(&self, model: &VelocityModel, patch: &mut PatchTerm) {
        let points = self.points[patch.points.clone()].iter();
        let unit_load: Spatial = points.map(|point| point.unit_load * point.share).sum();
        let mut inverse_mass = 1e-30;
        for column in &self.columns[patch.columns.clone()] {
            let ratio = column.motion.dot(&unit_load);
            patch.closing_m_s -= ratio * model.dofs[column.dof].velocity;
            inverse_mass += ratio * ratio / model.dofs[column.dof].inertia;
        }
        patch.mass_kg = 1.0 / inverse_mass;
    }

    /// Prepares for a step of `step_s` from `state`.
    pub fn begin_step(&mut self, island: &IslandEquations, state: &[f64], step_s: f64) {
        for patch in &mut self.patches {
            patch.begin_step(&self.points[patch.points.clone()], step_s);
        }
        if !island.scratch.anchors.is_empty() {
            self.stretch_anchors(island, state, step_s);
        }
    }

    fn stretch_anchors(&mut self, island: &IslandEquations, state: &[f64], step_s: f64) {
        let contacts = &island.scratch.contacts;
        for term in &mut self.friction {
            let touching = &contacts.touching[term.contact];
            if let Some(entry) = touching.anchor {
                let spring = island.anchor_spring(term.contact, step_s);
                let place = &contacts.friction[term.index];
                let patch = contacts.patches.shares[place.point].patch;
                let centre = contacts.patches.patches[patch].centre;
                let stretch =
                    island
                        .anchor_at(state, entry)
                        .stretch_at(place, centre, touching.size_m);
                term.anchor = Some((stretch * spring.stiffness_n_m, spring.damping_n_s_m));
            }
        }
    }

    /// Returns the two members of the island that each patch lies between.
    pub fn members(&self) -> impl Iterator<Item = [usize; 2]> {
        self.patches.iter().map(|patch| patch.members)
    }

    /// Returns the DOFs that each patch couples.
    pub fn dofs(&self) -> impl Iterator<Item = impl Iterator<Item = usize> + Clone> {
        let columns = |patch: &PatchTerm| self.columns[patch.columns.clone()].iter();
        self.patches
            .iter()
            .map(move |patch| columns(patch).map(|column| column.dof))
    }

    /// Evaluates the forces at the end of a step of `step_s`, and subtracts their impulses from
    /// those of the DOFs. Unless it `updates_loads`, friction keeps the normal forces that it had.
    pub fn subtract_impulses(
        &mut self,
        step_s: f64,
        velocities: &[f64],
        updates_loads: bool,
        impulses: &mut [f64],
    ) {
        for patch in &mut self.patches {
            let columns = &self.columns[patch.columns.clone()];
            let motion = relative_motion(columns, velocities);
            let points = &mut self.points[patch.points.clone()];
            let mut load = patch.evaluate_normal_force(points, step_s, &motion);
            for term in &mut self.friction[patch.friction.clone()] {
                term.place.slip = term.slip(&motion);
                if updates_loads {
                    term.set_load(&patch.material, patch.force_n);
                }
                term.demand = term.offset + term.place.slip * term.gain_s_m;
                term.place.friction = term.demand * (-term.limit_n * term.saturation().0);
                load += term.load(term.place.friction);
            }
            for column in columns {
                impulses[column.dof] -= step_s * column.motion.dot(&load);
            }
        }
    }

    /// Starts the estimates of friction from the forces that were evaluated last.
    pub fn begin_estimates(&mut self) {
        for term in &mut self.friction {
            term.begin_estimate();
        }
    }

    /// Moves the estimates of friction by a Newton step, which is `change` in the velocities.
    pub fn update_estimates(&mut self, change: &[f64]) {
        for patch in &self.patches {
            let motion = relative_motion(&self.columns[patch.columns.clone()], change);
            for term in &mut self.friction[patch.friction.clone()] {
                term.update_estimate(&motion);
            }
        }
    }

    /// Shows `add` the derivatives of the impulses as evaluated last, once for each two DOFs.
    #[inline]
    pub fn add_derivatives(&self, step_s: f64, mut add: impl FnMut(usize, usize, f64)) {
        for patch in &self.patches {
            let points = &self.points[patch.points.clone()];
            let mut damping = patch.normal_derivative(points, step_s);
            for term in &self.friction[patch.friction.clone()] {
                if term.limit_n > MIN_SHARE * patch.force_n {
                    damping += term.derivative();
                }
            }
            damping *= step_s;
            let columns = &self.columns[patch.columns.clone()];
            for (index, column) in columns.iter().enumerate() {
                let load = damping * column.motion;
                for other in &columns[..=index] {
                    add(column.dof, other.dof, other.motion.dot(&load));
                }
            }
        }
    }

    /// Gives the island's contacts the forces that were evaluated last.
    pub fn write_forces(&self, contacts: &mut IslandContacts) {
        contacts.normal_forces_n.clear();
        contacts
            .normal_forces_n
            .resize(contacts.manifold.points.len(), 0.0);
        for patch in &self.patches {
            for point in &self.points[patch.points.clone()] {
                contacts.normal_forces_n[point.index] = patch.force_n * point.share;
            }
        }
        for term in &self.friction {
            let place = &mut contacts.friction[term.index];
            place.normal_force_n = term.place.normal_force_n;
            place.slip = term.place.slip;
            place.friction = term.place.friction;
        }
    }

    /// Returns the longest step from here that resolves every bounce, with `tolerance_m` as the
    /// error that a step may have.
    pub fn max_step_s(&self, tolerance_m: f64) -> f64 {
        let mut max_step_s = f64::INFINITY;
        for patch in &self.patches {
            let allowed_m = patch.allowed_change_m(tolerance_m);
            if patch.bounces {
                max_step_s = max_step_s.min(allowed_m / patch.closing_m_s.abs());
            }
            // The points move on straight lines in a step, and on arcs in truth.
            max_step_s = max_step_s.min((4.0 * allowed_m / patch.curving_m_s2).sqrt());
        }
        max_step_s
    }

    /// Returns the greatest error in the depth of any rigid bodies' bounce, as a multiple of what it may be. It is
    /// that of a step of `step_s`, whose final velocities have the two `estimates`.
    pub fn bounce_error(&self, step_s: f64, estimates: [&[f64]; 2]) -> f64 {
        let mut greatest = 0.0_f64;
        for patch in self
            .patches
            .iter()
            .filter(|patch| patch.bounces && !patch.has_joints)
        {
            let columns = &self.columns[patch.columns.clone()];
            let [first, second] = estimates.map(|velocities| relative_motion(columns, velocities));
            let points = self.points[patch.points.clone()].iter();
            let error_m_s: f64 = points
                .map(|point| point.share * point.unit_load.dot(&(first - second)))
                .sum();
            greatest = greatest
                .max(step_s * error_m_s.abs() / (BOUNCE_ERROR_FRACTION * patch.peak_depth_m));
        }
        greatest
    }

    /// Returns a shorter step, if one of `step_s` that ends here has let a patch sink in unfelt.
    pub fn shorter_step_s(&self, step_s: f64, tolerance_m: f64) -> Option<f64> {
        let shorter_s = |patch: &PatchTerm| {
            let allowed_m = patch.allowed_change_m(tolerance_m);
            let sunk_m = patch.depth_m.min(step_s * patch.closing_m_s);
            (sunk_m > 1.5 * allowed_m)
                .then(|| step_s - (sunk_m - 0.5 * allowed_m) / patch.closing_m_s)
        };
        self.patches.iter().filter_map(shorter_s).reduce(f64::min)
    }
}

/// Lists the points of all contacts, sorted by patch.
fn sort_points_by_patch(contacts: &IslandContacts, sorted: &mut Vec<PointEntry>) {
    sorted.clear();
    for (contact, shapes) in contacts.shapes.iter().enumerate() {
        let mut places = contacts.touching[contact].friction.clone();
        for index in shapes.points.clone() {
            while !places.is_empty() && contacts.friction[places.start].point < index {
                places.start += 1;
            }
            sorted.push(PointEntry {
                patch: contacts.patches.shares[index].patch,
                point: index,
                contact,
                first_place: places.start,
            });
        }
    }
    sorted.sort_unstable();
}
