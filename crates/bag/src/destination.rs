//! Where a bag is written, and for which ROS.

use serde::{Deserialize, Serialize};
use std::path::PathBuf;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Destination {
    pub folder: PathBuf,
    pub dialect: Dialect,
}

/// The oldest ROS that is to read a bag. Only the metadata differs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Dialect {
    Humble,
    Jazzy,
}

impl Destination {
    /// With no dialect, it is for the ROS that is sourced.
    pub fn new(folder: impl Into<PathBuf>, dialect: Option<Dialect>) -> Self {
        let sourced = || std::env::var("ROS_DISTRO").ok()?.parse().ok();
        Self {
            folder: folder.into(),
            dialect: dialect.or_else(sourced).unwrap_or(Dialect::Jazzy),
        }
    }
}

impl std::str::FromStr for Dialect {
    type Err = &'static str;

    fn from_str(distribution: &str) -> Result<Self, Self::Err> {
        match distribution.to_ascii_lowercase().as_str() {
            "humble" | "iron" => Ok(Self::Humble),
            "jazzy" | "kilted" | "rolling" => Ok(Self::Jazzy),
            _ => Err("expected humble or jazzy; later distributions read both"),
        }
    }
}
