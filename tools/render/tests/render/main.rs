//! The renderer, seen from outside. Expected pixels are worked out from the formulas, not recorded,
//! but for the whole images of `pictures`.

mod assets;
mod atlas;
mod blending;
mod demo;
mod encoding;
mod geometry;
mod pictures;
mod scene;
mod sound;
mod text;
mod timing;
