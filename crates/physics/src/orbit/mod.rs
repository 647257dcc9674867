//! The frame that a world's states are in, and motion in orbit round the Earth.
//!
//! In orbit the world's origin falls freely round the Earth, and its axes turn with it: x points
//! away from the Earth's centre, z along the orbit's normal, and y ahead.
//!
//! | Module | Job |
//! |---|---|
//! | `keys` | An orbit as a user gives it |
//! | `earth` | The Earth's gravity, shape and rotation |
//! | `start` | The origin's state at the epoch, from any of the forms that the keys allow |
//! | `track` | The origin's path from then on |
//! | `orbit_frame` | The world's axes at one instant, and free fall as they see it |
//! | `atmosphere`, `sunlight`, `geomagnetic` | The air, the Sun's light and the magnetic field |
//! | `panel` | The loads of air and sunlight on a flat surface |
//! | `world_frame` | The frame of any world, in orbit or not |

mod atmosphere;
mod earth;
mod geomagnetic;
mod keys;
mod orbit_frame;
mod panel;
mod start;
mod sunlight;
mod track;
mod world_frame;

pub use atmosphere::{Airflow, standard_density_kg_m3};
pub use earth::{EARTH_GM, EARTH_RADIUS_M, EQUATOR_RADIUS_M};
pub use geomagnetic::{LAST_IGRF_YEAR, igrf_field_t};
pub use keys::{Orbit, OrbitElements, OrbitState, StateFrame, TleText};
pub use orbit_frame::OrbitFrame;
pub use panel::Panel;
pub use start::OrbitError;
pub use sunlight::Sunlight;
pub use track::OrbitTrack;
pub use world_frame::{OrbitingMass, WorldFrame};
