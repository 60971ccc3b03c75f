//! The renderer, seen from outside. Expected pixels are worked out from the formulas, not recorded.

mod assets;
mod atlas;
mod blending;
mod demo;
mod encoding;
mod geometry;
mod scene;
mod sound;
mod text;
mod timing;
