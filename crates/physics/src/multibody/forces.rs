//! Gathers the loads that act inside a mechanism: those of its drives, limit stops, springs, gears,
//! bushings, tyres and couplings.

use super::elements::weighted_sum;
use super::kinematics::Kinematics;
use super::{Attachment, Gear, JointCoupling, Linkage, LinkageState, MovingFrame, Road};
use crate::{Vec3, Wrench};

/// The sums of the loads on a mechanism's links and axes.
#[derive(Clone)]
pub(super) struct MechanismLoads {
    /// The load on each link, in world axes about its frame's origin.
    pub on_links: Vec<Wrench>,
    /// The effort on each axis.
    pub on_axes: Vec<f64>,
}

impl MechanismLoads {
    /// Sets every load to zero.
    pub fn clear(&mut self) {
        self.on_links.fill(Wrench::default());
        self.on_axes.fill(0.0);
    }

    /// Adds the load of every element of the linkage, and computes `strain_rates`. Those and
    /// `strains` are laid out as [`LinkageState::strains`], which itself is not read.
    pub fn add_elements(
        &mut self,
        linkage: &Linkage,
        state: &LinkageState,
        kinematics: &Kinematics,
        road: &Road,
        strains: &[f64],
        strain_rates: &mut [f64],
    ) {
        self.add_drives_and_stops(linkage, state, kinematics);
        for spring in &linkage.joint_springs {
            let terms = spring.terms.iter().copied();
            let sum = weighted_sum(terms.clone(), &kinematics.joints);
            let effort = spring
                .spring
                .force(sum.position - spring.rest, sum.velocity);
            self.add_along(terms, effort);
        }
        for (index, gear) in linkage.gears.iter().enumerate() {
            strain_rates[index] = self.add_gear(gear, strains[index], &state.inputs, kinematics);
        }
        for spring in &linkage.line_springs {
            self.add_between(&spring.ends, &kinematics.links, |ends| spring.load(ends));
        }
        for bushing in linkage.all_bushings() {
            self.add_between(&bushing.ends, &kinematics.links, |ends| bushing.load(ends));
        }
        for (tyre, first) in linkage.tyres.iter().zip((linkage.gears.len()..).step_by(2)) {
            let hub = tyre.hub.frame(&kinematics.links);
            let (load, rates) = tyre.load(&hub, road, [strains[first], strains[first + 1]]);
            self.add_at(tyre.hub.link.0, load, hub.origin, &kinematics.links);
            strain_rates[first..first + 2].copy_from_slice(&rates);
        }
        // Last, since a coupling passes on all the effort on its joint's axes.
        self.add_couplings(linkage, kinematics, true);
    }

    #[inline]
    fn add_drives_and_stops(
        &mut self,
        linkage: &Linkage,
        state: &LinkageState,
        kinematics: &Kinematics,
    ) {
        let drives = linkage
            .axes
            .iter()
            .zip(&state.drives)
            .zip(&kinematics.joints);
        for (effort, ((axis, drive), joint)) in self.on_axes.iter_mut().zip(drives) {
            *effort += drive.effort(axis, joint);
            *effort += axis.stop_effort(joint);
        }
    }

    /// Adds the effort of a compliant gear, and returns the rate of its twist. That is the slip
    /// while the gear grips. While it slides, the twist settles at the gear's capacity.
    #[inline]
    fn add_gear(
        &mut self,
        gear: &Gear,
        twist: f64,
        inputs: &[f64],
        kinematics: &Kinematics,
    ) -> f64 {
        let Some(spring) = gear.spring else {
            return 0.0;
        };
        let (factor, capacity) = gear.setting(inputs);
        let terms = gear.shifted_terms(factor);
        let slip = weighted_sum(terms.clone(), &kinematics.joints).velocity;
        let effort = spring.force(twist, slip).clamp(-capacity, capacity);
        self.add_along(terms, effort);
        (-effort - spring.stiffness * twist) / spring.damping
    }

    /// Adds the loads of the joints that are couplings: their springs if `with_springs`, and in any
    /// case the efforts on their axes, which become loads on the two links.
    pub fn add_couplings(
        &mut self,
        linkage: &Linkage,
        kinematics: &Kinematics,
        with_springs: bool,
    ) {
        for (joint, link) in linkage.joints.iter().zip(1..) {
            let coupling = match joint.coupling {
                Some(coupling) if with_springs => coupling,
                Some(_) => JointCoupling::default(),
                None => continue,
            };
            let ideal = &kinematics.ideal[link];
            let child = &kinematics.links[link];
            let tilt: Vec3 = (0..3)
                .map(|axis| ideal.axis(axis).cross(&child.axis(axis)) * 0.5)
                .sum();
            let offset = child.origin - ideal.origin;
            let drift = child.velocity - ideal.velocity_at(child.origin);
            let mut load = Wrench {
                force: -offset * coupling.linear.stiffness - drift * coupling.linear.damping,
                torque: -tilt * coupling.angular.stiffness
                    - (child.omega - ideal.omega) * coupling.angular.damping,
            };
            // Along the joint's axes, the axes' efforts take the place of the springs.
            for axis in joint.axes() {
                let motion = &kinematics.coupled_axes[axis];
                let effort = self.on_axes[axis];
                load.force += motion.slide * (effort - motion.slide.dot(&load.force));
                load.torque += motion.turn * (effort - motion.turn.dot(&load.torque));
            }
            self.on_links[link] += load;
            self.add_at(joint.parent.0, load * -1.0, child.origin, &kinematics.links);
        }
    }

    /// Adds an effort that acts on Σ ratio·position, where `terms` are pairs of an axis and a
    /// ratio.
    #[inline]
    pub fn add_along(&mut self, terms: impl Iterator<Item = (usize, f64)>, effort: f64) {
        for (axis, ratio) in terms {
            self.on_axes[axis] += ratio * effort;
        }
    }

    /// Adds a load that acts on `link` at `point`, in the world.
    #[inline]
    pub fn add_at(&mut self, link: usize, load: Wrench, point: Vec3, links: &[MovingFrame]) {
        self.on_links[link] += load.shifted(links[link].origin - point);
    }

    /// Adds the load that `load` gives for the two frames to the second one, and its reaction to
    /// the first. Both act at one point, so that together they exert no torque.
    #[inline]
    pub fn add_between(
        &mut self,
        ends: &[Attachment; 2],
        links: &[MovingFrame],
        load: impl FnOnce(&[MovingFrame; 2]) -> Wrench,
    ) {
        let frames = [ends[0].frame(links), ends[1].frame(links)];
        let load = load(&frames);
        self.add_at(ends[1].link.0, load, frames[1].origin, links);
        self.add_at(ends[0].link.0, load * -1.0, frames[1].origin, links);
    }
}
