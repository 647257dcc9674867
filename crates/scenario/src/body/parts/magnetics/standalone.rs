//! One magnetic part by itself, for calculations that need no body.

use super::coil::CoilSpec;
use super::conductor::{ConductorSpec, MAX_LINK_MODES, UnresolvedConductor};
use super::magnet::MagnetSpec;
use super::rod::RodSpec;
use lodestone_input::{InputError, KeyError, Layer, Layers};
use lodestone_model::check::{MAX_FREQUENCY_HZ, between};
use lodestone_physics::magnetics::{Coil, MagneticPart};

/// The keys that mean something only on a body.
const BODY_KEYS: [&str; 4] = ["link", "housing_radius_m", "max_current_a", "circuit"];

/// A coil with more strips than this takes long to couple.
const FEW_STRIPS: usize = 4;

/// A coil, a magnet, an iron rod or a conductor, in its own frame.
#[derive(Clone)]
pub struct StandalonePart {
    /// The part itself.
    pub part: MagneticPart,
    /// What is left to choose for a conductor.
    unresolved: Option<UnresolvedConductor>,
}

impl StandalonePart {
    /// Reads a part from the keys that it has in a scenario, which tell its kind.
    pub fn read(keys: Layer) -> Result<Self, InputError> {
        let layers = Layers(vec![keys]);
        let tree = layers.merged()?;
        let has = |key: &str| tree.get(key).is_some();
        let locate = |fault: KeyError| layers.locate(&fault);
        if let Some(key) = BODY_KEYS.into_iter().find(|key| has(key)) {
            return Err(locate(KeyError::new(
                key,
                "this has a meaning only on a body",
            )));
        }
        let part = if has("conductivity_s_m") || has("thickness_m") {
            let (conductor, unresolved) = layers
                .parse::<ConductorSpec>()?
                .geometry()
                .map_err(locate)?;
            return Ok(Self {
                part: MagneticPart::Conductor(conductor),
                unresolved: Some(unresolved),
            });
        } else if has("relative_permeability") || has("saturation_t") {
            layers.parse::<RodSpec>()?.geometry().map(MagneticPart::Rod)
        } else if ["remanence_t", "moment_a_m2", "cylinder", "ring", "box"]
            .into_iter()
            .any(has)
        {
            layers
                .parse::<MagnetSpec>()?
                .geometry()
                .map(MagneticPart::Magnet)
        } else {
            layers
                .parse::<CoilSpec>()?
                .geometry()
                .map(MagneticPart::Coil)
        };
        Ok(Self {
            part: part.map_err(locate)?,
            unresolved: None,
        })
    }

    /// Checks the frequency of the currents for some parts. With AC, a magnet has no mean load.
    pub fn check_frequency<'a>(
        mut parts: impl Iterator<Item = &'a Self>,
        frequency_hz: f64,
    ) -> Result<(), KeyError> {
        between("frequency_hz", frequency_hz, 0.0, MAX_FREQUENCY_HZ)?;
        if frequency_hz > 0.0
            && parts.any(|standalone| matches!(standalone.part, MagneticPart::Magnet(_)))
        {
            return Err(KeyError::new(
                "frequency_hz",
                "a magnet's field does not alternate",
            ));
        }
        Ok(())
    }

    /// Chooses a conductor's resolution and layers, for sources in its frame and their frequency.
    pub fn resolve(&mut self, sources: &[Coil], frequency_hz: f64) -> Result<(), KeyError> {
        if let (MagneticPart::Conductor(conductor), Some(unresolved)) =
            (&mut self.part, self.unresolved)
        {
            unresolved.resolve(
                conductor,
                sources,
                frequency_hz,
                MAX_LINK_MODES - conductor.mode_count(),
            );
            unresolved.check(conductor, sources)?;
        }
        Ok(())
    }

    /// Returns whether coupling the part with another can take more than a few milliseconds.
    pub fn is_intricate(&self) -> bool {
        self.part
            .source()
            .is_none_or(|coil| coil.winding().strips.len() > FEW_STRIPS)
    }
}
