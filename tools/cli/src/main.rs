//! The `obone` command.

fn main() {}
