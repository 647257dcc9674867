//! The mutual inductances of the rods and the conductors with everything else, at the present poses.

use super::{InducedCurrents, InducedParts};
use crate::Wrench;
use crate::magnetics::coil::{Coil, CoilCoupling};
use crate::magnetics::conductor::{ConductorPair, SourceCoupling};
use crate::magnetics::law::MagneticLaw;
use crate::magnetics::model::mutual_on_link;
use crate::magnetics::moving::MovingCoil;

/// What one ampere in an emitter gives a rod.
#[derive(Clone, Copy, Default)]
pub struct RodCoupling {
    pub mutual_h: f64,
    /// The rate of the mutual inductance, in H/s.
    pub mutual_rate: f64,
    /// The load on the rod, about its centre.
    pub on_rod: Wrench,
    /// A lower bound on the distance between the two. It is infinite if they are on one link.
    pub clearance_m: f64,
}

/// Returns an emitter's geometry in its link's frame.
pub(super) fn coil_on_link<'a>(
    law: &'a MagneticLaw,
    parts: &'a InducedParts,
    emitter: usize,
) -> &'a Coil {
    match law.sources.get(emitter) {
        Some(source) => &source.coil,
        None => &parts.rods[emitter - law.sources.len()].1.coil,
    }
}

impl InducedCurrents {
    /// Brings the couplings up to date. Those within a link are found once.
    pub(super) fn update_couplings(&mut self, law: &MagneticLaw, parts: &InducedParts) {
        for (index, emitter) in self.emitters.iter_mut().enumerate() {
            let frame = &self.places[emitter.link].frame;
            emitter.placed = MovingCoil::on_frame(coil_on_link(law, parts, index), frame);
        }
        self.update_rods(law, parts);
        self.update_conductors(law, parts);
        self.update_conductor_pairs(parts);
    }

    fn has_either_moved(&self, links: [usize; 2]) -> bool {
        links.iter().any(|&link| self.places[link].has_moved)
    }

    fn update_rods(&mut self, law: &MagneticLaw, parts: &InducedParts) {
        for (rod, (link, on_link)) in parts.rods.iter().enumerate() {
            let own = law.sources.len() + rod;
            for (index, emitter) in self.emitters.iter().enumerate() {
                let is_known = self.rods[rod].couplings[index].is_some();
                if index == own || emitter.is_dead {
                    continue;
                }
                let coupling = if emitter.link == *link && !is_known {
                    RodCoupling {
                        mutual_h: mutual_on_link(coil_on_link(law, parts, index), &on_link.coil),
                        clearance_m: f64::INFINITY,
                        ..RodCoupling::default()
                    }
                } else if emitter.link != *link && self.has_either_moved([emitter.link, *link]) {
                    couple_rod(law, &emitter.placed, &self.emitters[own].placed)
                } else {
                    continue;
                };
                self.rods[rod].couplings[index] = Some(coupling);
            }
        }
    }

    fn update_conductors(&mut self, law: &MagneticLaw, parts: &InducedParts) {
        for (conductor, (link, modes)) in parts.conductors.iter().enumerate() {
            for (index, emitter) in self.emitters.iter().enumerate() {
                let is_stale = if emitter.link == *link {
                    self.couplings[conductor][index].is_none()
                } else {
                    self.has_either_moved([emitter.link, *link])
                };
                if is_stale && !emitter.is_dead {
                    let source = self.seen_from_link(law, parts, index, *link);
                    self.couplings[conductor][index] = Some(SourceCoupling::moving(modes, &source));
                }
            }
        }
    }

    /// Returns an emitter with its motion, in the frame of a link.
    pub(super) fn seen_from_link(
        &self,
        law: &MagneticLaw,
        parts: &InducedParts,
        emitter: usize,
        link: usize,
    ) -> MovingCoil {
        let coil = coil_on_link(law, parts, emitter);
        let own_link = self.emitters[emitter].link;
        if own_link == link {
            return MovingCoil::at_rest(coil.clone());
        }
        MovingCoil::on_frame(
            coil,
            &self.places[own_link]
                .frame
                .seen_from(&self.places[link].frame),
        )
    }

    fn update_conductor_pairs(&mut self, parts: &InducedParts) {
        let count = parts.conductors.len();
        self.pairs
            .resize_with(count * count.saturating_sub(1) / 2, Default::default);
        let sides = (0..count).flat_map(|second| (0..second).map(move |first| [first, second]));
        for (index, sides) in sides.enumerate() {
            let links = sides.map(|side| parts.conductors[side].0);
            if self.has_either_moved(links) {
                let [first, second] = links.map(|link| &self.places[link].frame);
                let modes = sides.map(|side| &*parts.conductors[side].1);
                self.pairs[index] = (sides, ConductorPair::new(modes, first.seen_from(second)));
            }
        }
    }
}

fn couple_rod(law: &MagneticLaw, source: &MovingCoil, rod: &MovingCoil) -> RodCoupling {
    let clearance_m = law.model.rough_clearance(&source.coil, &rod.coil);
    let coupling = law.couple(&source.coil, &rod.coil, clearance_m);
    let CoilCoupling { on_b, mutual_h } = coupling;
    RodCoupling {
        mutual_h: mutual_h.unwrap_or(f64::NAN),
        mutual_rate: source.mutual_rate(rod, &coupling),
        on_rod: on_b,
        clearance_m,
    }
}
