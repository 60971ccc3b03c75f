//! Runs whole apps without a window. Those that draw need a device, which in CI is Mesa's lavapipe.

mod assets;
#[path = "../../../wgpu/tests/gpu/documents.rs"]
mod documents;
mod drawing;
mod game;
#[allow(dead_code, reason = "shared with the tests of openbone-wgpu")]
#[path = "../../../wgpu/tests/gpu/light.rs"]
mod light;
#[cfg(feature = "picking")]
mod picking;
mod playing;
mod screen;
#[cfg(feature = "audio")]
mod sound;
