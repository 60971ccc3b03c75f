//! The OpenBone conformance suite of this project, embedded.
