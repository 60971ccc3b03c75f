//! The generator makes each kind of input that a real port got wrong.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use proptest::strategy::{Strategy, ValueTree};
use proptest::test_runner::{Config, RngAlgorithm, TestRng, TestRunner};
use serde_json::Value;

use super::{Scenario, list, scenarios};
use crate::awkward::{BLANKS, is_list_with_ids, places};
use crate::port::Builtin;

/// As many as a hunt plays by default.
static SCENARIOS: LazyLock<Vec<Scenario>> = LazyLock::new(|| {
    let rng = TestRng::deterministic_rng(RngAlgorithm::XorShift);
    let mut runner = TestRunner::new_with_rng(Config::default(), rng);
    (0..1000).map(|_| scenarios().new_tree(&mut runner).unwrap().current()).collect()
});

/// The values of all documents that are `wanted`, each with its pointer.
fn found(wanted: fn(&Value) -> bool) -> impl Iterator<Item = (String, &'static Value)> {
    SCENARIOS.iter().map(Scenario::document).flat_map(move |document| {
        let with_value =
            move |pointer: String| (pointer.clone(), document.pointer(&pointer).unwrap());
        places(document, wanted).into_iter().map(with_value)
    })
}

#[test]
fn ids_repeat_in_every_kind_of_list() {
    let repeats = |items: &Value| {
        let mut ids = BTreeSet::new();
        !list(items).iter().all(|item| ids.insert(item["id"].as_str()))
    };
    let kinds: BTreeSet<_> = found(is_list_with_ids)
        .filter(|(_, items)| repeats(items))
        .map(|(pointer, _)| pointer.rsplit('/').next().unwrap().to_owned())
        .collect();
    assert_eq!(
        Vec::from_iter(kinds).join(" "),
        "animations assets bindings bones buses events ik images inputs layers listeners pages path physics \
         scripts skins sliders slots sounds stateMachines states transform transitions"
    );
}

#[test]
fn every_blank_stands_beside_a_name_in_braces() {
    let texts: String =
        found(|it| it["type"] == "text").filter_map(|(_, it)| it["text"].as_str()).collect();
    for blank in BLANKS {
        let forms = [format!("{{{blank}"), format!("{blank}:"), format!("{blank}}}")];
        assert!(forms.iter().any(|form| texts.contains(form)), "{blank:?}");
    }
}

#[test]
fn texts_show_exponents_under_digit_grouping() {
    let groups_digits = |scenario: &&Scenario| scenario.document().to_string().contains(",##0");
    let mut port = Builtin::new();
    let mut samples =
        SCENARIOS.iter().filter(groups_digits).flat_map(|it| it.play(&mut port).unwrap());
    assert!(samples.any(|sample| {
        let mut texts = sample.list("draw").iter().filter_map(|item| item["text"].as_str());
        texts.any(|text| text.contains("e+"))
    }));
}

#[test]
fn meshes_have_stray_indices_and_uvs_of_other_lengths() {
    let occurs = |is_it: fn(&Value, usize) -> bool| {
        found(|it| it["type"] == "mesh").any(|(_, mesh)| is_it(mesh, list(&mesh["vertices"]).len()))
    };
    fn indices(mesh: &Value) -> impl Iterator<Item = i64> {
        list(&mesh["triangles"]).iter().filter_map(Value::as_i64)
    }
    assert!(occurs(|mesh, _| indices(mesh).any(|index| index < 0)));
    assert!(occurs(|mesh, numbers| indices(mesh).any(|index| 2 * index == numbers as i64)));
    assert!(occurs(|mesh, _| !indices(mesh).count().is_multiple_of(3)));
    assert!(occurs(|mesh, numbers| list(&mesh["uvs"]).len() < numbers));
    assert!(occurs(|mesh, numbers| list(&mesh["uvs"]).len() > numbers));
}

#[test]
fn a_mute_is_followed_by_a_switch_either_way() {
    let occurs = |order: &[&str]| {
        let has_order = |scenario: &&Scenario| {
            let mut calls = list(&scenario.tree["calls"]).iter();
            order.iter().all(|name| calls.any(|call| call["call"] == *name))
        };
        SCENARIOS.iter().filter(has_order).count() >= 10
    };
    assert!(occurs(&["setBusMuted", "useStateMachine", "setBusMuted"]));
    assert!(occurs(&["useStateMachine", "setBusMuted", "play", "setBusMuted"]));
}
