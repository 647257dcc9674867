//! A metal wall that carries eddy currents, and the choice of how finely they are followed.

use super::{BodyDraft, link_frame, part_pose};
use crate::checks::refuse;
use lodestone_input::{AtKey, KeyError};
use lodestone_model::check::{between, length};
use lodestone_model::{MountedConductor, World};
use lodestone_physics::Vec3;
use lodestone_physics::magnetics::{Coil, Conductor, ConductorShape};
use schemars::JsonSchema;
use serde::Deserialize;

/// The modes of a conductor that nothing is near.
const USUAL_MODES: usize = 200;
/// The most modes that a conductor is usually given unasked. The cost of a step goes as their square.
const MAX_DEFAULT_MODES: usize = 600;
/// The most modes on one link. Finding them takes a time that goes as their cube.
pub const MAX_LINK_MODES: usize = 2000;
const MAX_LAYERS: usize = 6;
/// The default resolution, as a share of the distance to the nearest coil or magnet.
const RESOLUTION_PER_DISTANCE: f64 = 0.5;
/// A source that is nearer than this share of the resolution has a load that is 10% too weak, or more.
const MIN_DISTANCE_PER_RESOLUTION: f64 = 0.5;
/// At this share the load is right to a few percent.
const RIGHT_DISTANCE_PER_RESOLUTION: f64 = 0.6;
/// A flat conductor's thickness is at most this share of its radius, or of half its shorter side.
const MAX_FLAT_THICKNESS: f64 = 0.5;

/// A wall of metal. Give one of `sphere`, `tube`, `cylinder`, `disc` and `plate`. Each is the surface
/// through the middle of the wall.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ConductorSpec {
    /// The radius of a spherical shell, in m.
    sphere: Option<f64>,
    /// The radius and the length of a tube that has open ends, in m.
    tube: Option<[f64; 2]>,
    /// The radius and the length of a cylindrical shell that has closed ends, in m.
    cylinder: Option<[f64; 2]>,
    /// The radius of a disc across the axis, in m.
    disc: Option<f64>,
    /// The radius of a hole in the disc, in m.
    hole_radius_m: Option<f64>,
    /// The sides of a rectangular plate along the conductor's y and z, in m.
    plate: Option<[f64; 2]>,
    /// The thickness of the wall, in m.
    thickness_m: f64,
    /// The conductivity of the metal, in S/m. That of aluminium alloys is about 2.5e7.
    conductivity_s_m: f64,
    /// The size of the finest eddy that is followed, in m. By default it suits the coils and magnets
    /// that are near at the start.
    resolution_m: Option<f64>,
    /// How many sheets stand for the wall, from 1 to 6. By default they suit its thickness, and its
    /// skin depth at the frequencies that coils start with.
    layers: Option<usize>,
    /// The link that carries the conductor. The default is the root.
    link: Option<String>,
    /// The conductor's centre in its link's frame, in m.
    #[serde(default)]
    #[schemars(with = "[f64; 3]")]
    position_m: Vec3,
    /// The axis of the conductor, which is its x, in its link's frame.
    #[serde(default = "Vec3::x")]
    #[schemars(with = "[f64; 3]")]
    axis: Vec3,
    /// A further turn of the conductor and its axis in the link's frame, as x, y, z, w.
    orientation: Option<[f64; 4]>,
}

/// A conductor's keys that were left to be chosen, once its surroundings are known.
#[derive(Clone, Copy)]
pub struct UnresolvedConductor {
    has_resolution: bool,
    has_layers: bool,
}

impl ConductorSpec {
    pub(super) fn add_to(&self, name: &str, draft: &mut BodyDraft) -> Result<(), KeyError> {
        let frame = link_frame(&self.link, draft)?;
        let (mut conductor, unresolved) = self.geometry()?;
        conductor.link_from_shape = frame.link_from_frame * conductor.link_from_shape;
        let body = &mut draft.body;
        body.conductors.push(MountedConductor {
            name: name.into(),
            link: frame.link,
            conductor,
        });
        let on_link = body.conductors_on(frame.link);
        let modes: usize = on_link.iter().map(Conductor::mode_count).sum();
        if modes > MAX_LINK_MODES {
            let cause = format!(
                "the conductors of one link have at most {MAX_LINK_MODES} modes, and these need \
                 {modes}; give a larger resolution_m or fewer layers"
            );
            return refuse("", cause);
        }
        draft.builder.conductors.push(unresolved);
        Ok(())
    }

