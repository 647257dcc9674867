//! One magnetic part by itself, for calculations that need no body.

use super::coil::CoilSpec;
use super::conductor::{ConductorSpec, UnresolvedConductor};
use super::magnet::MagnetSpec;
use super::rod::RodSpec;
use lodestone_input::{InputError, KeyError, Layer, Layers};
use lodestone_physics::magnetics::MagneticPart;

/// The keys that mean something only on a body.
const BODY_KEYS: [&str; 4] = ["link", "housing_radius_m", "max_current_a", "circuit"];

/// Reads a coil, a magnet, an iron rod or a conductor from the keys that it has in a scenario. Those
/// tell which it is. A conductor comes with what is left to choose for it.
pub fn magnetic_part(keys: Layer) -> Result<(MagneticPart, Option<UnresolvedConductor>), InputError> {
    let layers = Layers(vec![keys]);
    let tree = layers.merged()?;
    let has = |key: &str| tree.get(key).is_some();
    let locate = |fault: KeyError| layers.locate(&fault);
    if let Some(key) = BODY_KEYS.into_iter().find(|key| has(key)) {
        return Err(locate(KeyError::new(key, "this has a meaning only on a body")));
    }
    let part = if has("conductivity_s_m") || has("thickness_m") {
        let (conductor, unresolved) = layers.parse::<ConductorSpec>()?.geometry().map_err(locate)?;
        return Ok((MagneticPart::Conductor(conductor), Some(unresolved)));
    } else if has("relative_permeability") || has("saturation_t") {
        layers.parse::<RodSpec>()?.geometry().map(MagneticPart::Rod)
    } else if ["remanence_t", "moment_a_m2", "cylinder", "ring", "box"].into_iter().any(has) {
        layers.parse::<MagnetSpec>()?.geometry().map(MagneticPart::Magnet)
    } else {
        layers.parse::<CoilSpec>()?.geometry().map(MagneticPart::Coil)
    };
    Ok((part.map_err(locate)?, None))
}
