//! What holds for every document and every series of calls, tried on generated ones.

mod fades;
mod saving;

use std::cell::Cell;

use openbone_harness::compare::{Level, compare};
use openbone_harness::generate::{Scenario, scenarios};
use openbone_harness::port::{Builtin, Probed};
use openbone_harness::recording::{Call, Step};
use openbone_runtime::{Document, DrawKind, Instance, Playback, Precision, Rig, Verbatim};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngAlgorithm, RngSeed, TestRunner};
use serde_json::Value;

fn config(cases: u32) -> Config {
    Config {
        cases,
        rng_algorithm: RngAlgorithm::XorShift,
        rng_seed: RngSeed::Fixed(1),
        max_shrink_iters: 20_000,
        failure_persistence: None,
        ..Config::default()
    }
}

fn document(scenario: &Scenario) -> Document {
    Document::from_bytes(&scenario.document_file()).expect("a generated document is valid")
}

fn instance(scenario: &Scenario) -> Instance {
    Instance::without_scripts(
        &Rig::new(&document(scenario)).expect("a generated document is valid"),
    )
}

/// Makes the calls that move an instance on. Refusals change nothing, so they are of no interest here.
fn make(instance: &mut Instance, step: &Step) {
    let _ = match &step.call {
        Call::Advance { dt, steps } => (0..*steps).try_for_each(|_| instance.advance(*dt)),
        Call::Play { animation, looping } => instance.play(animation, *looping),
        Call::SetAnimation { track, animation, looping, mix, .. } => {
            instance.set_animation(*track, animation, Playback::new(*looping).mix(*mix))
        }
        Call::AddAnimation { track, animation, looping, delay, mix } => {
            instance.queue_animation(*track, animation, *delay, Playback::new(*looping).mix(*mix))
        }
        Call::SetSkin { name } => instance.set_skin(name.as_deref()),
        Call::EmitParticles { slot, count } => instance.emit_particles(slot.as_str(), *count),
        Call::UseStateMachine { name } => instance.use_state_machine(name),
        Call::Fire { name } => instance.fire(name),
        Call::SetInput { name, value: Value::Bool(value) } => instance.set_input(name, *value),
        Call::SetInput { name, value } => {
            instance.set_input(name, value.as_f64().unwrap_or_default())
        }
        _ => Ok(()),
    };
}

/// All that a host can see of an instance. `Debug` writes every digit, so equal text means equal bits.
fn observe(instance: &mut Instance) -> String {
    let bones: Vec<_> = instance.bones().map(|bone| bone.world.to_array()).collect();
    let events: Vec<_> = instance.drain_events().collect();
    let audio: Vec<_> = instance.drain_audio().collect();
    let reports: Vec<_> = instance.drain_reports().collect();
    let list = instance.draw_list();
    let items: Vec<_> = list
        .iter()
        .map(|item| format!("{:?}", (item.vertices(), item.uvs(), item.color())))
        .collect();
    format!("{:?}", (bones, events, audio, reports, items))
}

fn check_draw_list(instance: &mut Instance) -> Result<(), TestCaseError> {
    let list = instance.draw_list();
    let in_range = |indices: &[u16], vertices: usize| {
        indices.len().is_multiple_of(3)
            && indices.iter().all(|&index| usize::from(index) < vertices)
    };
    prop_assert!(list.masks().all(|mask| in_range(mask.indices, mask.vertices.len())));
    prop_assert_eq!(list.iter().count(), list.len());
    prop_assert!(
        list.iter().filter_map(|item| item.mask()).is_sorted(),
        "a mask's items come together"
    );
    for item in list.iter() {
        let vertices = item.vertices().len();
        prop_assert!(in_range(item.indices(), vertices));
        prop_assert_eq!(item.uvs().len(), vertices);
        prop_assert!(item.mask().is_none_or(|mask| mask < list.masks().count()));
        prop_assert_eq!(
            item.vertex_colors().map(<[_]>::len),
            (item.kind() == DrawKind::Particles).then_some(vertices)
        );
        prop_assert_eq!(item.text().is_some(), item.kind() == DrawKind::Text);
        prop_assert!(item.stroke().is_none() || item.kind() == DrawKind::Shape);
    }
    Ok(())
}

