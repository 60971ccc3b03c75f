//! Checks OpenBone runtimes against recordings and against each other.
