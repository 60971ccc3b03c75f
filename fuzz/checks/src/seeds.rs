//! Seeds, made from the conformance suite's files.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use openbone_harness::plan::Plan;
use openbone_harness::port::{Load, hello, requests};
use openbone_harness::recording::Recording;
use openbone_runtime::{Document, Precision};
use serde_json::{Value, json};

/// The contents of the files in a folder of the suite, in the order of their names.
fn files(folder: &str) -> Vec<Vec<u8>> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../conformance").join(folder);
    let mut paths: Vec<_> =
        fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    paths.iter().filter(|path| path.is_file()).map(|path| fs::read(path).unwrap()).collect()
}

pub(crate) fn documents() -> impl Iterator<Item = Document> {
    files("fixtures").into_iter().filter_map(|bytes| Document::from_bytes(&bytes).ok())
}

/// Keeps the first items of every array, because short inputs fuzz faster.
fn prune(value: &mut Value, keep: usize) {
    match value {
        Value::Array(items) => {
            items.truncate(keep);
            items.iter_mut().for_each(|item| prune(item, keep));
        }
        Value::Object(fields) => fields.values_mut().for_each(|field| prune(field, keep)),
        _ => {}
    }
}

/// Small documents that each hold one section of a fixture.
fn excerpts() -> impl Iterator<Item = Document> {
    let sections =
        ["images", "skeleton", "animations", "stateMachines", "scripts"].into_iter().cycle();
    documents().zip(sections).map(|(document, section)| {
        let mut value =
            json!({ "format": "openbone", "version": 1, section: document.to_value()[section] });
        prune(&mut value, 1);
        Document::from_value(&value).unwrap()
    })
}

pub(crate) fn binary() -> Vec<Vec<u8>> {
    let precisions = [Precision::Float32, Precision::Float64].into_iter().cycle();
    excerpts().zip(precisions).map(|(document, precision)| document.to_binary(precision)).collect()
}

pub(crate) fn json() -> Vec<Vec<u8>> {
    let encode = |(index, document): (usize, Document)| match index % 3 {
        0 => document.to_json().into(),
        1 => document.to_json_pretty().into(),
        _ => format!("\u{feff}{}", document.to_json())
            .encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect(),
    };
    excerpts().enumerate().map(encode).collect()
}

pub(crate) fn playable() -> Vec<Vec<u8>> {
    documents().map(|document| document.to_binary(Precision::Float64)).collect()
}

pub(crate) fn templates() -> Vec<Vec<u8>> {
    fn collect(value: &Value, texts: &mut BTreeSet<String>) {
        texts.extend(value["text"].as_str().map(str::to_owned));
        let fields = value.as_object().into_iter().flat_map(|fields| fields.values());
        fields
            .chain(value.as_array().into_iter().flatten())
            .for_each(|child| collect(child, texts));
    }
    let mut texts = BTreeSet::from(["{n:$#,##0.00} {n:+0.0#%} {on} {who}".to_owned()]);
    documents().for_each(|document| collect(&document.to_value()["skeleton"]["skins"], &mut texts));
    let numbers = [1234.5678, -0.005, 1e21].map(f64::to_le_bytes).into_iter().cycle();
    numbers.zip(texts).map(|(number, text)| [&number, text.as_bytes()].concat()).collect()
}

/// Each recording with its first case, whose samples are cut short.
fn short_recordings() -> impl Iterator<Item = Recording> {
    let recordings =
        files("expected").into_iter().filter_map(|bytes| Recording::from_bytes(&bytes).ok());
    recordings.map(|mut recording| {
        recording.cases.truncate(1);
        for case in &mut recording.cases {
            case.samples.truncate(2);
            case.samples.iter_mut().for_each(|sample| sample.edit(|it| prune(it, 1)));
        }
        recording
    })
}

pub(crate) fn recordings() -> Vec<Vec<u8>> {
    short_recordings().map(|recording| recording.to_json().into()).collect()
}

pub(crate) fn protocol() -> Vec<Vec<u8>> {
    const REPLIES: &str = r#"{"protocol":1,"name":"port","calls":["advance"],"features":["ik"]}
{"refused":"no"}
{"call":"bench","dt":0.5,"frames":1}
"#;
    let conversation = |recording: Recording| {
        let case = recording.cases.first()?;
        let mut plan = Plan::new(&case.kind, recording.sample_every);
        plan.steps.truncate(8);
        let mut load = Load::new(b"{}");
        load.queries = recording.queries.as_ref();
        let samples: String = case
            .samples
            .iter()
            .map(|sample| format!("{}\n", json!({ "sample": sample.value() })))
            .collect();
        Some((hello() + &requests(&load, &plan.steps) + REPLIES + &samples).into())
    };
    short_recordings().filter_map(conversation).collect()
}
