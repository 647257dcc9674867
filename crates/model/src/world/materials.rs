//! Turns the materials that settings and bodies name into the law of contact.

use crate::{Body, Settings, World};
use lodestone_input::{KeyError, UnknownName};
use lodestone_physics::contact::{ContactLaw, Material};

impl Settings {
    /// Returns the law of contact between these bodies, with every latch armed.
    pub fn contact_law<'a>(&self, bodies: impl IntoIterator<Item = &'a Body>) -> ContactLaw {
        let mut law = ContactLaw {
            max_substeps: self.contact.max_substeps,
            records_substeps: self.contact.record_substeps,
            halvings: self.contact.halvings,
            tolerance: self.contact.tolerance,
            integrator: self.contact.integrator,
            ..ContactLaw::default()
        };
        // The name of each of the law's materials. Two models may give one name different figures.
        let mut names: Vec<Option<&String>> = Vec::new();
        for body in bodies {
            let first_surface = law.surfaces.len();
            for name in surface_materials(body) {
                let material = self.material_of(body, name);
                let is_same =
                    |index: &usize| names[*index] == name && law.materials[*index] == material;
                let index = (0..names.len()).find(is_same).unwrap_or(names.len());
                if index == names.len() {
                    names.push(name);
                    law.materials.push(material);
                }
                law.surfaces.push(index);
            }
            law.bodies.push(first_surface..law.surfaces.len());
        }
        let indices_of = |name| {
            let names = &names;
            (0..names.len()).filter(move |&index| names[index] == Some(name))
        };
        for (first_name, partners) in &self.material_pairs {
            for (second_name, material) in partners {
                for first in indices_of(first_name) {
                    for second in indices_of(second_name) {
                        law.pairs.push(([first, second], *material));
                    }
                }
            }
        }
        law
    }

    /// Looks a material up among the scenario's, and then among those of the body's model.
    fn material_of(&self, body: &Body, name: Option<&String>) -> Material {
        let named = name.and_then(|name| {
            self.materials
                .get(name)
                .or(body.surfaces.materials.get(name))
        });
        *named.unwrap_or(&self.contact.default_material)
    }
}

/// Returns the name of the material of each surface of a body, or nothing if it does not collide.
fn surface_materials(body: &Body) -> impl Iterator<Item = Option<&String>> {
    let further = body.surfaces.further.iter().map(Some);
    std::iter::once(body.material.as_ref())
        .chain(further)
        .filter(|_| body.collide)
}

impl World {
    /// Checks that `material_pairs` names only materials that the scenario or a model defines.
    pub fn check_material_pairs(&self) -> Result<(), KeyError> {
        let in_models = self
            .bodies
            .iter()
            .flat_map(|body| body.surfaces.materials.keys());
        let known = self
            .settings
            .materials
            .keys()
            .chain(in_models)
            .map(String::as_str);
        for (first, partners) in &self.settings.material_pairs {
            for name in std::iter::once(first).chain(partners.keys()) {
                if known.clone().all(|defined| defined != name) {
                    let cause = UnknownName::new("material", name, known);
                    return Err(KeyError::new(&format!("material_pairs.{first}"), cause));
                }
            }
        }
        Ok(())
    }
}
