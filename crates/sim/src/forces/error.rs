//! What can go wrong with a force model.

/// Why a force model cannot be added or applied. Each variant names the model.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum ForceError {
    /// The model selected a body that the world does not have.
    #[error("force model '{model}': there is no body '{body}'; the bodies are {}", .known.join(", "))]
    UnknownBody {
        /// The name of the model.
        model: String,
        /// The name of the body, or its index if it was selected by that.
        body: String,
        /// The names of the world's bodies.
        known: Vec<String>,
    },
    /// The model selected a link that its body does not have.
    #[error("force model '{model}': {body} has no link '{link}'; its links are {}", .known.join(", "))]
    UnknownLink {
        /// The name of the model.
        model: String,
        /// The name of the body.
        body: String,
        /// The name of the link, or its index if it was selected by that.
        link: String,
        /// The names of the body's links.
        known: Vec<String>,
    },
    /// The model added a force or a torque that is infinite or NaN.
    #[error("force model '{model}' gave a load on {body} that is not finite, at {time_s} s")]
    NotFinite {
        /// The name of the model.
        model: String,
        /// The name of the body that got the load.
        body: String,
        /// The time for which the model was applied.
        time_s: f64,
    },
    /// A model that joins several links needs more sub-steps in one tick than are allowed.
    #[error(
        "force model '{model}' needs more than contact.max_substeps in one tick; raise that, \
         shorten tick_s, or make the force softer or smoother"
    )]
    TooStiff {
        /// The name of the model.
        model: String,
    },
    /// The model joins a vehicle that a test facility simulates to a link that it does not.
    #[error(
        "force model '{model}' joins a facility's vehicle to another link; a facility simulates \
         only the root links of its two bodies"
    )]
    OutsideFacility {
        /// The name of the model.
        model: String,
    },
}
