//! Flexible links, by their modes.
//!
//! Each attachment point is a link of its own, on a joint whose freedoms are the modes' shapes
//! there, and gears tie the points' coordinates together. So the engine needs nothing new, and the
//! coupling with rigid motion keeps momentum and energy. Deflections should be small.

use super::{Freedom, Gear, JointKind, JointSpring, SpringDamper};
use crate::{Link, LinkId, Mechanism, Pose, Vec3};
use nalgebra::DMatrix;

/// Normalised to unit modal mass. Vectors are in the flexible link's frame.
#[derive(Clone, Debug)]
pub struct Mode {
    pub frequency_rad_s: f64,
    pub damping_ratio: f64,
    /// Momentum, and angular momentum about the centre of mass, at unit modal velocity.
    /// Both are zero for the modes of a free body.
    pub momentum: Vec3,
    pub angular_momentum: Vec3,
    /// One per attachment point.
    pub shapes: Vec<Freedom>,
}

/// `points` are links whose joints lead straight to `flexible` and have a freedom for each mode.
/// The error says why these cannot be modes of this link.
pub fn add_modes(
    mechanism: &mut Mechanism,
    flexible: LinkId,
    points: &[LinkId],
    modes: &[Mode],
) -> Result<(), String> {
    let mut points: Vec<(LinkId, Vec<Freedom>)> = points
        .iter()
        .enumerate()
        .map(|(index, &link)| (link, modes.iter().map(|mode| mode.shapes[index]).collect()))
        .collect();
    let mut own_mass = DMatrix::identity(modes.len(), modes.len());
    if modes
        .iter()
        .any(|mode| mode.momentum != Vec3::zeros() || mode.angular_momentum != Vec3::zeros())
    {
        // The part of a mode that has momentum is a rigid motion, so the link's mass rides on one more point.
        let mass = std::mem::take(&mut mechanism.links[flexible.0].mass);
        let inverse = mass
            .inertia_kg_m2
            .try_inverse()
            .ok_or("a link whose modes have momentum needs a mass and an inertia")?;
        let shapes: Vec<Freedom> = modes
            .iter()
            .map(|mode| Freedom {
                slide: mode.momentum / mass.mass_kg,
                turn: inverse * mode.angular_momentum,
            })
            .collect();
        own_mass -= DMatrix::from_fn(modes.len(), modes.len(), |row, column| {
            modes[row].momentum.dot(&shapes[column].slide)
                + modes[row].angular_momentum.dot(&shapes[column].turn)
        });
        points.push((LinkId(mechanism.links.len()), shapes.clone()));
        mechanism.links.push(Link {
            mass: crate::MassProperties {
                com_m: Vec3::zeros(),
                ..mass
            },
            colliders: Vec::new(),
        });
        mechanism.linkage.add_joint(
            "",
            flexible,
            Pose::from(mass.com_m),
            JointKind::Series(shapes),
        );
    }
    // In coordinates ξ, with modal ones η = T·ξ, the mass that is left to the modes is the identity.
    let too_great = "the modes have more momentum than this link's mass and inertia allow; are they normalised to unit modal mass?";
    let to_modal = own_mass
        .cholesky()
        .and_then(|factors| factors.l().transpose().try_inverse())
        .ok_or(too_great)?;

    let linkage = &mut mechanism.linkage;
    let first_axes: Vec<usize> = points
        .iter()
        .map(|(link, _)| linkage.joints[link.0 - 1].first_axis)
        .collect();
    for (link, shapes) in &points {
        let joint = &mut linkage.joints[link.0 - 1];
        let mixed = |column: usize, part: fn(&Freedom) -> Vec3| {
            let sum: Vec3 = shapes
                .iter()
                .enumerate()
                .map(|(row, shape)| part(shape) * to_modal[(row, column)])
                .sum();
            joint.origin.rotation.inverse_transform_vector(&sum)
        };
        let freedoms = (0..modes.len()).map(|column| Freedom {
            slide: mixed(column, |shape| shape.slide),
            turn: mixed(column, |shape| shape.turn),
        });
        joint.kind = JointKind::Series(freedoms.collect());
        for axis in &mut linkage.axes[joint.axes()] {
            (axis.name, axis.armature) = (String::new(), 1.0 / points.len() as f64);
        }
    }
    for (row, mode) in modes.iter().enumerate() {
        // On the mean of the points' coordinates, so that the ties carry no more than they must.
        let share = |first: &usize| {
            (row..modes.len())
                .map(|column| {
                    (
                        first + column,
                        to_modal[(row, column)] / points.len() as f64,
                    )
                })
                .collect::<Vec<_>>()
        };
        let rates = SpringDamper {
            stiffness: mode.frequency_rad_s.powi(2),
            damping: 2.0 * mode.damping_ratio * mode.frequency_rad_s,
        };
        linkage.joint_springs.push(JointSpring {
            terms: first_axes.iter().flat_map(share).collect(),
            rest: 0.0,
            rates,
        });
        let tie = |first: &usize| Gear {
            terms: vec![(first_axes[0] + row, 1.0), (first + row, -1.0)],
            offset: Some(0.0),
            ..Gear::default()
        };
        linkage.gears.extend(first_axes[1..].iter().map(tie));
    }
    Ok(())
}
