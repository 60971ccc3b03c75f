//! Writes recordings, with the bytes that upstream's generator would.

use std::io::{self, Write};

use serde::Serialize;
use serde_json::{Map, Value};

use super::{Case, DT, FORMAT, Field, Quantity, Recording, Sample, number};
use crate::json;

impl Recording {
    /// The file: one line of JSON and a line feed. Samples are rounded to four decimals unless it is `exact`.
    pub fn to_json(&self) -> String {
        let write = || {
            let mut writer = Writer::new(Vec::new(), self)?;
            for case in &self.cases {
                writer.start_case(case)?;
                case.samples.iter().try_for_each(|sample| writer.sample(sample))?;
            }
            writer.finish()
        };
        String::from_utf8(write().expect("writing to memory cannot fail")).expect("JSON is text")
    }
}

/// Writes a recording one sample at a time, so that none has to be kept.
pub(crate) struct Writer<W> {
    out: W,
    exact: bool,
    /// How many samples the open case has. `None` before the first case.
    samples: Option<usize>,
}

impl<W: Write> Writer<W> {
    /// Writes the header of a recording, and none of its cases.
    pub(crate) fn new(mut out: W, recording: &Recording) -> io::Result<Self> {
        let mut text = String::from("{");
        write_field(&mut text, "format", FORMAT);
        write_field(&mut text, "fixture", &recording.fixture);
        write_field(&mut text, "document", &recording.document);
        if let Some(port) = &recording.recorded_by {
            write_field(&mut text, "recordedBy", port);
        }
        if recording.exact {
            write_field(&mut text, "precision", "exact");
        }
        if recording.detail {
            write_field(&mut text, "detail", true);
        }
        if !recording.scripts {
            write_field(&mut text, "scripts", false);
        }
        write_field(&mut text, "dt", number::round(DT));
        write_field(&mut text, "sampleEvery", recording.sample_every);
        write_fields(&mut text, &recording.extra);
        if let Some(queries) = &recording.queries {
            write_field(&mut text, "queries", queries);
        }
        write!(out, "{text}\"cases\":[")?;
        Ok(Self { out, exact: recording.exact, samples: None })
    }

    /// Ends the open case, and writes all of the next one but its samples.
    pub(crate) fn start_case(&mut self, case: &Case) -> io::Result<()> {
        let mut text = String::from(if self.samples.replace(0).is_some() { "]},{" } else { "{" });
        write_field(&mut text, "name", &case.name);
        if !case.rules.is_empty() {
            write_field(&mut text, "rules", &case.rules);
        }
        write_fields(&mut text, &case.extra);
        if let Value::Object(kind) = to_value(&case.kind) {
            write_fields(&mut text, &kind);
        }
        write!(self.out, "{text}\"samples\":[")
    }

    /// Adds a sample to the open case.
    pub(crate) fn sample(&mut self, sample: &Sample) -> io::Result<()> {
        let count = self.samples.as_mut().expect("a case is open");
        let mut text = String::from(if *count > 0 { "," } else { "" });
        *count += 1;
        write_part(&mut text, Field::Sample, &sample.0, self.exact);
        self.out.write_all(text.as_bytes())
    }

    pub(crate) fn finish(mut self) -> io::Result<W> {
        writeln!(self.out, "{}]}}", if self.samples.is_some() { "]}" } else { "" })?;
        Ok(self.out)
    }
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
    use crate::recording::CaseKind;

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
