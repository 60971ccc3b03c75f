//! Writes recordings, with the bytes that upstream's generator would.

use std::io::{self, Write};

use openbone_session::Json;
use serde::{Serialize, Serializer};
use serde_json::{Map, Value, json};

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
        let mut header = Map::new();
        let mut add = |key: &str, value: Option<Value>| {
            header.extend(value.map(|value| (key.to_owned(), value)));
        };
        add("format", Some(json!(FORMAT)));
        add("fixture", Some(json!(recording.fixture)));
        add("document", Some(json!(recording.document)));
        add("recordedBy", recording.recorded_by.as_ref().map(|port| json!(port)));
        add("precision", recording.exact.then(|| json!("exact")));
        add("detail", recording.detail.then(|| json!(true)));
        add("scripts", (!recording.scripts).then(|| json!(false)));
        add("dt", Some(json!(number::round(DT))));
        add("sampleEvery", Some(json!(recording.sample_every)));
        recording.extra.iter().for_each(|(key, value)| add(key, Some(value.clone())));
        add("queries", recording.queries.as_ref().map(|queries| json!(queries)));
        open_list(&mut out, header, "cases")?;
        Ok(Self { out, exact: recording.exact, samples: None })
    }

    /// Ends the open case, and writes all of the next one but its samples.
    pub(crate) fn start_case(&mut self, case: &Case) -> io::Result<()> {
        if self.samples.replace(0).is_some() {
            self.out.write_all(b"]},")?;
        }
        let mut fields = Map::from_iter([("name".to_owned(), json!(case.name))]);
        fields.extend((!case.rules.is_empty()).then(|| ("rules".to_owned(), json!(case.rules))));
        fields.extend(case.extra.clone());
        if let Value::Object(kind) = json!(case.kind) {
            fields.extend(kind);
        }
        open_list(&mut self.out, fields, "samples")
    }

    /// Adds a sample to the open case.
    pub(crate) fn sample(&mut self, sample: &Sample) -> io::Result<()> {
        let count = self.samples.as_mut().expect("a case is open");
        let mut text = Vec::from(if *count > 0 { "," } else { "" });
        *count += 1;
        json::write(
            &mut text,
            &Part { field: Field::Sample, value: sample.json(), exact: self.exact },
        )?;
        self.out.write_all(&text)
    }

    pub(crate) fn finish(mut self) -> io::Result<W> {
        writeln!(self.out, "{}]}}", if self.samples.is_some() { "]}" } else { "" })?;
        Ok(self.out)
    }
}

/// Writes an object as far as the start of a list, which is its last field.
fn open_list(out: &mut impl Write, fields: Map<String, Value>, key: &str) -> io::Result<()> {
    let object = json::to_string(&fields);
    write!(out, "{},\"{key}\":[", &object[..object.len() - 1])
}

/// A part of a sample, which is written with the numbers that a recording holds.
struct Part<'a> {
    field: Field,
    value: &'a Json,
    exact: bool,
}

impl Serialize for Part<'_> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        let Self { field, value, exact } = *self;
        let part = |field, value| Part { field, value, exact };
        let held = |field, given: f64| match field {
            Field::Numbers(quantity) => number::Any(stored(quantity, given, exact)),
            _ => number::Any(given),
        };
        match value {
            Json::Number(given) => held(field, *given).serialize(out),
            Json::Numbers(given) => {
                out.collect_seq(given.iter().enumerate().map(|(at, &it)| held(field.item(at), it)))
            }
            Json::List(items) => {
                out.collect_seq(items.iter().enumerate().map(|(at, it)| part(field.item(at), it)))
            }
            Json::Object(fields) => out.collect_map(
                fields.iter().map(|(key, it)| (key.as_str(), part(field.member(value, key), it))),
            ),
            _ => value.serialize(out),
        }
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
    if f32::from(value as i16) == value {
        return value.into();
    }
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
        case.samples.push(Sample::from(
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
