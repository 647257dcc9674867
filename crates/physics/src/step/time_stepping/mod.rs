//! The fast integrator of contact, for heaps, for robots that fall over, and for contact that
//! chatters.
//!
//! Runge-Kutta methods must resolve every impact and every change between sticking and sliding.
//! This one takes implicit Euler steps on the velocities, with the geometry held as the step begins,
//! so those may fall inside a step. Its forces and their laws are the same. It follows the convex,
//! error-controlled scheme of Kurtz and Castro's CENIC, with Richardson extrapolation added.
//!
//! | Module | Its part |
//! |---|---|
//! | [`budget`] | When an island turns to this integrator |
//! | [`integration`] | The loop of steps, and their error control |
//! | [`problem`] | The equations of one step |
//! | [`patch_forces`] | The patches' forces in those equations, and their derivatives |
//! | [`patch_term`], [`friction_term`] | One patch's normal force, and its friction at one place |
//! | [`newton`] | Their solution |
//! | [`ordering`] | The order in which that eliminates the bodies |

mod budget;
mod friction_term;
mod integration;
mod newton;
mod ordering;
mod patch_forces;
mod patch_term;
mod problem;
mod spatial;

pub use budget::{WorkBudget, evaluation_work};
pub use integration::TimeStepper;
