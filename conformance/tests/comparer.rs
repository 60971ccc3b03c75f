//! The comparer notices the least change to any field that the suite's recordings have.

use std::collections::HashSet;

use openbone_harness::compare::{Level, compare};
use openbone_harness::recording::{Recording, Sample};
use serde_json::Value;

/// One value of a sample, by its JSON pointer.
struct Place {
    sample: Sample,
    pointer: String,
}

impl Place {
    fn value(&self) -> &Value {
        self.sample.value().pointer(&self.pointer).unwrap()
    }

    fn is_within(&self, keys: &[&str]) -> bool {
        self.pointer.split('/').any(|part| keys.contains(&part))
    }

    /// Whether the sample still agrees with itself once this value is changed.
    fn agrees_as(&self, value: impl Into<Value>, level: Level) -> bool {
        let mut changed = self.sample.clone();
        changed.edit(|it| *it.pointer_mut(&self.pointer).unwrap() = value.into());
        compare(std::slice::from_ref(&self.sample), &[changed], level).agrees()
    }
}

/// A place for each distinct field in the exact recordings.
fn places() -> Vec<Place> {
    let (mut seen, mut places) = (HashSet::new(), Vec::new());
    let cases = openbone_conformance::suite().cases().unwrap();
    for sample in cases
        .iter()
        .filter(|case| case.recording().exact)
        .flat_map(|case| case.open().expected().unwrap())
    {
        let mut open = vec![(String::new(), String::new(), sample.value())];
        while let Some((pointer, field, value)) = open.pop() {
            for (key, member) in value.as_object().into_iter().flatten() {
                let key = key.replace('~', "~0").replace('/', "~1");
                let kind = value["type"].as_str().unwrap_or_default();
                open.push((format!("{pointer}/{key}"), format!("{field}/{kind}/{key}"), member));
            }
            // The first six items cover a matrix and a colour. Further objects may be of further kinds.
            let items = value.as_array().into_iter().flatten().enumerate();
            for (index, item) in items.filter(|(index, item)| *index < 6 || item.is_object()) {
                let position = if item.is_object() { 0 } else { index };
                open.push((format!("{pointer}/{index}"), format!("{field}/{position}"), item));
            }
            if seen.insert((field, value.is_null())) {
                places.push(Place { sample: sample.clone(), pointer });
            }
        }
    }
    for key in [
        "t", "bones", "slots", "colors", "stroke", "style", "masks", "events", "audio", "reports",
        "aabb",
    ] {
        assert!(
            places.iter().any(|place| place.is_within(&[key]) && place.value().is_number()),
            "no number in {key}"
        );
    }
    places
}

#[test]
fn one_ulp_in_any_number_is_caught() {
    for place in places() {
        let Some(number) = place.value().as_f64() else { continue };
        let neighbours = if place.is_within(&["vertices", "uvs", "colors", "aabb"]) {
            [(number as f32).next_up(), (number as f32).next_down()].map(f64::from)
        } else {
            [number.next_up(), number.next_down()]
        };
        assert!(place.agrees_as(number, Level::Exact), "{}", place.pointer);
        assert!(
            !neighbours.iter().any(|&near| place.agrees_as(near, Level::Exact)),
            "{}",
            place.pointer
        );
    }
}

#[test]
fn every_number_has_upstreams_tolerance() {
    for place in places() {
        let Some(number) = place.value().as_f64().filter(|number| number.abs() < 1e3) else {
            continue;
        };
        let parts: Vec<&str> = place.pointer.split('/').skip(1).collect();
        let is_particles = |item: &str| {
            place.sample.value()["draw"][item.parse::<usize>().unwrap()]["type"] == "particles"
        };
        let tolerance = match parts[..] {
            ["t"] => 5e-5,
            ["bones", _, "4" | "5"] | [.., "matrix", "4" | "5"] => 1e-3,
            ["bones", ..]
            | [.., "matrix", _]
            | ["events", _, "time" | "float"]
            | ["audio" | "reports", ..] => 1e-4,
            ["slots", ..] | [.., "color" | "colors" | "dark" | "fill" | "outline", _] => {
                1.0 / 255.0
            }
            ["draw", item, "vertices", _] if is_particles(item) => 1e-2,
            [.., "vertices" | "uvs" | "aabb", _]
            | [.., "size" | "width" | "height" | "outlineWidth"] => 1e-3,
            _ => 0.0,
        };
        assert!(place.agrees_as(number + tolerance * 0.95, Level::Tolerance), "{}", place.pointer);
        assert!(
            !place.agrees_as(number - tolerance * 1.05 - 1e-7, Level::Tolerance),
            "{}",
            place.pointer
        );
    }
}

#[test]
fn whatever_is_missing_extra_or_misshapen_is_caught() {
    for place in places() {
        let mut changes =
            vec![Value::Null, "NaN".into(), "other".into(), true.into(), false.into()];
        changes.push(vec![place.value().clone()].into());
        match place.value() {
            Value::Array(items) => {
                changes.extend(items.split_last().map(|(_, shorter)| shorter.into()));
                changes.push(items.iter().cloned().chain([0.into()]).collect());
            }
            Value::Object(fields) => {
                let without = |gone: &String| {
                    fields.clone().into_iter().filter(|(key, _)| key != gone).collect()
                };
                changes.extend(fields.keys().map(without).collect::<Vec<Value>>());
                changes.push(
                    fields.clone().into_iter().chain([("more".to_owned(), Value::Null)]).collect(),
                );
            }
            _ => {}
        }
        for change in changes.into_iter().filter(|change| change != place.value()) {
            assert!(
                !place.agrees_as(change.clone(), Level::Tolerance),
                "{} as {change}",
                place.pointer
            );
        }
    }
}

#[test]
fn a_few_ulps_pass_where_a_number_is_too_large_for_its_tolerance() {
    let agree = |field: fn(f64) -> Value, a: f64, b: f64, level| {
        compare(&[Sample::from(field(a))], &[Sample::from(field(b))], level).agrees()
    };
    let bone = |x: f64| serde_json::json!({ "bones": [[1, 0, 0, 1, x, 0]] });
    let vertex = |x: f64| serde_json::json!({ "draw": [{ "vertices": [x, 0] }] });
    assert!(agree(bone, 1.5e23, 1.5e23_f64.next_up().next_up(), Level::Tolerance));
    assert!(!agree(bone, 1.5e23, 1.5e23_f64.next_up(), Level::Exact));
    assert!(!agree(bone, 1.5e23, 1.500_000_000_001e23, Level::Tolerance));
    assert!(agree(vertex, 1e6, 1e6_f32.next_up().into(), Level::Tolerance));
    assert!(!agree(vertex, 1e6, 1e6 + 1.0, Level::Tolerance));
    assert!(!agree(vertex, 4000.0, 4000.0013, Level::Tolerance));
}

#[test]
fn zeros_and_nans_equal_their_like() {
    let sample = |t: Value| [Sample::from(serde_json::json!({ "t": t }))];
    let agree = |a, b| compare(&sample(a), &sample(b), Level::Exact).agrees();
    assert!(agree(0.into(), (-0.0).into()) && agree("NaN".into(), "NaN".into()));
    assert!(
        !agree("Infinity".into(), "-Infinity".into()) && !agree("Infinity".into(), f64::MAX.into())
    );
}

#[test]
fn recordings_are_written_back_byte_for_byte() {
    let suite = openbone_conformance::suite();
    for path in suite.recordings() {
        let bytes = suite.read(path).unwrap();
        assert!(Recording::from_bytes(&bytes).unwrap().to_json().as_bytes() == &*bytes, "{path:?}");
    }
}
