//! What a body looks like: the shapes that its model gives, and stand-ins for what has none.

use crate::{Body, Geometry, Visual, along};
use lodestone_physics::contact::{Collider, Shape};
use lodestone_physics::{BodyId, LinkId, MassProperties, Pose, Quat, Vec3};

const COPPER: [f64; 4] = [0.85, 0.5, 0.22, 1.0];
const DARK: [f64; 4] = [0.22, 0.24, 0.27, 1.0];
/// For shapes that have no colour of their own, by the body's index.
const BODY_COLOURS: [[f64; 4]; 6] = [
    [0.96, 0.76, 0.2, 1.0],
    [0.3, 0.58, 0.92, 1.0],
    [0.36, 0.75, 0.47, 1.0],
    [0.9, 0.42, 0.48, 1.0],
    [0.66, 0.52, 0.9, 1.0],
    [0.3, 0.78, 0.8, 1.0],
];
const SCENERY_COLOUR: [f64; 4] = [0.62, 0.65, 0.7, 1.0];

impl Body {
    /// `index` is its place in the world.
    pub fn colour(&self, index: BodyId) -> [f64; 4] {
        if self.is_scenery() {
            SCENERY_COLOUR
        } else {
            BODY_COLOURS[index.0 % BODY_COLOURS.len()]
        }
    }

    pub fn is_scenery(&self) -> bool {
        self.mechanism.is_immovable() && self.coils.is_empty()
    }

    /// All but the coils. A link that has no shape is drawn as the even box that has its inertia.
    pub fn looks(&self) -> Vec<Visual> {
        let mut looks = self.visuals.clone();
        for tyre in &self.mechanism.linkage.tyres {
            let geometry = Geometry::Cylinder {
                radius_m: tyre.radius_m,
                length_m: 0.6 * tyre.radius_m,
            };
            looks.push(self.on_link(
                tyre.hub.link,
                tyre.hub.link_from_frame * along(Vec3::z(), Vec3::x()),
                geometry,
                Some(DARK),
            ));
        }
        let mut is_drawn = vec![false; self.mechanism.links.len()];
        looks
            .iter()
            .for_each(|visual| is_drawn[self.frames[visual.frame].link.0] = true);
        for (index, link) in self
            .mechanism
            .links
            .iter()
            .enumerate()
            .filter(|(index, _)| !is_drawn[*index])
        {
            let is_housing = |shape: &Collider| {
                self.coils
                    .iter()
                    .any(|own| own.link.0 == index && houses(shape, own.coil.radius_m).is_some())
            };
            let own = link.colliders.iter().filter(|shape| !is_housing(shape));
            let mut shapes: Vec<(Pose, Geometry)> = own.flat_map(Geometry::of_collider).collect();
            shapes.extend(
                (shapes.is_empty() && link.mass.mass_kg > 0.0).then(|| inertia_box(&link.mass)),
            );
            looks.extend(
                shapes
                    .into_iter()
                    .map(|(pose, geometry)| self.on_link(LinkId(index), pose, geometry, None)),
            );
        }
        for nozzle in self
            .vehicle
            .iter()
            .flat_map(|vehicle| vehicle.fans.nozzles())
        {
            let geometry = Geometry::Cylinder {
                radius_m: 0.3 * nozzle.width_m,
                length_m: 0.3 * nozzle.width_m,
            };
            looks.push(self.on_link(
                LinkId::ROOT,
                Pose::from(nozzle.position_m) * along(Vec3::z(), nozzle.exhaust),
                geometry,
                Some(DARK),
            ));
        }
        for thruster in self.vehicle.iter().flat_map(|vehicle| &vehicle.thrusters) {
            let size_m = 0.08 * thruster.position_m.norm();
            let pose = Pose::from(thruster.position_m) * along(Vec3::z(), thruster.exhaust);
            looks.push(self.on_link(
                LinkId::ROOT,
                pose,
                Geometry::Cylinder {
                    radius_m: size_m,
                    length_m: 2.0 * size_m,
                },
                Some(DARK),
            ));
        }
        looks
    }

    /// A ring for each coil, as thick as its housing if it has one.
    pub fn coil_looks(&self) -> impl Iterator<Item = Visual> {
        self.coils.iter().map(|mounted| {
            let (radius_m, shapes) = (
                mounted.coil.radius_m,
                &self.mechanism.links[mounted.link.0].colliders,
            );
            let tube_radius_m = shapes
                .iter()
                .find_map(|shape| houses(shape, radius_m))
                .unwrap_or(0.03 * radius_m);
            let pose = Pose::from(mounted.coil.centre_m) * along(Vec3::x(), mounted.coil.axis);
            self.on_link(
                mounted.link,
                pose,
                Geometry::Ring {
                    radius_m,
                    tube_radius_m,
                },
                Some(COPPER),
            )
        })
    }

    fn on_link(
        &self,
        link: LinkId,
        link_from_shape: Pose,
        geometry: Geometry,
        colour: Option<[f64; 4]>,
    ) -> Visual {
        match self.own_frame(link) {
            Some(frame) => Visual {
                frame,
                frame_from_shape: link_from_shape,
                geometry,
                colour,
            },
            // Such a link only carries a flexible one's mass.
            None => {
                let joint = &self.mechanism.linkage.joints[link.0 - 1];
                self.on_link(
                    joint.parent,
                    joint.origin * link_from_shape,
                    geometry,
                    colour,
                )
            }
        }
    }
}

/// The radius of its tube, if the shape is the housing of such a coil.
fn houses(shape: &Collider, coil_radius_m: f64) -> Option<f64> {
    match shape.shape {
        Shape::Ring {
            radius_m,
            tube_radius_m,
        } if radius_m == coil_radius_m => Some(tube_radius_m),
        _ => None,
    }
}

fn inertia_box(mass: &MassProperties) -> (Pose, Geometry) {
    let principal = mass.inertia_kg_m2.symmetric_eigen();
    let (moments, [x, y]) = (
        principal.eigenvalues,
        [0, 1].map(|axis| Vec3::from(principal.eigenvectors.column(axis))),
    );
    let size_m = moments.map(|own| {
        (6.0 * (moments.sum() - 2.0 * own) / mass.mass_kg)
            .max(0.0)
            .sqrt()
    });
    // A rod or a point mass would be too thin to see.
    let size_m = size_m.map(|edge| edge.max(0.04 * size_m.max()).max(0.01));
    (
        Pose::from_parts(
            mass.com_m.into(),
            Quat::from_basis_unchecked(&[x, y, x.cross(&y)]),
        ),
        Geometry::Box { size_m },
    )
}