    /// Returns the conductor in the frame of its URDF link, resolved as if nothing were near.
    pub(super) fn geometry(&self) -> Result<(Conductor, UnresolvedConductor), KeyError> {
        let shape = self.shape()?;
        let max_thickness_m = shape.least_radius_m()
            * match shape {
                ConductorShape::Disc { .. } | ConductorShape::Plate { .. } => MAX_FLAT_THICKNESS,
                ConductorShape::Sphere { .. }
                | ConductorShape::Tube { .. }
                | ConductorShape::Cylinder { .. } => 2.0,
            };
        let mut conductor = Conductor {
            shape,
            link_from_shape: part_pose(self.position_m, self.orientation, self.axis)?,
            thickness_m: between("thickness_m", self.thickness_m, 1e-9, max_thickness_m)?,
            conductivity_s_m: between("conductivity_s_m", self.conductivity_s_m, 1e-3, 1e12)?,
            resolution_m: 1.0,
            layers: 1,
        };
        conductor.layers = self.layers.unwrap_or(conductor.layers_for(0.0));
        between("layers", conductor.layers as f64, 1.0, MAX_LAYERS as f64)?;
        match (self.resolution_m, shape) {
            (Some(resolution_m), _) => {
                conductor.resolution_m = length("resolution_m", resolution_m)?
            }
            // Whatever passes through a tube is as near as its radius.
            (None, ConductorShape::Tube { radius_m, .. }) => {
                conductor.resolve(0.4 * radius_m, MAX_DEFAULT_MODES)
            }
            (None, _) => conductor.resolve(0.0, USUAL_MODES * conductor.layers.min(2)),
        }
        if conductor.mode_count() > MAX_LINK_MODES {
            let cause = format!(
                "this needs {} modes, and the most is {MAX_LINK_MODES}",
                conductor.mode_count()
            );
            return refuse("resolution_m", cause);
        }
        let unresolved = UnresolvedConductor {
            has_resolution: self.resolution_m.is_some(),
            has_layers: self.layers.is_some(),
        };
        Ok((conductor, unresolved))
    }

    fn shape(&self) -> Result<ConductorShape, KeyError> {
        if self.hole_radius_m.is_some() && self.disc.is_none() {
            return refuse("hole_radius_m", "only a disc has a hole");
        }
        Ok(
            match (self.sphere, self.tube, self.cylinder, self.disc, self.plate) {
                (Some(radius_m), None, None, None, None) => ConductorShape::Sphere {
                    radius_m: length("sphere", radius_m)?,
                },
                (None, Some([radius_m, length_m]), None, None, None) => ConductorShape::Tube {
                    radius_m: length("tube", radius_m)?,
                    length_m: length("tube", length_m)?,
                },
                (None, None, Some([radius_m, length_m]), None, None) => ConductorShape::Cylinder {
                    radius_m: length("cylinder", radius_m)?,
                    length_m: length("cylinder", length_m)?,
                },
                (None, None, None, Some(radius_m), None) => ConductorShape::Disc {
                    radius_m: length("disc", radius_m)?,
                    hole_radius_m: between(
                        "hole_radius_m",
                        self.hole_radius_m.unwrap_or(0.0),
                        0.0,
                        0.999 * radius_m,
                    )?,
                },
                (None, None, None, None, Some([first_m, second_m])) => ConductorShape::Plate {
                    size_m: [length("plate", first_m)?, length("plate", second_m)?],
                },
                _ => {
                    return refuse(
                        "",
                        "a conductor takes one of sphere, tube, cylinder, disc and plate",
                    );
                }
            },
        )
    }
}

