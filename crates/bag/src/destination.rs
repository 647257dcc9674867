//! Where a bag is written, and for which ROS.

use serde::{Deserialize, Serialize};
use std::path::PathBuf;

/// The place and the dialect of a bag that is to be written.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Destination {
    /// The folder that will hold the MCAP file and `metadata.yaml`.
    pub folder: PathBuf,
    /// The oldest ROS that is to read the bag.
    pub dialect: Dialect,
    /// Whether the chunks are compressed.
    pub is_compressed: bool,
}

/// The oldest ROS that is to read a bag. Only the metadata differs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Dialect {
    /// ROS 2 Humble and Iron, which read version 5 of the metadata.
    Humble,
    /// ROS 2 Jazzy and later, which read version 9 of the metadata.
    Jazzy,
}

impl Destination {
    /// Returns the destination of a compressed bag. With no dialect, the bag is for the ROS that is sourced.
    pub fn new(folder: impl Into<PathBuf>, dialect: Option<Dialect>) -> Self {
        let sourced = || std::env::var("ROS_DISTRO").ok()?.parse().ok();
        Self {
            folder: folder.into(),
            dialect: dialect.or_else(sourced).unwrap_or(Dialect::Jazzy),
            is_compressed: true,
        }
    }
}

/// The name given for a [`Dialect`] is not that of a supported ROS distribution.
#[derive(Debug, thiserror::Error)]
#[error("expected humble or jazzy; later distributions read both")]
pub struct UnknownDistribution;

impl std::str::FromStr for Dialect {
    type Err = UnknownDistribution;

    fn from_str(distribution: &str) -> Result<Self, Self::Err> {
        match distribution.to_ascii_lowercase().as_str() {
            "humble" | "iron" => Ok(Self::Humble),
            "jazzy" | "kilted" | "lyrical" | "rolling" => Ok(Self::Jazzy),
            _ => Err(UnknownDistribution),
        }
    }
}
