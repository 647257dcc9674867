//! A body's further shapes, and which material each of its shapes has.

use super::shapes::ShapeSpec;
use indexmap::IndexMap;
use lodestone_input::{Fault, Under, unknown};
use lodestone_model::check::matches;
use lodestone_model::{Frame, Surfaces, Visual, check_material, find_frame};
use lodestone_physics::contact::{Collider, Material, Shape};
use lodestone_physics::{LinkId, Mechanism};

const MAX_SHAPES: usize = 20_000;

/// What a [`ShapeSpec`] built, in the frame of its link.
pub type Built = (Vec<Collider>, Vec<Visual>);

pub struct Dresser<'a> {
    pub frames: &'a [Frame],
    pub mechanism: &'a mut Mechanism,
    pub of_world: &'a IndexMap<String, Material>,
    pub surfaces: Surfaces,
}

impl Dresser<'_> {
    /// Returns how the further shapes look.
    pub fn dress<'s>(
        &mut self,
        own_material: Option<&String>,
        of_links: &IndexMap<String, String>,
        shapes: impl Iterator<Item = (&'s String, &'s ShapeSpec, Built)>,
    ) -> Result<Vec<Visual>, Fault> {
        for (name, material) in &self.surfaces.materials {
            check_material(material).under(name).under("materials")?;
        }
        own_material
            .map(|name| self.check_known(name))
            .transpose()
            .under("material")?;
        let mut of_parts = vec![0; self.frames.len()];
        for (pattern, name) in of_links {
            let surface = self.surface(name).under(pattern).under("link_materials")?;
            let parts = Vec::from_iter(
                (0..of_parts.len()).filter(|&part| matches(pattern, &self.frames[part].name)),
            );
            if parts.is_empty() {
                find_frame(self.frames, pattern)
                    .under(pattern)
                    .under("link_materials")?;
            }
            parts.into_iter().for_each(|part| of_parts[part] = surface);
        }
        self.mechanism
            .links
            .iter_mut()
            .flat_map(|link| &mut link.colliders)
            .for_each(|own| own.surface = of_parts[own.part]);

        let mut looks = Vec::new();
        for (name, spec, (colliders, visuals)) in shapes {
            let key = |key: &str| format!("shapes.{name}.{key}");
            let part = spec
                .link
                .as_ref()
                .map_or(Ok(0), |link| find_frame(self.frames, link))
                .under(&key("link"))?;
            let surface = spec
                .material
                .as_ref()
                .map_or(Ok(of_parts[part]), |own| self.surface(own))
                .under(&key("material"))?;
            let Frame {
                link,
                link_from_frame,
                ..
            } = &self.frames[part];
            let placed = colliders.iter().map(|own| Collider {
                surface,
                part,
                ..own.moved(link_from_frame)
            });
            self.mechanism.links[link.0].colliders.extend(placed);
            looks.extend(visuals.into_iter().map(|own| Visual { frame: part, ..own }));
        }
        let links = || self.mechanism.links.iter().enumerate();
        if links().map(|link| link.1.colliders.len()).sum::<usize>() > MAX_SHAPES {
            return Err(Fault::new(
                "",
                format!(
                    "a body has at most {} shapes, counting each piece of a mesh",
                    MAX_SHAPES
                ),
            ));
        } else if links().any(|(index, link)| {
            !self.mechanism.is_still(LinkId(index))
                && link.colliders.iter().any(|own| own.shape == Shape::Plane)
        }) {
            return Err(Fault::new(
                "",
                "a plane has no end, so it must be on the root link of a body that is `fixed`",
            ));
        }
        Ok(looks)
    }

    fn check_known(&self, name: &str) -> Result<(), String> {
        let mut known = self
            .of_world
            .keys()
            .chain(self.surfaces.materials.keys())
            .map(String::as_str);
        if known.clone().any(|own| own == name) {
            Ok(())
        } else {
            Err(unknown("material", name, &mut known))
        }
    }

    /// The body's own material is surface 0.
    fn surface(&mut self, name: &str) -> Result<usize, String> {
        self.check_known(name)?;
        let names = &mut self.surfaces.further;
        Ok(
            1 + names.iter().position(|own| own == name).unwrap_or_else(|| {
                names.push(name.into());
                names.len() - 1
            }),
        )
    }
}
