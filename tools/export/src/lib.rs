//! Packages OpenBone animations for game engines and apps.

mod names;
mod package;

pub use names::safe_name;
pub use package::Package;