/// Few documents draw a broken mesh, so this tries more of them, and makes sure that some did.
#[test]
fn every_draw_list_is_safe_to_upload() {
    let (stray_indices, other_uvs) = (Cell::new(false), Cell::new(false));
    let property = |scenario: Scenario| {
        let mut instance = instance(&scenario);
        for step in scenario.calls() {
            make(&mut instance, &step);
            check_draw_list(&mut instance)?;
            for part in instance.draw_list().iter().flat_map(|item| item.verbatim()) {
                match part {
                    Verbatim::Indices(_) => stray_indices.set(true),
                    Verbatim::Uvs(_) => other_uvs.set(true),
                    _ => {}
                }
            }
        }
        Ok(())
    };
    TestRunner::new(config(500)).run(&scenarios(), property).unwrap();
    assert!(stray_indices.get() && other_uvs.get(), "no broken mesh was drawn");
}

proptest! {
    #![proptest_config(config(128))]

    #[test]
    fn json_and_float64_binary_lose_nothing(scenario in scenarios()) {
        let document = document(&scenario);
        let json = document.to_json();
        prop_assert_eq!(&Document::from_bytes(json.as_bytes())?.to_json(), &json);
        prop_assert_eq!(&Document::from_bytes(&document.to_binary(Precision::Float64))?.to_json(), &json);
        prop_assert_eq!(document.to_value()["skeleton"]["slots"].to_string(), scenario.document()["skeleton"]["slots"].to_string());
    }

    #[test]
    fn float32_binary_rounds_once(scenario in scenarios()) {
        let through = |document: &Document| Document::from_bytes(&document.to_binary(Precision::Float32));
        let once = through(&document(&scenario))?;
        Rig::new(&once)?;
        prop_assert_eq!(through(&once)?.to_json(), once.to_json());
    }

    #[test]
    fn a_clone_replays_to_the_same_bits(scenario in scenarios(), cut in any::<prop::sample::Index>()) {
        let calls = scenario.calls();
        let (before, after) = calls.split_at(cut.index(calls.len() + 1));
        let mut original = instance(&scenario);
        before.iter().for_each(|step| make(&mut original, step));
        let mut saved = original.clone();
        let replay = |instance: &mut Instance| -> Vec<String> {
            after.iter().map(|step| { make(instance, step); observe(instance) }).collect()
        };
        prop_assert_eq!(replay(&mut original), replay(&mut saved));
    }

    #[test]
    fn looking_at_an_instance_does_not_change_it(scenario in scenarios()) {
        let [mut watched, mut unwatched] = [(); 2].map(|()| instance(&scenario));
        for step in scenario.calls() {
            make(&mut watched, &step);
            make(&mut unwatched, &step);
            watched.draw_list();
            watched.bounding_boxes();
        }
        prop_assert_eq!(observe(&mut watched), observe(&mut unwatched));
    }

    /// The probed build takes no short cuts: it solves constraints in order and each curve by itself, and it lays every
    /// draw list out afresh.
    #[test]
    fn the_short_cuts_change_no_bit(scenario in scenarios()) {
        let (plain, quick) = (scenario.play(&mut Probed::new())?, scenario.play(&mut Builtin::new())?);
        prop_assert_eq!(compare(&plain, &quick, Level::Exact).differences, []);
    }

    /// This also shows that the runtime refuses exactly the calls that name something missing.
    #[test]
    fn a_second_run_gives_the_same_bits(scenario in scenarios()) {
        let mut port = Builtin::new();
        let (first, second) = (scenario.play(&mut port)?, scenario.play(&mut port)?);
        prop_assert_eq!(compare(&first, &second, Level::Exact).differences, []);
    }
}
