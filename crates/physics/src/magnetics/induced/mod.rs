//! Iron rods and conductors, whose magnetism is induced by everything else.
//!
//! They answer each change of pose at once, so in a world that has any, all magnetic loads are
//! sub-stepped. At each evaluation a rod's polarisation follows from the fields of that instant. A
//! conductor's currents follow from those and from its history, which moves on with each sub-step
//! that is accepted.
//!
//! | Module | Job |
//! |---|---|
//! | `couplings` | The mutual inductances at the present poses |
//! | `solve` | The polarisations and the eddy currents that agree with each other |
//! | `effects` | Their loads, their field, and what they do to the coils' circuits |

mod couplings;
mod effects;
mod solve;

use super::averaging::{Phasor, Tone};
use super::conductor::{ConductorPair, EddyModes, ModeHistory, SourceCoupling};
use super::iron::{IronRod, RodGain};
use super::law::MagneticLaw;
use super::moving::MovingCoil;
use crate::frame::MovingFrame;
use couplings::RodCoupling;
pub use effects::Encounter;
use serde::{Deserialize, Serialize};
use std::sync::Arc;

/// The rods and the conductors of a world. Each is paired with its index in [`MagneticLaw::links`].
#[derive(Clone, Debug, Default)]
pub struct InducedParts {
    /// The revision of the world that these are from.
    pub revision: u32,
    /// How many links the law had, whose indices these hold.
    pub link_count: usize,
    /// The iron rods, in their links' frames.
    pub rods: Vec<(usize, IronRod)>,
    /// The modes of each link that has conductors.
    pub conductors: Vec<(usize, Arc<EddyModes>)>,
    /// The eddy currents as the tick begins, or `None` if steady fields have been there for ever.
    pub eddies: Option<EddyState>,
    /// The frequency up to which the ripple of their loads must be kept in this tick.
    pub cutoff_hz: f64,
}

/// The eddy currents of a world at one instant.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct EddyState {
    /// The frequencies that are followed, in rising order and beginning with DC.
    frequencies_hz: Vec<f64>,
    /// The modes, by conducting link and then by frequency.
    modes: Vec<Vec<Vec<ModeHistory>>>,
}

impl EddyState {
    /// Returns whether these are currents of those parts' modes.
    pub fn fits(&self, parts: &InducedParts) -> bool {
        let counts = parts.conductors.iter().map(|(_, modes)| modes.count());
        self.modes.iter().map(|tones| tones[0].len()).eq(counts)
    }
}

/// Where a link is in one evaluation.
#[derive(Clone, Copy, Default)]
pub struct LinkPlace {
    /// The link's pose and velocity.
    pub frame: MovingFrame,
    /// Whether its pose or its velocity differs from that of the evaluation before.
    pub has_moved: bool,
}

/// Anything that has one current of its own: a coil, a magnet or a rod.
#[derive(Clone)]
struct Emitter {
    link: usize,
    /// The emitter in world axes.
    placed: MovingCoil,
    branch: Option<usize>,
    /// The current at each of the frequencies.
    currents: Vec<Tone>,
    /// Whether it can carry no current in this tick.
    is_dead: bool,
}

/// What a rod meets in one evaluation.
#[derive(Clone, Default)]
struct RodState {
    /// Its coupling with each emitter.
    couplings: Vec<Option<RodCoupling>>,
    /// The flux through it at each frequency.
    fluxes_wb: Vec<Phasor>,
    gain: RodGain,
}

/// Finds the induced currents and their effects, at any pose and instant of a tick.
#[derive(Clone, Default)]
pub struct InducedCurrents {
    /// The revision of the world for which the couplings within each link hold.
    revision: Option<(u32, usize)>,
    /// The law's sources, and then its rods.
    emitters: Vec<Emitter>,
    rods: Vec<RodState>,
    /// For each conducting link, its coupling with each emitter.
    couplings: Vec<Vec<Option<SourceCoupling>>>,
    /// Each two conducting links, by their indices among those.
    pairs: Vec<([usize; 2], ConductorPair)>,
    places: Vec<LinkPlace>,
    /// The time into the tick of the last evaluation.
    after_s: f64,
    /// The eddy currents in the last evaluation.
    now: EddyState,
    /// The eddy currents where the last sub-step was accepted, and its time into the tick.
    accepted: Option<(EddyState, f64)>,
}

