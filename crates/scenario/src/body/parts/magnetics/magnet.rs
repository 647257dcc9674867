//! A permanent magnet: a cylinder, a ring, a box or a point dipole.

use super::{BodyDraft, link_frame, part_pose};
use crate::checks::refuse;
use lodestone_input::KeyError;
use lodestone_model::check::{self, between, direction, length};
use lodestone_physics::Vec3;
use lodestone_physics::magnetics::{Coil, MagnetisedSolid, SolidShape, Winding};
use schemars::JsonSchema;
use serde::Deserialize;

/// A permanent magnet with a uniform magnetisation. Give one of `cylinder`, `ring` and `box` with a
/// `remanence_t`, or else the `moment_a_m2` of a point dipole.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct MagnetSpec {
    /// The radius and the length of a cylinder, in m.
    cylinder: Option<[f64; 2]>,
    /// The outer radius, the inner radius and the length of a ring, in m.
    ring: Option<[f64; 3]>,
    /// The edges of a box along its link's x, y and z, in m.
    #[serde(rename = "box")]
    cuboid: Option<[f64; 3]>,
    /// The remanent flux density of the material, in T.
    remanence_t: Option<f64>,
    /// The direction of the magnetisation, along which a cylinder or a ring lies. The default is x.
    #[schemars(with = "Option<[f64; 3]>")]
    axis: Option<Vec3>,
    /// The moment of a point dipole in its link's axes, in A·m². It holds only far from the magnet.
    #[schemars(with = "Option<[f64; 3]>")]
    moment_a_m2: Option<Vec3>,
    /// The link that carries the magnet. The default is the root.
    link: Option<String>,
    /// The magnet's centre in its link's frame, in m.
    #[serde(default)]
    #[schemars(with = "[f64; 3]")]
    position_m: Vec3,
    /// A further turn of the magnet and its magnetisation in the link's frame, as x, y, z, w.
    orientation: Option<[f64; 4]>,
}

impl MagnetSpec {
    pub(super) fn add_to(&self, draft: &mut BodyDraft) -> Result<(), KeyError> {
        let frame = link_frame(&self.link, draft)?;
        let magnet = self.geometry()?.transformed(&frame.link_from_frame);
        draft.body.magnets.push((frame.link, magnet));
        Ok(())
    }

    /// Returns the magnet in the frame of its URDF link.
    pub(super) fn geometry(&self) -> Result<Coil, KeyError> {
        let mount = check::pose(self.position_m, self.orientation)?;
        let axis = direction("axis", self.axis.unwrap_or(Vec3::x()))?;
        let shape = match (self.cylinder, self.ring, self.cuboid, self.moment_a_m2) {
            (None, None, None, Some(moment_a_m2)) => {
                return Ok(self.dipole(moment_a_m2)?.transformed(&mount));
            }
            (Some([radius_m, length_m]), None, None, None) => SolidShape::Ring {
                outer_radius_m: length("cylinder", radius_m)?,
                inner_radius_m: 0.0,
                length_m: length("cylinder", length_m)?,
            },
            (None, Some([outer_m, inner_m, length_m]), None, None) => {
                if length("ring", inner_m)? >= length("ring", outer_m)? {
                    return refuse(
                        "ring",
                        "give the outer radius first, then a smaller inner radius, then the length",
                    );
                }
                SolidShape::Ring {
                    outer_radius_m: outer_m,
                    inner_radius_m: inner_m,
                    length_m: length("ring", length_m)?,
                }
            }
            (None, None, Some([x, y, z]), None) => SolidShape::Box {
                size_m: Vec3::new(length("box", x)?, length("box", y)?, length("box", z)?),
            },
            _ => {
                return refuse(
                    "",
                    "a magnet takes one of cylinder, ring, box and moment_a_m2",
                );
            }
        };
        let Some(remanence_t) = self.remanence_t else {
            return refuse(
                "",
                "a magnet that has a size needs its remanence_t, which is 1.3 for N42",
            );
        };
        let remanence_t = between("remanence_t", remanence_t, 1e-9, 20.0)?;
        let (pose, magnetised_along) = match shape {
            SolidShape::Box { .. } => (mount, axis),
            SolidShape::Ring { .. } => (
                part_pose(self.position_m, self.orientation, axis)?,
                Vec3::x(),
            ),
        };
        let polarisation_t = magnetised_along * remanence_t;
        let winding = Winding::of_magnet(MagnetisedSolid {
            shape,
            polarisation_t,
        });
        Ok(Coil::from_winding(winding, 1.0).transformed(&pose))
    }

    fn dipole(&self, moment_a_m2: Vec3) -> Result<Coil, KeyError> {
        if self.remanence_t.is_some() || self.axis.is_some() {
            return refuse("moment_a_m2", "a point dipole takes no remanence_t or axis");
        }
        between("moment_a_m2", moment_a_m2.norm(), 1e-12, 1e12)?;
        Ok(Coil::from_magnet(Vec3::zeros(), moment_a_m2))
    }
}
