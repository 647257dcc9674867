//! The coils and magnets of one tick, described so that the plant can find their loads at any pose and instant.
//!
//! Most magnetic loads change so little within a tick that their mid-tick values are held. Those that do not are listed
//! as [`Interaction`]s, which the plant evaluates inside its sub-steps, as it does contact.

use super::circuit::Network;
use super::{AcMode, Averaging, Coil, CoilModel, MovingCoil, Tone};
use crate::frame::Frame;
use crate::{BodyId, LinkId, Vec3};
use serde::{Deserialize, Serialize};
use std::ops::Range;

/// Room is made beforehand for the interactions of this many sources.
pub(super) const USUAL_SOURCES: usize = 16;

#[derive(Clone, Debug)]
pub struct MagneticLaw {
    pub model: CoilModel,
    pub tolerance: f64,
    pub ac: AcMode,
    /// When the tick begins, on the simulation's clock.
    pub from_s: f64,
    pub step_s: f64,
    pub field: UniformField,
    /// Sorted by body and link.
    pub links: Vec<MagneticLink>,
    pub sources: Vec<LinkSource>,
    /// As the tick begins. `None` if each coil carries the current that it is given.
    pub network: Option<Network>,
    /// Those that are sub-stepped, sorted by their links. With a network there are all or none.
    pub interactions: Vec<Interaction>,
}

/// The world's own field.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct UniformField {
    pub mid_tick_t: Vec3,
    pub rate_t_s: Vec3,
}

/// A link that carries coils or magnets.
#[derive(Clone, Debug)]
pub struct MagneticLink {
    pub body: BodyId,
    pub link: LinkId,
    /// In [`MagneticLaw::sources`].
    pub sources: Range<usize>,
}

/// A coil or a magnet, in its link's frame.
#[derive(Clone, Copy, Debug)]
pub struct LinkSource {
    pub coil: Coil,
    pub current: Current,
}

#[derive(Clone, Copy, Debug)]
pub enum Current {
    /// It flows for this long from the start of the tick, and then stops. A magnet has one ampere for ever.
    Given { tone: Tone, for_s: f64 },
    /// Whatever flows in this branch of the network.
    OfBranch(usize),
}

/// All the loads between two links, or between one link and the world's field.
#[derive(Clone, Copy, Debug)]
pub struct Interaction {
    /// Places in [`MagneticLaw::links`], the lower first. For the world's field they are the same.
    pub links: [usize; 2],
    pub averaging: Averaging,
}

impl Default for MagneticLaw {
    /// It has no sources.
    fn default() -> Self {
        Self {
            model: CoilModel::Exact,
            tolerance: 0.0,
            ac: AcMode::Averaged,
            from_s: 0.0,
            step_s: 0.0,
            field: UniformField::default(),
            links: Vec::new(),
            sources: Vec::new(),
            network: None,
            interactions: Vec::new(),
        }
    }
}

impl MagneticLaw {
    /// Makes room for that many sources.
    pub fn reserve(&mut self, sources: usize) {
        self.links.reserve(sources);
        self.sources.reserve(sources);
        self.interactions.reserve(sources.min(USUAL_SOURCES).pow(2));
    }

    /// Sources must be added in the order of their bodies and links.
    pub fn add_source(&mut self, body: BodyId, link: LinkId, source: LinkSource) {
        let place = self.sources.len();
        self.sources.push(source);
        match self.links.last_mut() {
            Some(last) if (last.body, last.link) == (body, link) => last.sources.end += 1,
            _ => self.links.push(MagneticLink {
                body,
                link,
                sources: place..place + 1,
            }),
        }
    }

    /// Whether the plant sub-steps the loads between two links, each given with its body. For the loads of the world's
    /// field, give one link twice.
    pub fn is_substepped(&self, first: (BodyId, LinkId), second: (BodyId, LinkId)) -> bool {
        let place = |(body, link): (BodyId, LinkId)| {
            self.links
                .partition_point(|own| (own.body, own.link.0) < (body, link.0))
        };
        let (first, second) = (place(first), place(second));
        self.has_interaction([first.min(second), first.max(second)])
    }

    pub(super) fn has_interaction(&self, links: [usize; 2]) -> bool {
        self.interactions
            .binary_search_by_key(&links, |interaction| interaction.links)
            .is_ok()
    }

    pub fn bodies_of(&self, interaction: &Interaction) -> [BodyId; 2] {
        interaction.links.map(|link| self.links[link].body)
    }

    pub(super) fn field_at(&self, after_s: f64) -> Vec3 {
        self.field.mid_tick_t + self.field.rate_t_s * (after_s - 0.5 * self.step_s)
    }

    /// The places of every two sources that the two links have, one on each.
    pub(super) fn source_pairs(
        &self,
        [first, second]: [usize; 2],
    ) -> impl Iterator<Item = [usize; 2]> + use<> {
        let seconds = self.links[second].sources.clone();
        self.links[first]
            .sources
            .clone()
            .flat_map(move |a| seconds.clone().map(move |b| [a, b]))
    }

    /// All that the source's current may contain.
    pub(super) fn frequencies_hz(&self, source: usize) -> &[f64] {
        match (&self.sources[source].current, &self.network) {
            (Current::Given { tone, .. }, _) => std::slice::from_ref(&tone.frequency_hz),
            (Current::OfBranch(_), network) => {
                network.as_ref().map_or(&[], Network::frequencies_hz)
            }
        }
    }

    /// Each frequency of one link's currents, with each of the other's. The world's field counts as DC.
    pub(super) fn for_each_frequency_pair(
        &self,
        links: [usize; 2],
        mut visit: impl FnMut(f64, f64),
    ) {
        let mut visit_all = |firsts: &[f64], seconds: &[f64]| {
            for &first_hz in firsts {
                for &second_hz in seconds {
                    visit(first_hz, second_hz);
                }
            }
        };
        if links[0] == links[1] {
            for source in self.links[links[0]].sources.clone() {
                visit_all(self.frequencies_hz(source), &[0.0]);
            }
        } else {
            for [first, second] in self.source_pairs(links) {
                visit_all(self.frequencies_hz(first), self.frequencies_hz(second));
            }
        }
    }

    /// The fastest oscillation of the loads between two links, or `None` if they average to nothing.
    pub(super) fn fastest_kept_hz(&self, links: [usize; 2], averaging: Averaging) -> Option<f64> {
        let mut fastest_hz = None;
        self.for_each_frequency_pair(links, |first_hz, second_hz| {
            let kept_hz = averaging.fastest_kept_hz(first_hz, second_hz);
            if kept_hz > fastest_hz {
                fastest_hz = kept_hz;
            }
        });
        fastest_hz
    }
}

impl LinkSource {
    /// In world axes, on a link that is at `frame`.
    #[inline]
    pub(super) fn placed(&self, frame: &Frame) -> MovingCoil {
        let centre_m = frame.point(self.coil.centre_m);
        let coil = Coil {
            centre_m,
            axis: frame.axes * self.coil.axis,
            ..self.coil
        };
        MovingCoil {
            coil,
            velocity: frame.velocity_at(centre_m),
            omega: frame.omega,
        }
    }

    pub(super) fn branch(&self) -> Option<usize> {
        match self.current {
            Current::Given { .. } => None,
            Current::OfBranch(branch) => Some(branch),
        }
    }
}

impl Interaction {
    pub(super) fn is_with_field(&self) -> bool {
        self.links[0] == self.links[1]
    }
}
