//! Draws without a window, on whatever device there is. In CI that is Mesa's lavapipe.

mod batching;
mod canvas;
mod documents;
mod faults;
mod light;
mod pictures;
mod text;

#[test]
fn the_guide_shows_the_example() {
    let (_, example) = include_str!("../../examples/window.rs").split_once("\n\n").unwrap();
    assert!(include_str!("../../../../docs/wgpu.md").contains(example));
}
