//! The OpenBone conformance suite of this project, embedded.

use openbone_harness::suite::{EmbeddedFiles, Suite};

/// Every file of the suite, by its path from the suite's root.
pub static FILES: EmbeddedFiles = include!(concat!(env!("OUT_DIR"), "/files.rs"));

/// The suite, named `conformance`.
pub fn suite() -> Suite {
    Suite::embedded("conformance", FILES)
}
