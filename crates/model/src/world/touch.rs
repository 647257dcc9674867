//! The law of contact that a world's settings and bodies make, and bodies that start inside each other.

use crate::{Body, Settings, World};
use lodestone_input::{Fault, InputErrorKind, Under, unknown};
use lodestone_physics::contact::{ContactLaw, Material};
use lodestone_physics::magnetics::check_wires_clear;
use lodestone_physics::{BodyId, BodyState, with_body_ids};

/// Bodies may start pressed together, as when one rests on the other, but not so that they would be flung apart.
const MAX_START_OVERLAP_M: f64 = 1e-3;
const MAX_FLING_M_S: f64 = 0.05;
/// Any less is rounding.
const NOTICEABLE_OVERLAP_M: f64 = 1e-7;

impl Settings {
    /// With every latch armed.
    pub fn contact_law<'a>(&self, bodies: impl IntoIterator<Item = &'a Body>) -> ContactLaw {
        let (max_substeps, records_substeps) =
            (self.contact.max_substeps, self.contact.record_substeps);
        let mut law = ContactLaw {
            max_substeps,
            records_substeps,
            halvings: self.contact.halvings,
            tolerance: self.contact.tolerance,
            ..ContactLaw::default()
        };
        let mut known: Vec<(Option<&String>, &Material)> = Vec::new();
        for body in bodies {
            let first = law.surfaces.len();
            for name in [body.material.as_ref()]
                .into_iter()
                .chain(body.surfaces.further.iter().map(Some))
                .filter(|_| body.collide)
            {
                let figures = name.and_then(|name| {
                    self.materials
                        .get(name)
                        .or_else(|| body.surfaces.materials.get(name))
                });
                let own = (name, figures.unwrap_or(&self.contact.default_material));
                law.surfaces
                    .push(
                        known
                            .iter()
                            .position(|other| *other == own)
                            .unwrap_or_else(|| {
                                known.push(own);
                                known.len() - 1
                            }),
                    );
            }
            law.bodies.push(first..law.surfaces.len());
        }
        let named = |name| {
            known
                .iter()
                .enumerate()
                .filter(move |own| own.1.0 == Some(name))
                .map(|own| own.0)
        };
        for (first, (second, figures)) in self
            .material_pairs
            .iter()
            .flat_map(|(first, all)| all.iter().map(move |own| (first, own)))
        {
            law.pairs
                .extend(named(first).flat_map(|a| named(second).map(move |b| ([a, b], *figures))));
        }
        law.materials = known.iter().map(|own| *own.1).collect();
        law
    }

    /// Whether a body can be put beside another, as they stand. If they would press on each other, it says how hard.
    pub fn check_apart(
        &self,
        (new, new_state): (&Body, &BodyState),
        (old, state): (&Body, &BodyState),
    ) -> Result<Option<String>, Fault> {
        if (new_state.position() - state.position()).norm() > 1.01 * (new.span_m() + old.span_m()) {
            return Ok(None);
        }
        for a in old.placed_coils(state) {
            if let Some(cause) = new
                .placed_coils(new_state)
                .iter()
                .find_map(|b| check_wires_clear(&a, b).err())
            {
                return Err(Fault::new(
                    "",
                    format!(
                        "the coils of '{}' and '{}' cannot lie like this: {cause}",
                        old.name, new.name
                    ),
                ));
            }
        }
        let can_touch = old.collide && new.collide && !(old.mechanism.fixed && new.mechanism.fixed);
        let overlaps = if can_touch {
            old.mechanism.overlaps(state, &new.mechanism, new_state)
        } else {
            Vec::new()
        };
        let Some(depth_m) = overlaps
            .iter()
            .map(|own| own.0)
            .reduce(f64::max)
            .filter(|own| *own > NOTICEABLE_OVERLAP_M)
        else {
            return Ok(None);
        };
        let law = self.contact_law([old, new]);
        let summed = |of: fn(&Material, f64) -> f64| {
            overlaps
                .iter()
                .map(|own| of(&law.between([BodyId(0), BodyId(1)], own.1), own.0))
                .sum::<f64>()
        };
        let (force_n, masses_kg) = (
            summed(|own, depth_m| own.normal_force(depth_m, 0.0)),
            [old, new].map(|own| own.mechanism.mass_kg()),
        );
        let mass_kg = 1.0 / (1.0 / masses_kg[0] + 1.0 / masses_kg[1]);
        let speed_m_s = (2.0 * summed(Material::stored_j) / mass_kg).sqrt();
        let is_resting =
            force_n <= 2.0 * masses_kg[0].min(masses_kg[1]) * self.environment.gravity_m_s2.norm();
        let (pair, depth_mm) = (
            format!("'{}' would overlap '{}'", new.name, old.name),
            depth_m * 1e3,
        );
        if depth_m > MAX_START_OVERLAP_M {
            Err(Fault::of_kind(
                InputErrorKind::Overlap,
                format!("{pair} by {depth_m:.4} m; move it, or give one `collide: false`"),
            ))
        } else if speed_m_s > MAX_FLING_M_S && !is_resting {
            Err(Fault::of_kind(
                InputErrorKind::Overlap,
                format!(
                    "{pair} by {depth_mm:.4} mm, which would fling them apart at {speed_m_s:.2} m/s; move it, or give one `collide: false`"
                ),
            ))
        } else {
            Ok(Some(format!(
                "'{}' overlaps '{}' by {depth_mm:.4} mm, so they start pressed together with about {force_n:.3} N",
                new.name, old.name
            )))
        }
    }
}

impl World {
    /// Whether `new` can be put among the bodies as they are in `states`. Returns warnings.
    pub fn check_room<'a>(
        &self,
        new: &Body,
        states: impl IntoIterator<Item = &'a BodyState>,
    ) -> Result<Vec<String>, String> {
        self.try_room(new, states).map_err(|fault| fault.cause)
    }

    /// The same, but the refusal keeps its kind.
    pub fn try_room<'a>(
        &self,
        new: &Body,
        states: impl IntoIterator<Item = &'a BodyState>,
    ) -> Result<Vec<String>, Fault> {
        self.check_name_is_free(&new.name).under("")?;
        self.bodies
            .iter()
            .zip(states)
            .filter_map(|old| {
                self.settings
                    .check_apart((new, &new.start.state), old)
                    .transpose()
            })
            .collect()
    }

    /// Whether the body with this index can be put as in `state`, among the others as they are in `states`.
    pub fn check_room_for(
        &self,
        index: BodyId,
        state: &BodyState,
        states: &[BodyState],
    ) -> Result<(), String> {
        let mut others =
            with_body_ids(self.bodies.iter().zip(states)).filter(|(other, _)| *other != index);
        others
            .try_for_each(|(_, old)| {
                self.settings
                    .check_apart((&self.bodies[index], state), old)
                    .map(drop)
            })
            .map_err(|fault| fault.cause)
    }

    /// Each must name materials that the scenario or one of its models defines.
    pub fn check_material_pairs(&self) -> Result<(), Fault> {
        let of_models = || {
            self.bodies
                .iter()
                .flat_map(|body| body.surfaces.materials.keys())
        };
        let known = || {
            self.settings
                .materials
                .keys()
                .chain(of_models())
                .map(String::as_str)
        };
        for (first, all) in &self.settings.material_pairs {
            if let Some(name) = [first]
                .into_iter()
                .chain(all.keys())
                .find(|name| known().all(|own| own != *name))
            {
                return Err(Fault::new(
                    &format!("material_pairs.{first}"),
                    unknown("material", name, known()),
                ));
            }
        }
        Ok(())
    }
}
