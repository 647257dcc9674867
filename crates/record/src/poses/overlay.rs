//! Lays bags over one another: gives them names, a common time, and the same names for their bodies.

use super::bodies::{BodyChoice, unknown_source};
use super::reading::{BagTracks, MAX_SAMPLES};
use super::survey::BagSurvey;
use crate::recorded::unrecorded_summary;
use lodestone_input::InputError;
use std::path::{Path, PathBuf};

/// Bags that are to be shown together. Each one's time counts from its first message.
#[derive(Clone, Debug, Default)]
pub struct Overlay {
    /// The bags, of which the first is the one that the others are compared with.
    pub bags: Vec<PathBuf>,
    /// The bodies to take from other programs' bags. A bag that has none of their sources gives its
    /// default bodies.
    pub bodies: Vec<BodyChoice>,
    /// How much later than the first bag each of the following ones starts.
    pub offsets_s: Vec<f64>,
}

impl Overlay {
    /// Returns the overlay of one bag alone.
    pub fn of(bag: &Path) -> Self {
        Self {
            bags: vec![bag.into()],
            ..Self::default()
        }
    }

    /// Returns how much later than the first bag the one with this index starts.
    pub fn offset_s(&self, index: usize) -> f64 {
        let offset_s = index.checked_sub(1).and_then(|at| self.offsets_s.get(at));
        offset_s.copied().unwrap_or(0.0)
    }

    /// Returns the name of each bag's folder or file, with a number if two have the same name.
    pub fn names(&self) -> Vec<String> {
        let plain_names: Vec<String> = self.bags.iter().map(|bag| bag_name(bag)).collect();
        let mut names = plain_names.clone();
        for (name, number) in names.iter_mut().zip(1..) {
            if plain_names.iter().filter(|other| *other == name).count() > 1 {
                *name += &format!(" ({number})");
            }
        }
        names
    }

    /// Reads the bodies of each bag, at the first bag's times, and logs where they were found. A run
    /// that was not recorded has none.
    pub fn read_tracks(&self) -> Result<Vec<BagTracks>, InputError> {
        let mut surveys = Vec::new();
        for bag in &self.bags {
            let is_recorded = unrecorded_summary(bag).is_none();
            surveys.push(is_recorded.then(|| BagSurvey::new(bag)).transpose()?);
        }
        self.check_choices(&surveys)?;

        let mut all_tracks = Vec::new();
        let mut are_renamable = Vec::new();
        for (index, (survey, bag)) in surveys.into_iter().zip(&self.bags).enumerate() {
            let mut tracks = BagTracks::default();
            tracks.facts.path.clone_from(bag);
            let mut choices = self.bodies.clone();
            if let Some(survey) = survey {
                choices.retain(|choice| applies_to(choice, &survey));
                tracks = survey.read_tracks(&choices, MAX_SAMPLES / self.bags.len())?;
            }
            for body in &mut tracks.bodies {
                body.track.shift(self.offset_s(index));
            }
            are_renamable.push(tracks.is_foreign() && choices.is_empty());
            all_tracks.push(tracks);
        }
        name_lone_bodies_alike(&mut all_tracks, &are_renamable);
        for tracks in all_tracks.iter().filter(|tracks| tracks.is_foreign()) {
            tracks.log_sources();
            if !tracks.bodies.is_empty() && !tracks.other_sources.is_empty() {
                let path = tracks.facts.path.display();
                let others = tracks.other_sources_text();
                tracing::info!("{path}: --body NAME=SOURCE can also choose {others}");
            }
        }
        Ok(all_tracks)
    }

    /// Refuses a choice whose source no foreign bag has.
    fn check_choices(&self, surveys: &[Option<BagSurvey>]) -> Result<(), InputError> {
        let mut foreign: Vec<_> = surveys.iter().flatten().collect();
        foreign.retain(|survey| survey.facts.world.is_none());
        for choice in &self.bodies {
            let place = format!("--body {}={}", choice.name, choice.source);
            if foreign.is_empty() {
                let cause = "it chooses from the bags of other programs, and these are Lodestone's";
                return Err(InputError::new(place, cause));
            }
            if !foreign.iter().any(|survey| applies_to(choice, survey)) {
                return Err(unknown_source(place, &choice.source, foreign));
            }
        }
        Ok(())
    }
}

fn applies_to(choice: &BodyChoice, survey: &BagSurvey) -> bool {
    survey.facts.world.is_none() && survey.find_series(&choice.source).is_some()
}

/// Takes the bags that have one body each to be of the same body. A name that a run or the user gave
/// is kept, and is preferred for the others.
fn name_lone_bodies_alike(all_tracks: &mut [BagTracks], are_renamable: &[bool]) {
    let mut lone_bodies = Vec::new();
    for (tracks, &is_renamable) in all_tracks.iter_mut().zip(are_renamable) {
        if let [body] = &mut tracks.bodies[..] {
            lone_bodies.push((is_renamable, &mut body.name));
        }
    }
    lone_bodies.sort_by_key(|(is_renamable, _)| *is_renamable);
    if let [(_, common_name), others @ ..] = &mut lone_bodies[..] {
        for (_, name) in others.iter_mut().filter(|(is_renamable, _)| *is_renamable) {
            name.clone_from(common_name);
        }
    }
}

/// Returns the last part of a bag's path that is not the same for every run.
fn bag_name(bag: &Path) -> String {
    let path = bag.canonicalize().unwrap_or_else(|_| bag.into());
    let mut parts = path.iter().map(|part| part.to_string_lossy());
    let name = parts.rfind(|part| !["bag", "bag_0.mcap", "metadata.yaml"].contains(&&**part));
    name.unwrap_or_default().into_owned()
}
