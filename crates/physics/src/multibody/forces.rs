//! The loads that a mechanism's own elements make.

use super::elements::combine;
use super::kinematics::Kinematics;
use super::{Attachment, Frame, Linkage, LinkageState, Road};
use crate::{Vec3, Wrench};

#[derive(Clone)]
pub(super) struct Forces {
    /// On each link, in world axes about its frame's origin.
    pub on_links: Vec<Wrench>,
    pub on_axes: Vec<f64>,
}

impl Forces {
    pub fn clear(&mut self) {
        self.on_links.fill(Wrench::default());
        self.on_axes.fill(0.0);
    }

    /// `strains` and `strain_rates` are laid out as in [`LinkageState`], whose own strains are not read.
    pub fn add_elements(
        &mut self,
        linkage: &Linkage,
        state: &LinkageState,
        now: &Kinematics,
        road: &Road,
        strains: &[f64],
        strain_rates: &mut [f64],
    ) {
        for (((effort, axis), drive), joint) in self
            .on_axes
            .iter_mut()
            .zip(&linkage.axes)
            .zip(&state.drives)
            .zip(&now.joints)
        {
            *effort += drive.effort(axis, joint);
            match axis.limits {
                Some([lower, _]) if joint.position < lower => {
                    *effort += axis
                        .stop
                        .force(joint.position - lower, joint.velocity)
                        .max(0.0)
                }
                Some([_, upper]) if joint.position > upper => {
                    *effort += axis
                        .stop
                        .force(joint.position - upper, joint.velocity)
                        .min(0.0)
                }
                _ => {}
            }
        }
        for spring in &linkage.joint_springs {
            let (position, velocity) = combine(spring.terms.iter().copied(), &now.joints);
            self.add_along(
                spring.terms.iter().copied(),
                spring.rates.force(position - spring.rest, velocity),
            );
        }
        for ((gear, &twist), twist_rate) in
            linkage.gears.iter().zip(strains).zip(&mut *strain_rates)
        {
            let (factor, most) = gear.setting(&state.inputs);
            *twist_rate = gear.rates.map_or(0.0, |rates| {
                let effort = rates
                    .force(twist, combine(gear.shifted_terms(factor), &now.joints).1)
                    .clamp(-most, most);
                self.add_along(gear.shifted_terms(factor), effort);
                // The slip itself while it grips. While it slides, the twist settles at the capacity.
                (-effort - rates.stiffness * twist) / rates.damping
            });
        }
        for spring in &linkage.line_springs {
            self.add_between(&spring.ends, &now.links, |ends| spring.load(ends));
        }
        for bushing in linkage
            .bushings
            .iter()
            .copied()
            .chain(linkage.loops.iter().filter_map(|closure| closure.bushing()))
        {
            self.add_between(&bushing.ends, &now.links, |ends| bushing.load(ends));
        }
        for (tyre, first) in linkage.tyres.iter().zip((linkage.gears.len()..).step_by(2)) {
            let hub = tyre.hub.frame(&now.links);
            let (load, rates) = tyre.load(&hub, road, [strains[first], strains[first + 1]]);
            self.add_at(tyre.hub.link.0, load, hub.origin, &now.links);
            strain_rates[first..first + 2].copy_from_slice(&rates);
        }
        // Last, since a coupling passes on all the effort on its joint's axes.
        self.add_couplings(linkage, now, true);
    }

    /// Without `with_springs`, only the efforts are passed on.
    pub fn add_couplings(&mut self, linkage: &Linkage, now: &Kinematics, with_springs: bool) {
        for (joint, link) in linkage.joints.iter().zip(1..) {
            let Some(coupling) = joint.coupling.map(|coupling| {
                if with_springs {
                    coupling
                } else {
                    Default::default()
                }
            }) else {
                continue;
            };
            let (ideal, child) = (&now.ideal[link], &now.links[link]);
            let tilt: Vec3 = (0..3)
                .map(|axis| ideal.axis(axis).cross(&child.axis(axis)) * 0.5)
                .sum();
            let (offset, drift) = (
                child.origin - ideal.origin,
                child.velocity - ideal.velocity_at(child.origin),
            );
            let mut load = Wrench {
                force: -offset * coupling.linear.stiffness - drift * coupling.linear.damping,
                torque: -tilt * coupling.angular.stiffness
                    - (child.omega - ideal.omega) * coupling.angular.damping,
            };
            for axis in joint.axes() {
                let (free, effort) = (&now.measured[axis], self.on_axes[axis]);
                load.force += free.slide * (effort - free.slide.dot(&load.force));
                load.torque += free.turn * (effort - free.turn.dot(&load.torque));
            }
            self.on_links[link] += load;
            self.add_at(joint.parent.0, load * -1.0, child.origin, &now.links);
        }
    }

    #[inline]
    pub fn add_along(&mut self, terms: impl Iterator<Item = (usize, f64)>, effort: f64) {
        terms.for_each(|(axis, ratio)| self.on_axes[axis] += ratio * effort);
    }

    #[inline]
    pub fn add_at(&mut self, link: usize, load: Wrench, point: Vec3, links: &[Frame]) {
        self.on_links[link] += load.shifted(links[link].origin - point);
    }

    /// Load and reaction act at one point, so that together they turn nothing.
    #[inline]
    pub fn add_between(
        &mut self,
        ends: &[Attachment; 2],
        links: &[Frame],
        load: impl FnOnce(&[Frame; 2]) -> Wrench,
    ) {
        let frames = [ends[0].frame(links), ends[1].frame(links)];
        let load = load(&frames);
        self.add_at(ends[1].link.0, load, frames[1].origin, links);
        self.add_at(ends[0].link.0, load * -1.0, frames[1].origin, links);
    }
}
