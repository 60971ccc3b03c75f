//! The commands of the harness, as a user runs them.

mod adapter;
mod check;
mod completions;
mod documents;
mod dumps;
mod html;
mod import;
mod known;
mod record;
mod rules;
mod safety;
mod sandbox;
mod scripts;
mod shared;
