//! From a URDF's tree and a model's YAML to a mechanism that is ready to run.

mod assembly;
mod elements;
mod flexible;
mod joints;
mod keys;
mod tree;

pub use assembly::Assembly;
pub use keys::{
    BushingSpec, CouplingSpec, FlexibleSpec, FormalismSpec, GearSpec, JointSpec, LinkageKeys,
    LoopSpec, SpringSpec, TyreSpec,
};
