//! Turns a URDF's `<mimic>` elements into gears.

use super::Assembly;
use super::axes::urdf_joints;
use lodestone_input::{KeyError, UnknownName};
use lodestone_physics::multibody::Gear;

impl Assembly<'_> {
    /// Adds the gear by which a joint with a `<mimic>` follows its leader.
    pub(super) fn add_mimic(&mut self, joint: &urdf_rs::Joint) -> Result<(), KeyError> {
        let (Some(mimic), Ok(follower)) = (&joint.mimic, self.axis_index(&joint.name)) else {
            return Ok(());
        };
        let name = &mimic.joint;
        let others = || urdf_joints(self.urdf).filter(|other| other.name != joint.name);
        let Some(leading_joint) = others().find(|other| other.name == *name) else {
            let cause = if *name == joint.name {
                "a joint cannot mimic itself".into()
            } else {
                UnknownName::new("joint", name, others().map(|other| &*other.name)).to_string()
            };
            let cause = format!("its <mimic> is passed over: {cause}");
            self.warnings
                .insert(self.urdf.warning("joint", &joint.name, cause));
            return Ok(());
        };
        let multiplier = mimic.multiplier.unwrap_or(1.0);
        let mut offset = mimic.offset.unwrap_or(0.0);
        let mut terms = vec![(follower, 1.0)];
        let is_leader_fixed = self
            .mechanism
            .linkage
            .joints
            .iter()
            .all(|moving| moving.name != *name);
        if is_leader_fixed {
            let locked_at = self.keys.last_value(name, |spec| spec.position);
            offset += multiplier * locked_at.map_or(0.0, |(_, position)| position);
        } else if multiplier != 0.0 {
            let Ok(leader) = self.axis_index(name) else {
                let cause =
                    format!("mimic: joint '{name}' does not have exactly one axis to follow");
                return Err(self.urdf.error("joint", &joint.name, cause).into());
            };
            // Unless the follower's start was chosen, it is the follower that moves to fit.
            if leading_joint.mimic.is_none() {
                self.prescribed[leader].position |= !self.prescribed[follower].position;
                self.prescribed[leader].velocity |= !self.prescribed[follower].velocity;
            }
            terms.push((leader, -multiplier));
        }
        self.mechanism.linkage.gears.push(Gear {
            name: joint.name.clone(),
            terms,
            offset: Some(offset),
            ..Gear::default()
        });
        Ok(())
    }
}
