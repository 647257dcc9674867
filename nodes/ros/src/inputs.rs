//! Between r2r's types and ours, and on to our quantities.

use lodestone_messages::Message;
pub use lodestone_topics::inputs::*;
use r2r::WrappedTypesupport;

/// The same message, as our type.
pub fn ours<M: Message>(message: &impl WrappedTypesupport) -> Result<M, String> {
    M::decode(
        &message
            .to_serialized_bytes()
            .map_err(|cause| cause.to_string())?,
    )
    .map_err(|cause| cause.to_string())
}

/// The same message, as r2r's type. `tests/cdr.rs` shows that it can read them all.
pub fn theirs<T: WrappedTypesupport + Default>(message: &impl Message) -> T {
    T::from_serialized_bytes(&message.encode()).unwrap_or_default()
}
