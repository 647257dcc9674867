//! Reading any bag by the schemas in it.

mod decode;
mod echo;
mod info;

pub use decode::{Decoders, each_message};
pub use echo::echo;
pub use info::info;
pub use lodestone_messages::{dotted, is_within};
