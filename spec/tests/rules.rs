//! Holds the pages, the cases and the runtime together.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use openbone_harness::port::Builtin;
use openbone_harness::suite::SuiteCase;
use openbone_runtime::{js, primitives};
use openbone_spec::{PAGES, rule, rules};
use serde_json::{Value, json};

const FOLDER: &str = env!("CARGO_MANIFEST_DIR");

fn cases() -> Vec<SuiteCase> {
    openbone_conformance::suite().cases().unwrap()
}

/// The name and source of every page, with rules or without.
fn all_pages() -> Vec<(String, String)> {
    let names = fs::read_dir(FOLDER)
        .unwrap()
        .map(|entry| entry.unwrap().file_name().into_string().unwrap());
    names.filter(|name| name.ends_with(".md")).map(|name| (name.clone(), read(&name))).collect()
}

fn read(path: &str) -> String {
    fs::read_to_string(Path::new(FOLDER).join(path))
        .unwrap_or_else(|error| panic!("{path}: {error}"))
}

fn links(markdown: &str) -> impl Iterator<Item = &str> {
    markdown.split("](").skip(1).filter_map(|rest| Some(rest.split_once(')')?.0))
}

#[test]
fn rules_have_distinct_ids_and_open_with_a_summary() {
    let mut ids = BTreeSet::new();
    for rule in rules() {
        assert!(ids.insert(rule.id), "{} is there twice", rule.id);
        assert!(
            rule.markdown.starts_with("**") && rule.summary().ends_with('.'),
            "{} has no summary",
            rule.id
        );
    }
}

#[test]
fn the_crate_has_the_pages_of_the_index_in_order() {
    let index = read("README.md");
    let table = index.split("\n\n").find(|block| block.starts_with("| Page |")).unwrap();
    assert_eq!(Vec::from_iter(links(table)), Vec::from_iter(PAGES.iter().map(|page| page.file)));
    for (name, _) in all_pages() {
        assert!(
            name == "README.md" || links(&index).any(|link| link == name),
            "{name} is not in the index"
        );
    }
}

#[test]
fn every_rule_has_a_case_that_is_named_for_it() {
    let cases = cases();
    for rule in rules() {
        let named = |case: &SuiteCase| {
            case.id().file.starts_with(rule.id) && case.case().rules.iter().any(|id| id == rule.id)
        };
        assert!(cases.iter().any(named), "{} has no case", rule.id);
    }
}

#[test]
fn cases_name_known_rules_and_come_from_the_reference() {
    for case in cases() {
        for id in &case.case().rules {
            assert!(rule(id).is_some(), "{} names the unknown rule {id}", case.id());
            let maker = case.recording().recorded_by.as_deref().unwrap_or_default();
            assert!(
                maker.starts_with("TypeScript reference"),
                "{} was recorded by {maker:?}",
                case.id()
            );
        }
    }
}

#[test]
fn the_suite_stays_small() {
    let bytes: usize = openbone_conformance::FILES.iter().map(|(_, bytes)| bytes.len()).sum();
    assert!(bytes < 6_000_000, "conformance/ holds {bytes} bytes");
}

#[test]
fn links_lead_somewhere() {
    let anchor =
        |heading: &str| heading.to_lowercase().replace(' ', "-").replace(['.', ',', '\'', '`'], "");
    for (name, markdown) in all_pages() {
        for link in links(&markdown).filter(|link| !link.starts_with("http")) {
            let (path, fragment) = link.split_once('#').unwrap_or((link, ""));
            let target = read(if path.is_empty() { &name } else { path });
            let mut headings =
                target.lines().filter_map(|line| Some(line.strip_prefix('#')?.split_once(' ')?.1));
            assert!(
                fragment.is_empty() || headings.any(|heading| anchor(heading) == fragment),
                "{name}: {link}"
            );
        }
    }
}

#[test]
fn worked_examples_agree_with_the_runtime() {
    let cases = cases();
    let mut checked = 0;
    for (name, markdown) in all_pages() {
        for block in markdown.split("```example\n").skip(1) {
            let mut played = None;
            for line in block.lines().take_while(|line| *line != "```") {
                if let Some(case) = line.strip_prefix("case ") {
                    played = Some(play(&cases, case));
                    continue;
                }
                let rounded = line.contains(" ≈ ");
                let (left, right) =
                    line.split_once(if rounded { " ≈ " } else { " = " }).expect(line);
                let actual =
                    played.as_ref().map_or_else(|| call(left), |samples| part(samples, left));
                let expected = serde_json::from_str(right).expect(line);
                let tolerance = if rounded { 5e-5 } else { 0.0 };
                assert!(
                    agree(&expected, &actual, tolerance),
                    "{name}: `{line}`, but the runtime gives {actual}"
                );
                checked += 1;
            }
        }
    }
    assert!(checked > 0, "no example was found");
}

/// What the runtime gives for `FILE CASE`.
fn play(cases: &[SuiteCase], name: &str) -> Value {
    let case = cases
        .iter()
        .find(|case| format!("{} {}", case.id().file, case.id().case) == name)
        .expect(name);
    let samples = case.plan().play(&mut Builtin::new(), &case.open().load().unwrap()).unwrap();
    json!({ "samples": samples })
}

/// The part at a path such as `samples[0].draw[2].slot`.
fn part(value: &Value, path: &str) -> Value {
    let pointer = format!("/{}", path.replace(['[', '.'], "/").replace(']', ""));
    value.pointer(&pointer).expect(path).clone()
}

/// The result of a call such as `hypot(2, 3)`, whose arguments are JSON.
fn call(text: &str) -> Value {
    let (function, list) =
        text.strip_suffix(')').and_then(|text| text.split_once('(')).expect(text);
    let arguments: Vec<Value> = serde_json::from_str(&format!("[{list}]")).expect(text);
    let number = |index: usize| arguments[index].as_f64().expect(text);
    let string = || arguments[0].as_str().expect(text);
    match function {
        "sin" => js::sin(number(0)).into(),
        "cos" => js::cos(number(0)).into(),
        "tan" => js::tan(number(0)).into(),
        "acos" => js::acos(number(0)).into(),
        "exp" => js::exp(number(0)).into(),
        "atan2" => js::atan2(number(0), number(1)).into(),
        "hypot" => js::hypot(number(0), number(1)).into(),
        "String" => js::number_to_string(number(0)).into(),
        "Number" => js::string_to_number(string()).into(),
        "toFixed" => js::to_fixed(number(0), number(1) as usize).into(),
        "toPrecision" => js::to_precision(number(0), number(1) as usize).into(),
        "hash" => primitives::hash(string()).into(),
        "ease" => {
            primitives::ease(serde_json::from_value(arguments[0].clone()).expect(text), number(1))
                .into()
        }
        "triangulate" => {
            let points: Vec<[f64; 2]> = serde_json::from_value(arguments[0].clone()).expect(text);
            primitives::triangulate(&points).into()
        }
        "random" => {
            let mut generator = primitives::Rng::new(number(0) as u32);
            (0..number(1) as usize).map(|_| generator.next_unit()).collect()
        }
        _ => panic!("an example calls the unknown function {function}"),
    }
}

fn agree(expected: &Value, actual: &Value, tolerance: f64) -> bool {
    match (expected, actual) {
        (Value::Array(a), Value::Array(b)) => {
            a.len() == b.len() && a.iter().zip(b).all(|(a, b)| agree(a, b, tolerance))
        }
        _ => match (expected.as_f64(), actual.as_f64()) {
            (Some(a), Some(b)) => (a - b).abs() <= tolerance,
            _ => expected == actual,
        },
    }
}