impl InducedCurrents {
    /// Begins a tick. The first evaluation must be of its start.
    pub fn begin(&mut self, law: &MagneticLaw, parts: &InducedParts) {
        let mut frequencies_hz = law.distinct_frequencies_hz(0..law.sources.len()).to_vec();
        frequencies_hz.push(0.0);
        frequencies_hz.sort_by(f64::total_cmp);
        frequencies_hz.dedup();
        self.list_emitters(law, parts, &frequencies_hz);
        if self.revision != Some((parts.revision, parts.link_count)) {
            self.revision = Some((parts.revision, parts.link_count));
            let rod = RodState {
                couplings: vec![None; self.emitters.len()],
                ..RodState::default()
            };
            self.rods = vec![rod; parts.rods.len()];
            self.couplings = vec![vec![None; self.emitters.len()]; parts.conductors.len()];
        }
        let no_currents = |(_, modes): &(usize, Arc<EddyModes>)| {
            vec![vec![ModeHistory::default(); modes.count()]; frequencies_hz.len()]
        };
        self.now = EddyState {
            modes: parts.conductors.iter().map(no_currents).collect(),
            frequencies_hz,
        };
        self.accepted = None;
    }

    fn list_emitters(&mut self, law: &MagneticLaw, parts: &InducedParts, frequencies_hz: &[f64]) {
        let emitter = |link, coil, branch, is_dead| Emitter {
            link,
            placed: MovingCoil::on_frame(coil, &MovingFrame::default()),
            branch,
            currents: frequencies_hz.iter().copied().map(Tone::zero).collect(),
            is_dead,
        };
        self.emitters.clear();
        for (link, carrier) in law.links.iter().enumerate() {
            for index in carrier.sources.clone() {
                let source = &law.sources[index];
                let is_dead = law.frequencies_hz(index).next().is_none();
                self.emitters
                    .push(emitter(link, &source.coil, source.branch(), is_dead));
            }
        }
        for (link, rod) in &parts.rods {
            self.emitters.push(emitter(*link, &rod.coil, None, false));
        }
    }

    /// Finds the induced currents `after_s` into the tick. `places` has each of the law's links,
    /// and `currents_of` gives the tones of one of its sources.
    pub fn evaluate<'a>(
        &mut self,
        law: &MagneticLaw,
        parts: &InducedParts,
        after_s: f64,
        places: impl Iterator<Item = LinkPlace>,
        currents_of: impl Fn(usize) -> &'a [Tone],
    ) {
        self.after_s = after_s;
        self.places.clear();
        self.places.extend(places);
        for (index, emitter) in self.emitters.iter_mut().enumerate() {
            let tones = if index < law.sources.len() {
                currents_of(index)
            } else {
                &[]
            };
            for current in &mut emitter.currents {
                let found = tones
                    .iter()
                    .find(|tone| tone.frequency_hz == current.frequency_hz);
                current.phasor = found.map_or(Phasor::default(), |tone| tone.phasor);
            }
        }
        self.update_couplings(law, parts);
        match self.accepted.take() {
            Some((start, start_s)) => {
                self.solve_step(law, parts, &start, (after_s - start_s).max(0.0));
                self.accepted = Some((start, start_s));
            }
            None => {
                self.solve_start(law, parts);
                self.accept();
            }
        }
    }

    /// Makes the last evaluation the start of the next sub-step.
    pub fn accept(&mut self) {
        self.accepted = Some((self.now.clone(), self.after_s));
    }

    /// Returns the frequencies that are followed, in rising order and beginning with DC.
    pub fn frequencies_hz(&self) -> &[f64] {
        &self.now.frequencies_hz
    }

    /// Returns the eddy currents of the last evaluation.
    pub fn eddies(&self) -> &EddyState {
        &self.now
    }
}
