//! The demo document, which uses most of the renderer at once.

use openbone_render::{Action, Area, Cue, Fit, Frame, Run, View, draw_bones};
use openbone_runtime::{Instance, Rig};

use crate::scene::*;

/// The demo, told to hop at 0.25 s.
fn hopping() -> Run {
    let mut instance = Instance::without_scripts(
        &Rig::from_bytes(&std::fs::read(in_crate("../../docs/demo.obone")).unwrap()).unwrap(),
    );
    instance.use_state_machine("main").unwrap();
    Run::new(instance, vec![Cue::new(0.25, Action::Fire("hop".to_owned()))]).unwrap()
}

fn view(run: &Run) -> View {
    View::new(Area::artboard(run.instance().rig()), 333, 250, Fit::Contain).unwrap()
}

fn picture(run: &mut Run) -> Frame {
    let (renderer, view) = (offline(run.instance().rig()), view(run));
    let frame = renderer.render(&run.instance_mut().draw_list(), &view, None).unwrap();
    assert_eq!(renderer.take_warnings(), [""; 0], "the demo is self-contained");
    frame
}

#[test]
fn the_number_of_threads_changes_nothing() {
    let [one, five] = [1, 5].map(|threads| {
        rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| {
            let mut run = hopping();
            run.advance_to(0.8).unwrap();
            picture(&mut run)
        })
    });
    assert_eq!(one, five);
}

#[test]
fn a_moment_looks_the_same_however_it_is_reached() {
    let (mut direct, mut by_frames) = (hopping(), hopping());
    let start = picture(&mut direct);
    direct.advance_to(0.7).unwrap();
    (0..=21).for_each(|frame| by_frames.advance_to(f64::from(frame) / 30.0).unwrap());
    assert_eq!(picture(&mut direct), picture(&mut by_frames));
    assert_ne!(picture(&mut direct), start);
}

#[test]
fn a_cue_happens_at_its_time() {
    let mut run = hopping();
    for (time, state) in [(0.249, "idle"), (0.25, "hop"), (1.2, "hop"), (1.3, "idle")] {
        run.advance_to(time).unwrap();
        assert_eq!(
            run.instance().active_states().unwrap().next(),
            Some(("fox", Some(state))),
            "at {time} s"
        );
    }
}

#[test]
fn the_overlay_marks_each_joint() {
    let mut run = hopping();
    let (mut frame, view) = (picture(&mut run), view(&run));
    let world = run.instance().bone("hint").unwrap().world;
    let [x, y] = view.to_pixels(world.x, world.y).map(|v| v as usize);
    let corner = at(&frame, 0, 0);
    draw_bones(&mut frame, run.instance(), &view);
    assert_eq!((at(&frame, x, y), at(&frame, 0, 0)), (WHITE, corner));
}
