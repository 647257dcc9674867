//! The potentials of the elements' springs.

use super::elements::combine;
use super::{Attachment, Bushing, Frame, JointState, Linkage, SpringDamper};
use crate::LinkState;

fn stored(spring: SpringDamper, stretch: f64) -> f64 {
    0.5 * spring.stiffness * stretch * stretch
}

impl Linkage {
    /// Of springs, modes, stops and bushings. Tyres, gears and joints that are couplings are left out.
    pub(crate) fn spring_energy_j(&self, joints: &[JointState], links: &[LinkState]) -> f64 {
        let frames = |ends: &[Attachment; 2]| {
            ends.map(|end| Frame::from(&links[end.link.0].carried(&end.link_from_frame)))
        };
        let stops = self.axes.iter().zip(joints).filter_map(|(axis, joint)| {
            axis.limits.map(|[lower, upper]| {
                stored(
                    axis.stop,
                    joint.position - joint.position.clamp(lower, upper),
                )
            })
        });
        let on_joints = self.joint_springs.iter().map(|spring| {
            stored(
                spring.rates,
                combine(spring.terms.iter().copied(), joints).0 - spring.rest,
            )
        });
        let lines = self.line_springs.iter().map(|spring| {
            let [a, b] = frames(&spring.ends);
            stored(
                spring.rates,
                (b.origin - a.origin).norm() - spring.rest_length_m,
            )
        });
        let bushings = self
            .bushings
            .iter()
            .copied()
            .chain(self.loops.iter().filter_map(|closure| closure.bushing()));
        stops
            .chain(on_joints)
            .chain(lines)
            .chain(bushings.map(|own| bushing_energy_j(&own, &frames(&own.ends))))
            .sum()
    }
}

fn bushing_energy_j(bushing: &Bushing, ends @ [a, b]: &[Frame; 2]) -> f64 {
    let offset = a.axes.tr_mul(&(b.origin - a.origin));
    let linear: f64 = (0..3)
        .map(|axis| stored(bushing.linear[axis], offset[axis]))
        .sum();
    linear
        + bushing.swing.stiffness * (1.0 - a.axis(0).dot(&b.axis(0)))
        + stored(bushing.twist, Bushing::twist_rad(ends))
}
