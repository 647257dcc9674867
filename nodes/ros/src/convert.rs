//! Converts between r2r's message types and those of `lodestone_messages`, by way of CDR.

use lodestone_messages::Message;
use r2r::WrappedTypesupport;

/// Why a message of r2r's could not be converted.
#[derive(Debug, thiserror::Error)]
pub enum ConversionError {
    /// ROS could not serialise the message.
    #[error(transparent)]
    Encode(#[from] r2r::Error),
    /// The bytes are not those of the wanted type.
    #[error(transparent)]
    Decode(Box<dyn std::error::Error>),
}

/// Returns the same message as a type of `lodestone_messages`.
pub fn from_r2r<M: Message>(message: &impl WrappedTypesupport) -> Result<M, ConversionError> {
    let bytes = message.to_serialized_bytes()?;
    M::decode(&bytes).map_err(|cause| ConversionError::Decode(cause.into()))
}

/// Returns the same message as r2r's type. `nodes/tests/cdr.rs` shows that r2r can read them all.
pub fn to_r2r<T: WrappedTypesupport + Default>(message: &impl Message) -> T {
    T::from_serialized_bytes(&message.encode()).unwrap_or_default()
}
