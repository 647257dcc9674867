//! The coils and magnets of one tick, described so that the plant can find their loads at any pose
//! and instant.
//!
//! Most magnetic loads change so little within a tick that their mid-tick values are held. Those
//! that do not are listed as [`Interaction`]s, which the plant evaluates inside its sub-steps, as
//! it does contact.

use super::averaging::{AcMode, Averaging, Tone};
use super::circuit::Network;
use super::coil::{Coil, CoilCoupling};
use super::drive::Tones;
use super::induced::InducedParts;
use super::model::CoilModel;
use super::moving::MovingCoil;
use crate::frame::MovingFrame;
use crate::{BodyId, LinkId, Vec3, Wrench};
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;
use std::ops::Range;
use std::sync::Arc;

/// Scratch is allocated beforehand for the interactions of up to this many sources.
const MAX_RESERVED_SOURCES: usize = 16;

/// The tightest tolerance for a shaped source in the sub-steps, which is that of the integrator.
const SUBSTEP_SHAPE_TOLERANCE: f64 = 1e-6;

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
    /// The links that carry sources, sorted by body and link.
    pub links: Vec<MagneticLink>,
    /// The coils and the magnets, in the order of their links.
    pub sources: Vec<LinkSource>,
    /// The coils' circuits as the tick begins, or `None` if every current is prescribed.
    pub network: Option<Arc<Network>>,
    /// The rods and the conductors, if the world has any.
    pub induced: Option<InducedParts>,
    /// The interactions that are sub-stepped, sorted by their links. With a network, either all
    /// are or none. With induced parts, all are.
    pub interactions: Vec<Interaction>,
}

/// The world's magnetic field as one body meets it during a tick. It is the same all over the body,
/// and linear in time.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct UniformField {
    /// The field at the middle of the tick, in world axes.
    pub mid_tick_t: Vec3,
    /// The rate of change of the field, in world axes.
    pub rate_t_s: Vec3,
}

/// A link that carries coils, magnets, rods or conductors.
#[derive(Clone, Debug)]
pub struct MagneticLink {
    /// The body to which the link belongs.
    pub body: BodyId,
    /// The link within its body.
    pub link: LinkId,
    /// The indices of the link's sources in [`MagneticLaw::sources`].
    pub sources: Range<usize>,
    /// The world's magnetic field at the link.
    pub field: UniformField,
}

/// A coil or a magnet that is mounted on a link.
#[derive(Clone, Debug)]
pub struct LinkSource {
    /// The source's geometry, in its link's frame.
    pub coil: Coil,
    /// The current that the source carries.
    pub current: SourceCurrent,
}

