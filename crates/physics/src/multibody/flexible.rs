//! Flexible links, by modal superposition. Deflections should be small.
//!
//! Each attachment point is a separate link, on a joint whose axes are the modes' shapes there, and
//! gears hold the points' coordinates equal. So the dynamics need nothing new, and the coupling
//! with rigid motion conserves momentum and energy.

use super::{AxisMotion, Gear, JointKind, JointSpring, Linkage, SpringDamper};
use crate::{Link, LinkId, MassProperties, Mechanism, Pose, Vec3};
use nalgebra::DMatrix;

/// One mode of vibration of a flexible link, normalised to unit modal mass. Its vectors are in that
/// link's frame.
#[derive(Clone, Debug)]
pub struct FlexibleMode {
    /// The mode's natural frequency.
    pub frequency_rad_s: f64,
    /// The mode's damping, as a fraction of critical damping.
    pub damping_ratio: f64,
    /// The link's momentum at unit modal velocity. It is zero for the modes of a free body.
    pub momentum: Vec3,
    /// The link's angular momentum about its centre of mass at unit modal velocity. It is zero for
    /// the modes of a free body.
    pub angular_momentum: Vec3,
    /// The mode's shape at each attachment point.
    pub shapes: Vec<AxisMotion>,
}

/// Why a set of modes cannot be those of a link.
#[derive(Debug, PartialEq, thiserror::Error)]
pub enum ModeError {
    /// The modes have momentum, and the link's inertia is singular.
    #[error("a link whose modes have momentum needs a mass and an inertia")]
    NoInertia,
    /// The modal mass that is left after the rigid motion is not positive definite.
    #[error(
        "the modes have more momentum than this link's mass and inertia allow; are they normalised to unit modal mass?"
    )]
    TooMuchMomentum,
}

/// A link that moves with the modes, and the shape of each mode there.
struct ModalPoint {
    link: LinkId,
    shapes: Vec<AxisMotion>,
}

/// Makes the link `flexible` deform by `modes`. `points` are its attachment points: links whose
/// joints lead straight to it, and have an axis for each mode.
pub fn add_modes(
    mechanism: &mut Mechanism,
    flexible: LinkId,
    points: &[LinkId],
    modes: &[FlexibleMode],
) -> Result<(), ModeError> {
    let mut modal_points = Vec::new();
    for (index, &link) in points.iter().enumerate() {
        let shapes = modes.iter().map(|mode| mode.shapes[index]).collect();
        modal_points.push(ModalPoint { link, shapes });
    }
    let mut modal_mass = DMatrix::identity(modes.len(), modes.len());
    let has_momentum = |mode: &FlexibleMode| {
        mode.momentum != Vec3::zeros() || mode.angular_momentum != Vec3::zeros()
    };
    if modes.iter().any(has_momentum) {
        let point = add_mass_point(mechanism, flexible, modes)?;
        modal_mass -= DMatrix::from_fn(modes.len(), modes.len(), |row, column| {
            let shape = &point.shapes[column];
            modes[row].momentum.dot(&shape.slide) + modes[row].angular_momentum.dot(&shape.turn)
        });
        modal_points.push(point);
    }
    // The axes are coordinates ξ in which the remaining modal mass is the identity. With the
    // Cholesky factor L of that mass, the modal coordinates are η = L⁻ᵀ·ξ.
    let cholesky = modal_mass.cholesky().ok_or(ModeError::TooMuchMomentum)?;
    let to_modal = cholesky.l().transpose().try_inverse();
    let to_modal = to_modal.ok_or(ModeError::TooMuchMomentum)?;
    set_modal_axes(&mut mechanism.linkage, &modal_points, &to_modal);
    add_modal_elements(&mut mechanism.linkage, &modal_points, modes, &to_modal);
    Ok(())
}

/// Moves the flexible link's mass to one more point, at its centre of mass. That point carries the
/// part of each mode that has momentum, which is a rigid motion.
fn add_mass_point(
    mechanism: &mut Mechanism,
    flexible: LinkId,
    modes: &[FlexibleMode],
) -> Result<ModalPoint, ModeError> {
    let mass = std::mem::take(&mut mechanism.links[flexible.0].mass);
    let inverse_inertia = mass
        .inertia_kg_m2
        .try_inverse()
        .ok_or(ModeError::NoInertia)?;
    let rigid_motion = |mode: &FlexibleMode| AxisMotion {
        slide: mode.momentum / mass.mass_kg,
        turn: inverse_inertia * mode.angular_momentum,
    };
    let shapes: Vec<AxisMotion> = modes.iter().map(rigid_motion).collect();
    let link = LinkId(mechanism.links.len());
    let com_m = Vec3::zeros();
    mechanism.links.push(Link {
        mass: MassProperties { com_m, ..mass },
        colliders: Vec::new(),
    });
    let kind = JointKind::Series(shapes.clone());
    let origin = Pose::from(mass.com_m);
    mechanism.linkage.add_joint("", flexible, origin, kind);
    Ok(ModalPoint { link, shapes })
}

/// Gives each point's joint the motions of the coordinates ξ, and an equal share of their mass.
fn set_modal_axes(linkage: &mut Linkage, points: &[ModalPoint], to_modal: &DMatrix<f64>) {
    for point in points {
        let joint = &mut linkage.joints[point.link.0 - 1];
        let mix = |column: usize, part: fn(&AxisMotion) -> Vec3| {
            let shapes = point.shapes.iter().enumerate();
            let terms = shapes.map(|(row, shape)| part(shape) * to_modal[(row, column)]);
            joint.origin.rotation.inverse_transform_vector(&terms.sum())
        };
        let motions = (0..to_modal.ncols()).map(|column| AxisMotion {
            slide: mix(column, |shape| shape.slide),
            turn: mix(column, |shape| shape.turn),
        });
        joint.kind = JointKind::Series(motions.collect());
        for axis in &mut linkage.axes[joint.axes()] {
            axis.name.clear();
            axis.armature = 1.0 / points.len() as f64;
        }
    }
}

/// Adds each mode's spring, and the gears that hold the points' coordinates equal.
fn add_modal_elements(
    linkage: &mut Linkage,
    points: &[ModalPoint],
    modes: &[FlexibleMode],
    to_modal: &DMatrix<f64>,
) {
    let first_axis = |point: &ModalPoint| linkage.joints[point.link.0 - 1].first_axis;
    let first_axes: Vec<usize> = points.iter().map(first_axis).collect();
    for (row, mode) in modes.iter().enumerate() {
        // The spring acts on the mean over the points, so the gears carry no more than they must.
        let mut terms = Vec::new();
        for first in &first_axes {
            for column in row..modes.len() {
                let ratio = to_modal[(row, column)] / points.len() as f64;
                terms.push((first + column, ratio));
            }
        }
        linkage.joint_springs.push(JointSpring {
            terms,
            rest: 0.0,
            spring: SpringDamper {
                stiffness: mode.frequency_rad_s.powi(2),
                damping: 2.0 * mode.damping_ratio * mode.frequency_rad_s,
            },
        });
        for first in &first_axes[1..] {
            linkage.gears.push(Gear {
                terms: vec![(first_axes[0] + row, 1.0), (first + row, -1.0)],
                offset: Some(0.0),
                ..Gear::default()
            });
        }
    }
}
