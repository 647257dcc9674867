//! The coils and magnets of one tick, described so that the plant can find their loads at any pose
//! and instant.
//!
//! Most magnetic loads change so little within a tick that their mid-tick values are held. Those
//! that do not are listed as [`Interaction`]s, which the plant evaluates inside its sub-steps, as
//! it does contact.

use super::averaging::{AcMode, Averaging, Tone};
use super::circuit::Network;
use super::coil::Coil;
use super::model::CoilModel;
use super::moving::MovingCoil;
use crate::frame::MovingFrame;
use crate::{BodyId, LinkId, Vec3};
use serde::{Deserialize, Serialize};
use std::ops::Range;
use std::sync::Arc;

/// Scratch is allocated beforehand for the interactions of up to this many sources.
const MAX_RESERVED_SOURCES: usize = 16;

/// Returns the number of pairs for which scratch is allocated, in a world with that many sources.
pub fn reserved_pairs(sources: usize) -> usize {
    sources.min(MAX_RESERVED_SOURCES).pow(2)
}

/// The coils, the magnets and the field of one tick, and which of their loads are sub-stepped.
#[derive(Clone, Debug)]
pub struct MagneticLaw {
    /// The formulas by which the loads between coils are computed.
    pub model: CoilModel,
    /// The relative error allowed in the exact coil model.
    pub tolerance: f64,
    /// How the ripple of alternating currents is simulated.
    pub ac: AcMode,
    /// The time at which the tick begins, on the simulation's clock.
    pub from_s: f64,
    /// The length of the tick.
    pub step_s: f64,
    /// The world's magnetic field during the tick.
    pub field: UniformField,
    /// The links that carry sources, sorted by body and link.
    pub links: Vec<MagneticLink>,
    /// The coils and the magnets, in the order of their links.
    pub sources: Vec<LinkSource>,
    /// The coils' circuits as the tick begins, or `None` if every current is prescribed.
    pub network: Option<Arc<Network>>,
    /// The interactions that are sub-stepped, sorted by their links. With a network, either all
    /// are or none.
    pub interactions: Vec<Interaction>,
}

/// The world's magnetic field during a tick. It is the same everywhere, and linear in time.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct UniformField {
    /// The field at the middle of the tick, in world axes.
    pub mid_tick_t: Vec3,
    /// The rate of change of the field, in world axes.
    pub rate_t_s: Vec3,
}

/// A link that carries coils or magnets.
#[derive(Clone, Debug)]
pub struct MagneticLink {
    /// The body to which the link belongs.
    pub body: BodyId,
    /// The link within its body.
    pub link: LinkId,
    /// The indices of the link's sources in [`MagneticLaw::sources`].
    pub sources: Range<usize>,
}

/// A coil or a magnet that is mounted on a link.
#[derive(Clone, Copy, Debug)]
pub struct LinkSource {
    /// The source's geometry, in its link's frame.
    pub coil: Coil,
    /// The current that the source carries.
    pub current: SourceCurrent,
}

/// Where the current of a source comes from.
#[derive(Clone, Copy, Debug)]
pub enum SourceCurrent {
    /// The current is known beforehand. A magnet has one ampere for ever.
    Prescribed {
        /// The current's frequency, amplitude and phase.
        tone: Tone,
        /// How long the current flows from the start of the tick, before it stops.
        duration_s: f64,
    },
    /// The current is whatever flows in the branch of the network that has this index.
    Branch(usize),
}

/// All the loads between two links, or between one link and the world's field.
#[derive(Clone, Copy, Debug)]
pub struct Interaction {
    /// The indices of the two links in [`MagneticLaw::links`], the lower first. For the world's
    /// field they are the same.
    pub links: [usize; 2],
    /// The filter on the product of the two links' currents.
    pub averaging: Averaging,
}

impl Default for MagneticLaw {
    /// Returns a law that has no sources.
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
    /// Allocates space for that many sources.
    pub fn reserve(&mut self, sources: usize) {
        self.links.reserve(sources);
        self.sources.reserve(sources);
        self.interactions.reserve(reserved_pairs(sources));
    }

    /// Adds a source to a link. Sources must be added in the order of their bodies and links.
    pub fn add_source(&mut self, body: BodyId, link: LinkId, source: LinkSource) {
        let index = self.sources.len();
        self.sources.push(source);
        match self.links.last_mut() {
            Some(last) if last.body == body && last.link == link => last.sources.end += 1,
            _ => self.links.push(MagneticLink {
                body,
                link,
                sources: index..index + 1,
            }),
        }
    }

    /// Returns whether the plant sub-steps the loads between two links, each given with its body.
    /// For the loads of the world's field, give one link twice.
    pub fn is_substepped(&self, first: (BodyId, LinkId), second: (BodyId, LinkId)) -> bool {
        let [first, second] = [first, second].map(|(body, link)| {
            let is_before = |other: &MagneticLink| (other.body, other.link.0) < (body, link.0);
            self.links.partition_point(is_before)
        });
        self.has_interaction([first.min(second), first.max(second)])
    }

    /// Returns whether the interaction between the links with those indices is sub-stepped.
    pub(super) fn has_interaction(&self, links: [usize; 2]) -> bool {
        self.interactions
            .binary_search_by_key(&links, |interaction| interaction.links)
            .is_ok()
    }

    /// Returns the bodies of an interaction's two links.
    pub fn bodies_of(&self, interaction: &Interaction) -> [BodyId; 2] {
        interaction.links.map(|link| self.links[link].body)
    }

    /// Returns the world's field, in tesla, `after_s` into the tick.
    pub(super) fn field_at(&self, after_s: f64) -> Vec3 {
        self.field.mid_tick_t + self.field.rate_t_s * (after_s - 0.5 * self.step_s)
    }

    /// Returns the indices of every pair of sources that has one on each of two links.
    pub(super) fn source_pairs(
        &self,
        [first, second]: [usize; 2],
    ) -> impl Iterator<Item = [usize; 2]> + use<> {
        let on_first = self.links[first].sources.clone();
        let on_second = self.links[second].sources.clone();
        on_first.flat_map(move |a| on_second.clone().map(move |b| [a, b]))
    }

    /// Returns all the frequencies that a source's current may contain.
    pub(super) fn frequencies_hz(&self, source: usize) -> &[f64] {
        match (&self.sources[source].current, &self.network) {
            (SourceCurrent::Prescribed { tone, .. }, _) => std::slice::from_ref(&tone.frequency_hz),
            (SourceCurrent::Branch(_), Some(network)) => network.frequencies_hz(),
            (SourceCurrent::Branch(_), None) => &[],
        }
    }

    /// Calls `visit` with each frequency of one link's currents and each of the other's. The
    /// world's field counts as DC.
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

    /// Returns the frequency of the fastest oscillation that a filter keeps in the loads between
    /// two links, or `None` if they average to nothing.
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
    /// Returns the source in world axes, when its link is at `frame`.
    #[inline]
    pub(super) fn placed(&self, frame: &MovingFrame) -> MovingCoil {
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

    /// Returns the source's branch of the network, or `None` if its current is prescribed.
    pub(super) fn branch(&self) -> Option<usize> {
        match self.current {
            SourceCurrent::Prescribed { .. } => None,
            SourceCurrent::Branch(branch) => Some(branch),
        }
    }
}

impl Interaction {
    /// Returns whether this is between a link and the world's field, not between two links.
    pub(super) fn is_with_field(&self) -> bool {
        self.links[0] == self.links[1]
    }
}