/// Where the current of a source comes from.
#[derive(Clone, Debug)]
pub enum SourceCurrent {
    /// The current is known beforehand. A magnet has one ampere for ever.
    Prescribed {
        /// The current at each of its frequencies.
        tones: Tones,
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
    /// Whether that product is held at its mean over the tick, so that only the motion is sub-stepped.
    pub holds_beats: bool,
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
            links: Vec::new(),
            sources: Vec::new(),
            network: None,
            induced: None,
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

    /// Adds a link, unless it was added last, and returns its index. Links must be added in the
    /// order of their bodies and their own.
    #[inline]
    pub fn add_link(&mut self, body: BodyId, link: LinkId, field: UniformField) -> usize {
        if self
            .links
            .last()
            .is_none_or(|last| last.body != body || last.link != link)
        {
            let sources = self.sources.len()..self.sources.len();
            self.links.push(MagneticLink {
                body,
                link,
                sources,
                field,
            });
        }
        self.links.len() - 1
    }

    /// Adds a source to the link that was added last.
    #[inline]
    pub fn add_source(&mut self, source: LinkSource) {
        self.sources.push(source);
        if let Some(last) = self.links.last_mut() {
            last.sources.end += 1;
        }
    }

    /// Makes every interaction sub-stepped, all with the same filter.
    pub fn add_every_interaction(&mut self, averaging: Averaging, holds_beats: bool) {
        for first in 0..self.links.len() {
            for second in first..self.links.len() {
                let links = [first, second];
                self.interactions.push(Interaction {
                    links,
                    averaging,
                    holds_beats,
                });
            }
        }
    }

    /// Returns whether the sub-steps carry magnetic states, so that all links share one island.
    pub fn has_shared_state(&self) -> bool {
        (self.network.is_some() || self.induced.is_some()) && !self.interactions.is_empty()
    }

    /// Returns the coupling of two sources in the sub-steps. At a singular pose, the load is NaN.
    #[inline]
    pub(super) fn couple(&self, a: &Coil, b: &Coil, clearance_m: f64) -> CoilCoupling {
        if self.model == CoilModel::Exact
            && let Some(coupling) = super::touching::couple_if_touching(a, b, clearance_m)
        {
            return coupling;
        }
        let tolerance = match a.shape.as_ref().or(b.shape.as_ref()) {
            Some(_) => self.tolerance.max(SUBSTEP_SHAPE_TOLERANCE),
            None => self.tolerance,
        };
        let coupling = self
            .model
            .couple_with_clearance(a, b, clearance_m, tolerance);
        coupling.unwrap_or(CoilCoupling {
            on_b: Wrench::default() * f64::NAN,
            mutual_h: None,
        })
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

    /// Returns the world's field at a link, in tesla, `after_s` into the tick.
    pub(super) fn field_at(&self, link: usize, after_s: f64) -> Vec3 {
        let field = &self.links[link].field;
        field.mid_tick_t + field.rate_t_s * (after_s - 0.5 * self.step_s)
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
    #[inline]
    pub(super) fn frequencies_hz(&self, source: usize) -> impl Iterator<Item = f64> + Clone {
        let (tones, of_network): (&[_], &[_]) = match (&self.sources[source].current, &self.network)
        {
            (SourceCurrent::Prescribed { tones, .. }, _) => (tones, &[]),
            (SourceCurrent::Branch(_), Some(network)) => (&[], network.frequencies_hz()),
            (SourceCurrent::Branch(_), None) => (&[], &[]),
        };
        let prescribed = tones.iter().map(|tone| tone.frequency_hz);
        prescribed.chain(of_network.iter().copied())
    }

    /// Returns every frequency that any of some sources may carry, each once.
    pub(super) fn distinct_frequencies_hz(&self, sources: Range<usize>) -> SmallVec<[f64; 16]> {
        let mut frequencies_hz = SmallVec::new();
        for frequency_hz in sources.flat_map(|source| self.frequencies_hz(source)) {
            if !frequencies_hz.contains(&frequency_hz) {
                frequencies_hz.push(frequency_hz);
            }
        }
        frequencies_hz
    }

    /// Calls `visit` with each frequency of one link's currents and each of the other's. The
    /// world's field counts as DC.
    pub(super) fn for_each_frequency_pair(
        &self,
        links: [usize; 2],
        mut visit: impl FnMut(f64, f64),
    ) {
        let seconds_hz = if links[0] == links[1] {
            smallvec::smallvec![0.0]
        } else {
            self.distinct_frequencies_hz(self.links[links[1]].sources.clone())
        };
        for first_hz in self.distinct_frequencies_hz(self.links[links[0]].sources.clone()) {
            for &second_hz in &seconds_hz {
                visit(first_hz, second_hz);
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
    /// Returns the tones of the current, unless it is a circuit's.
    pub(super) fn prescribed_tones(&self) -> Option<&[Tone]> {
        match &self.current {
            SourceCurrent::Prescribed { tones, .. } => Some(tones),
            SourceCurrent::Branch(_) => None,
        }
    }

    /// Returns the source in world axes, when its link is at `frame`.
    #[inline]
    pub(super) fn placed(&self, frame: &MovingFrame) -> MovingCoil {
        MovingCoil::on_frame(&self.coil, frame)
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
    /// Returns the product of two currents, `after_s` into the tick of `law`.
    #[inline]
    pub(super) fn product(
        &self,
        law: &MagneticLaw,
        [first, second]: [&[Tone]; 2],
        after_s: f64,
    ) -> f64 {
        if self.holds_beats {
            self.averaging
                .mean_of_sums(first, second, law.from_s, law.step_s)
        } else {
            self.averaging.product(first, second, law.from_s + after_s)
        }
    }

    /// Returns whether this is between a link and the world's field, not between two links.
    pub(super) fn is_with_field(&self) -> bool {
        self.links[0] == self.links[1]
    }
}
