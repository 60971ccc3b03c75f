//! Sprite sheets, read back as each engine reads them and held against the renderer.

mod browser;
mod engines;
mod fixture;
mod godot;
mod loops;
mod options;
mod rebuild;
