//! Reads the motion of bodies from any bag that has tf, poses or odometry.
//!
//! A bag is read twice. The first pass surveys its sources of poses and its tree of frames, from
//! which the bodies are chosen. The second reads only what those bodies need, as a [`Track`] each.

mod bodies;
mod clock;
mod formats;
mod overlay;
mod reading;
mod separation;
mod source;
mod survey;
mod track;

pub use bodies::{BodyChoice, BodyChoiceError};
pub use clock::BagClock;
pub use formats::{cdr_type, has_poses};
pub use overlay::Overlay;
pub use reading::{BagTracks, BodyTrack, MAX_SAMPLES};
pub use separation::{Separation, SeparationSummary, separations};
pub use source::PoseSource;
pub use survey::{BagFacts, BagSurvey};
pub use track::{Track, TrackSample};
