//! What a body touches others with: its further shapes, and the material of each shape.

use super::{BodyDraft, Part};
use crate::body::shapes::ShapeSpec;
use crate::checks::{index_of, refuse};
use indexmap::IndexMap;
use lodestone_input::{AtKey, KeyError, Layers};
use lodestone_model::check::matches_pattern;
use lodestone_model::{Visual, check_material, find_frame};
use lodestone_physics::contact::{Collider, Material, Shape};
use lodestone_physics::multibody::SelfCollision;
use lodestone_physics::{LinkId, Mechanism};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

const MAX_SHAPES: usize = 20_000;

/// The shapes and materials with which a body touches others.
#[derive(Deserialize, JsonSchema)]
pub struct SurfaceKeys {
    /// Whether the body touches other bodies.
    collide: bool,
    /// Whether the body's own links touch each other. A link never touches its parent, nor one that
    /// it overlaps at the start.
    self_collide: bool,
    /// The name of the body's contact material. The default is `contact.default_material`.
    material: Option<String>,
    /// A model's contact materials, by name. A scenario's material of the same name wins.
    materials: IndexMap<String, Material>,
    /// The name of a material for single links, by the link's name or by a pattern with one `*`.
    link_materials: IndexMap<String, String>,
    /// Further shapes beside those of the model, by name.
    shapes: IndexMap<String, ShapeSpec>,
}

impl Part for SurfaceKeys {
    fn defaults() -> Value {
        json!({"collide": true, "self_collide": true, "materials": {}, "link_materials": {}, "shapes": {}})
    }

    fn build(&self, draft: &mut BodyDraft) -> Result<(), KeyError> {
        draft.body.collide = self.collide;
        draft.body.material = self.material.clone();
        draft.body.surfaces.materials = self.materials.clone();
        for (name, material) in &self.materials {
            check_material(material).at_key(name).at_key("materials")?;
        }
        if let Some(name) = &self.material {
            check_material_name(name, draft).at_key("material")?;
        }

        let mut frame_surfaces = vec![0; draft.body.frames.len()];
        for (pattern, material) in &self.link_materials {
            let assigned = assign_material(pattern, material, &mut frame_surfaces, draft);
            assigned.at_key(pattern).at_key("link_materials")?;
        }
        for link in &mut draft.body.mechanism.links {
            for collider in &mut link.colliders {
                collider.surface = frame_surfaces[collider.part];
            }
        }
        for (name, spec) in &self.shapes {
            let keys = draft.layers.at("shapes").at(name);
            add_shape(spec, &keys, &frame_surfaces, draft)
                .at_key(name)
                .at_key("shapes")?;
        }
        check_colliders(&draft.body.mechanism)?;
        let body = &mut draft.body;
        if self.collide && self.self_collide && body.mechanism.links.len() > 1 {
            body.mechanism.self_collision =
                SelfCollision::for_start(&body.mechanism, &body.start.state);
        }
        Ok(())
    }
}

fn check_material_name(name: &str, draft: &BodyDraft) -> Result<(), KeyError> {
    let world_names = draft.world.settings.materials.keys();
    let body_names = draft.body.surfaces.materials.keys();
    index_of("material", name, world_names.chain(body_names))?;
    Ok(())
}

/// Returns the index of the body's surface that has this material, adding one if there is none.
/// Surface 0 has the body's `material`.
fn surface_index(material: &str, draft: &mut BodyDraft) -> Result<usize, KeyError> {
    check_material_name(material, draft)?;
    let further = &mut draft.body.surfaces.further;
    if let Some(index) = further.iter().position(|name| name == material) {
        return Ok(index + 1);
    }
    further.push(material.into());
    Ok(further.len())
}

/// Gives a material to each URDF link that `pattern` matches.
fn assign_material(
    pattern: &str,
    material: &str,
    frame_surfaces: &mut [usize],
    draft: &mut BodyDraft,
) -> Result<(), KeyError> {
    let surface = surface_index(material, draft)?;
    let frames = &draft.body.frames;
    if !frames
        .iter()
        .any(|frame| matches_pattern(pattern, &frame.name))
    {
        find_frame(frames, pattern).at_key("")?;
    }
    for (frame, frame_surface) in frames.iter().zip(frame_surfaces) {
        if matches_pattern(pattern, &frame.name) {
            *frame_surface = surface;
        }
    }
    Ok(())
}

fn add_shape(
    spec: &ShapeSpec,
    keys: &Layers,
    frame_surfaces: &[usize],
    draft: &mut BodyDraft,
) -> Result<(), KeyError> {
    let shape = spec.build(keys, &mut draft.builder.models.archive)?;
    let frame = draft.frame_index(&spec.link)?;
    let surface = match &spec.material {
        Some(material) => surface_index(material, draft).at_key("material")?,
        None => frame_surfaces[frame],
    };
    let carrier = &draft.body.frames[frame];
    let link = &mut draft.body.mechanism.links[carrier.link.0];
    for collider in shape.colliders {
        link.colliders.push(Collider {
            surface,
            part: frame,
            ..collider.transformed(&carrier.link_from_frame)
        });
    }
    for visual in shape.visuals {
        draft.body.visuals.push(Visual { frame, ..visual });
    }
    Ok(())
}

fn check_colliders(mechanism: &Mechanism) -> Result<(), KeyError> {
    let links = &mechanism.links;
    if links.iter().map(|link| link.colliders.len()).sum::<usize>() > MAX_SHAPES {
        return refuse("", format!("a body has at most {MAX_SHAPES} shapes"));
    }
    for (index, link) in links.iter().enumerate() {
        let has_plane = link
            .colliders
            .iter()
            .any(|collider| collider.shape == Shape::Plane);
        if has_plane && !mechanism.is_still(LinkId(index)) {
            let cause =
                "a plane has no end, so it must be on the root link of a body that is `fixed`";
            return refuse("", cause);
        }
    }
    Ok(())
}
