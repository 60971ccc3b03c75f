//! A loop ends as it starts, or says that it does not.

use openbone_render::{Run, Settled};
use openbone_runtime::{Document, Instance, Rig};
use serde_json::{Value, json};

use crate::fixture::{animation, document, options, render, rig_of};

/// The fixture, whose tail swings, without its sparks.
fn without_sparks(change: impl FnOnce(&mut Value)) -> Rig {
    let mut document = document(vec![animation("walk", "walk", 20.0)]);
    document["skeleton"]["slots"].as_array_mut().unwrap().pop();
    change(&mut document);
    Rig::new(&Document::from_value(&document).unwrap()).unwrap()
}

fn walking(rig: &Rig) -> Instance {
    let mut instance = Instance::new(rig);
    instance.play("walk", true).unwrap();
    instance
}

#[test]
fn physics_has_settled_before_the_first_frame() {
    let rig = without_sparks(|_| {});
    let gap = |start: f64| {
        let mut run = Run::new(walking(&rig), Vec::new()).unwrap();
        let [first, last] = [start, start + 1.0].map(|time| {
            run.advance_to(time).unwrap();
            run.instance().bone("tail").unwrap().world.c
        });
        (first - last).abs()
    };
    let settled = Settled::find(&walking(&rig), 1.0, 1.0).unwrap();
    assert!(gap(0.0) > 0.2 && gap(settled.start) < 0.03, "{settled:?}");
    assert!(render(&rig, &options(|_| {})).unwrap().warnings().is_empty());
}

#[test]
fn a_loop_of_keys_alone_is_taken_from_its_first_pass() {
    let rig = without_sparks(|document| document["skeleton"]["physics"] = json!([]));
    assert_eq!(Settled::find(&walking(&rig), 1.0, 1.0).unwrap(), Settled::default());
}

#[test]
fn a_stream_of_particles_is_warned_of_where_it_loops() {
    let still =
        |name| json!({ "id": name, "name": name, "duration": 1, "timelines": [], "events": [] });
    let sheets = render(
        &rig_of(vec![still("walk"), still("hop")]),
        &options(|o| o.once = vec!["hop".into()]),
    )
    .unwrap();
    assert!(
        matches!(sheets.warnings(), [only] if only.starts_with("animation \"walk\" has a seam"))
    );
}
