//! Writes recordings, with the bytes that upstream's generator would.

use serde::Serialize;
use serde_json::{Map, Value};

use super::{Case, DT, FORMAT, Recording, number};
use crate::compare::{Field, Quantity};
use crate::json;

impl Recording {
    /// The file: one line of JSON and a line feed. Samples are rounded to four decimals unless it is `exact`.
    pub fn to_json(&self) -> String {
        let mut out = String::from("{");
        write_field(&mut out, "format", FORMAT);
        write_field(&mut out, "fixture", &self.fixture);
        write_field(&mut out, "document", &self.document);
        if let Some(port) = &self.recorded_by {
            write_field(&mut out, "recordedBy", port);
        }
        if self.exact {
            write_field(&mut out, "precision", "exact");
        }
        if self.detail {
            write_field(&mut out, "detail", true);
        }
        write_field(&mut out, "dt", number::round(DT));
        write_field(&mut out, "sampleEvery", self.sample_every);
        write_fields(&mut out, &self.extra);
        if let Some(queries) = &self.queries {
            write_field(&mut out, "queries", queries);
        }
        json::write_key(&mut out, "cases");
        json::write_list(&mut out, '[', &self.cases, ']', |out, case| {
            write_case(out, case, self.exact)
        });
        out + "}\n"
    }
}

fn write_case(out: &mut String, case: &Case, exact: bool) {
    out.push('{');
    write_field(out, "name", &case.name);
    if !case.rules.is_empty() {
        write_field(out, "rules", &case.rules);
    }
    write_fields(out, &case.extra);
    if let Value::Object(kind) = to_value(&case.kind) {
        write_fields(out, &kind);
    }
    json::write_key(out, "samples");
    json::write_list(out, '[', &case.samples, ']', |out, sample| {
        write_part(out, Field::Sample, &sample.0, exact)
    });
    out.push('}');
}

/// Appends a field and the comma after it.
fn write_field(out: &mut String, key: &str, value: impl Serialize) {
    json::write_key(out, key);
    json::write(out, &to_value(value));
    out.push(',');
}

fn write_fields(out: &mut String, fields: &Map<String, Value>) {
    fields.iter().for_each(|(key, value)| write_field(out, key, value));
}

fn to_value(value: impl Serialize) -> Value {
    serde_json::to_value(value).expect("a recording has no map with keys other than strings")
}

/// Appends a part of a sample.
fn write_part(out: &mut String, field: Field, value: &Value, exact: bool) {
    match (field, value) {
        (_, Value::Array(items)) => {
            json::write_list(out, '[', items.iter().enumerate(), ']', |out, (index, item)| {
                write_part(out, field.item(index), item, exact);
            })
        }
        (_, Value::Object(fields)) => {
            json::write_list(out, '{', fields, '}', |out, (key, member)| {
                json::write_key(out, key);
                write_part(out, field.member(value, key), member, exact);
            })
        }
        (Field::Numbers(quantity), Value::Number(number)) => {
            json::write_number(out, stored(quantity, number.as_f64().unwrap_or_default(), exact));
        }
        _ => json::write(out, value),
    }
}

/// The number that a recording holds in place of a port's.
fn stored(quantity: Quantity, value: f64, exact: bool) -> f64 {
    match (quantity.is_float32(), exact) {
        (false, true) => value,
        (false, false) => number::round(value),
        (true, true) => shortest(value as f32),
        (true, false) => number::round(f64::from(value as f32)),
    }
}

/// The double with the fewest digits that rounds to this float32.
fn shortest(value: f32) -> f64 {
    // Reading goes through a double, and for a very few floats that second rounding lands on a neighbour.
    value
        .to_string()
        .parse()
        .ok()
        .filter(|&short: &f64| short as f32 == value)
        .unwrap_or(value.into())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;
    use serde_json::json;

    use super::*;
    use crate::compare::{Level, compare};
    use crate::recording::{CaseKind, Sample};

    fn survives(double: f64, float: f32, level: Level) -> bool {
        let mut recording = Recording::new("test", "test.obone");
        recording.exact = level == Level::Exact;
        let (double, float) = (number::to_value(double), number::to_value(float.into()));
        let mut case = Case::new("test", CaseKind::Calls { calls: Vec::new() });
        case.samples.push(Sample(
            json!({ "t": double, "bones": [[double]], "draw": [{ "uvs": [float] }] }),
        ));
        recording.cases.push(case);
        let read = Recording::from_bytes(recording.to_json().as_bytes()).unwrap();
        compare(&recording.cases[0].samples, &read.cases[0].samples, level).agrees()
    }

    #[test]
    fn a_float_whose_shortest_text_is_rounded_twice_survives() {
        assert!(survives(0.0, 7.038_531e-26, Level::Exact));
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn an_exact_recording_keeps_any_bits(double in prop::num::f64::ANY, float in prop::num::f32::ANY) {
            prop_assert!(survives(double, float, Level::Exact));
        }

        #[test]
        fn a_rounded_recording_agrees_with_its_source(double in -1e6..1e6, float in -1e6_f32..1e6) {
            prop_assert!(survives(double, float, Level::Tolerance));
        }
    }
}