impl UnresolvedConductor {
    /// Chooses what was left open, for sources in the conductor's link's frame and their highest
    /// frequency. It adds at most `spare_modes`.
    pub fn resolve(
        self,
        conductor: &mut Conductor,
        sources: &[Coil],
        frequency_hz: f64,
        spare_modes: usize,
    ) {
        let mut resolved = *conductor;
        let max_modes = conductor.mode_count().saturating_add(spare_modes);
        if !self.has_layers {
            resolved.layers = conductor.layers_for(frequency_hz).min(MAX_LAYERS);
        }
        if !self.has_resolution {
            let distance_m = conductor.distance_m(sources);
            let wanted_m = (RESOLUTION_PER_DISTANCE * distance_m).min(conductor.resolution_m);
            resolved.resolve(wanted_m, max_modes.min(MAX_DEFAULT_MODES));
            // More modes are slow, so they are taken only if they make a wrong load right.
            let mut coarsest_right = resolved;
            coarsest_right.resolve(distance_m / RIGHT_DISTANCE_PER_RESOLUTION, usize::MAX);
            let is_wrong = distance_m < MIN_DISTANCE_PER_RESOLUTION * resolved.resolution_m;
            if is_wrong && coarsest_right.mode_count() <= max_modes {
                resolved = coarsest_right;
            }
        }
        if resolved.mode_count() <= max_modes {
            *conductor = resolved;
        }
    }

    /// Refuses a resolution that was left open, if it could not be made fine enough for the sources.
    pub fn check(self, conductor: &Conductor, sources: &[Coil]) -> Result<(), KeyError> {
        let distance_m = conductor.distance_m(sources);
        if self.has_resolution || distance_m >= MIN_DISTANCE_PER_RESOLUTION * conductor.resolution_m
        {
            return Ok(());
        }
        let cause = format!(
            "a coil or a magnet is {distance_m:.4} m from this conductor, which is too large to follow \
             eddies finer than {:.4} m, so their load would be too weak; make it no larger than its \
             eddies reach, or give a resolution_m",
            conductor.resolution_m
        );
        refuse("", cause)
    }
}

/// Resolves each conductor of a world that is about to begin. `unresolved` has an entry for each, in
/// the order of the bodies.
pub fn resolve_conductors(
    world: &mut World,
    unresolved: &[UnresolvedConductor],
) -> Result<(), KeyError> {
    if unresolved.is_empty() {
        return Ok(());
    }
    let mut sources = Vec::new();
    let mut owners = Vec::new();
    let mut frequency_hz: f64 = 0.0;
    for (body_index, body) in world.bodies.iter().enumerate() {
        owners.extend(body.sources().map(|(link, _)| (body_index, link)));
        let links = body.mechanism.link_states(&body.start.state);
        sources.extend(
            body.sources()
                .map(|(link, coil)| coil.transformed(&links[link.0].pose)),
        );
        for tone in body.start.coil_drive.iter().flat_map(|drive| &drive.tones) {
            frequency_hz = frequency_hz.max(tone.frequency_hz);
        }
    }
    let mut unresolved = unresolved.iter();
    for (body_index, body) in world.bodies.iter_mut().enumerate() {
        for (index, keys) in (0..body.conductors.len()).zip(&mut unresolved) {
            let link = body.conductors[index].link;
            let link_from_world = body
                .mechanism
                .link_state(&body.start.state, link)
                .pose
                .inverse();
            let on_link = Vec::from_iter(
                sources
                    .iter()
                    .map(|coil| coil.transformed(&link_from_world)),
            );
            let modes: usize = body
                .conductors_on(link)
                .iter()
                .map(Conductor::mode_count)
                .sum();
            let spare_modes = MAX_LINK_MODES.saturating_sub(modes);
            keys.resolve(
                &mut body.conductors[index].conductor,
                &on_link,
                frequency_hz,
                spare_modes,
            );
            // A source on the conductor's own link puts no load on it.
            let foreign = on_link
                .into_iter()
                .zip(&owners)
                .filter(|(_, owner)| **owner != (body_index, link));
            let mounted = &body.conductors[index];
            keys.check(
                &mounted.conductor,
                &Vec::from_iter(foreign.map(|(coil, _)| coil)),
            )
            .at_key(&format!("bodies.{}.conductors.{}", body.name, mounted.name))?;
        }
    }
    Ok(())
}
