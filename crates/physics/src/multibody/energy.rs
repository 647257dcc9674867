//! The potential energy that a mechanism's springs store.

use super::elements::weighted_sum;
use super::{Attachment, Bushing, JointState, Linkage, MovingFrame, SpringDamper};
use crate::LinkState;

fn elastic_energy(spring: SpringDamper, stretch: f64) -> f64 {
    0.5 * spring.stiffness * stretch * stretch
}

impl Linkage {
    /// Returns the energy in springs, flexible modes, limit stops and bushings. Tyres, gears and
    /// the joints that are couplings are left out.
    pub(crate) fn spring_energy_j(&self, joints: &[JointState], links: &[LinkState]) -> f64 {
        let frames = |ends: &[Attachment; 2]| {
            ends.map(|end| {
                MovingFrame::from(&links[end.link.0].attached_frame(&end.link_from_frame))
            })
        };
        let stops = self.axes.iter().zip(joints).filter_map(|(axis, joint)| {
            let [lower, upper] = axis.limits?;
            let overrun = joint.position - joint.position.clamp(lower, upper);
            Some(elastic_energy(axis.stop, overrun))
        });
        let joint_springs = self.joint_springs.iter().map(|spring| {
            let sum = weighted_sum(spring.terms.iter().copied(), joints);
            elastic_energy(spring.spring, sum.position - spring.rest)
        });
        let line_springs = self.line_springs.iter().map(|spring| {
            let [a, b] = frames(&spring.ends);
            let length_m = (b.origin - a.origin).norm();
            elastic_energy(spring.spring, length_m - spring.rest_length_m)
        });
        let bushings = self
            .all_bushings()
            .map(|bushing| bushing_energy_j(&bushing, &frames(&bushing.ends)));
        let springs = stops.chain(joint_springs).chain(line_springs);
        springs.chain(bushings).sum()
    }
}

fn bushing_energy_j(bushing: &Bushing, ends @ [a, b]: &[MovingFrame; 2]) -> f64 {
    let offset = a.axes.tr_mul(&(b.origin - a.origin));
    let linear: f64 = (0..3)
        .map(|axis| elastic_energy(bushing.linear[axis], offset[axis]))
        .sum();
    linear
        + bushing.swing.stiffness * (1.0 - a.axis(0).dot(&b.axis(0)))
        + elastic_energy(bushing.twist, Bushing::twist_rad(ends))
}
