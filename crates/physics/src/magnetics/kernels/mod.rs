//! The formulas for the field of a coil and for the load between two coils.
//!
//! [`dipole`] has the point models. [`exact`] integrates the field of one loop ([`loop_field`])
//! round another ([`line_integral`], [`quadrature`]), and [`batch`] does so for eight pairs at
//! once. [`multipole`] has the series for coils that are far apart, and [`gap`] bounds the distance
//! between two wires.
//!
//! [`shaped`] has the exact model for any other shape. It integrates the field of one winding
//! ([`winding_field`], from [`round_field`] and [`straight_field`]) over the nodes of another
//! ([`winding_nodes`], [`gauss`]).
//!
//! The circles' loops are benchmarked. Only code that is inlined into `VectorPath::run` is compiled for
//! the processor's widest vectors, which is why so much here is `#[inline(always)]`.

pub mod batch;
pub mod dipole;
pub mod exact;
pub mod field_sample;
mod filament;
pub mod gap;
pub mod gauss;
mod line_integral;
pub mod loop_field;
pub mod multipole;
mod quadrature;
mod round_field;
pub mod shaped;
pub mod straight_field;
mod winding_field;
mod winding_nodes;
