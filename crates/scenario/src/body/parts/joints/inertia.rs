//! Judges the mass and inertia of each rigid part, once the links on fixed joints are merged.

use crate::body::draft::BodyDraft;
use lodestone_input::KeyError;
use lodestone_physics::{LinkId, MassError};

/// Refuses a rigid part whose mass is negative. A part whose inertia no body can have gets the
/// nearest that one can, with a warning.
pub(super) fn check_merged_links(draft: &mut BodyDraft) -> Result<(), KeyError> {
    // The mass of a body that is made from a shape is checked with its keys.
    if draft.urdf_file.is_none() {
        return Ok(());
    }
    let urdf = &draft.urdf;
    for (index, part) in draft.body.mechanism.links.iter_mut().enumerate() {
        let mut members = Vec::new();
        for (link, frame) in urdf.links.iter().zip(&draft.body.frames) {
            if frame.link == LinkId(index) {
                members.push(link);
            }
        }
        if let Some(negative) = members.iter().find(|link| link.mass.mass_kg < 0.0) {
            let cause = MassError::Mass(negative.mass.mass_kg);
            if part.mass.mass_kg <= 0.0 || !part.mass.com_m.norm().is_finite() {
                return Err(urdf.error("link", &negative.name, cause).into());
            }
            let cause = "its mass is negative, so it is taken from the links that it is fixed to";
            draft
                .builder
                .warnings
                .insert(urdf.warning("link", &negative.name, cause));
        }
        if let Some(repaired) = part.mass.repaired_inertia() {
            let given = part.mass.inertia_kg_m2;
            let percent = 100.0 * (repaired - given).norm() / given.norm();
            let impossible = members
                .iter()
                .find(|link| link.mass.repaired_inertia().is_some());
            let name = impossible.or(members.first()).map_or("", |link| &link.name);
            let cause = format!(
                "no body can have this inertia, so it is changed by {percent:.2}% to the nearest \
                 that one can"
            );
            draft
                .builder
                .warnings
                .insert(urdf.warning("link", name, cause));
            part.mass.inertia_kg_m2 = repaired;
        }
    }
    Ok(())
}
