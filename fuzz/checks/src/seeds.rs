//! Seeds, made from the conformance suite's files.

use std::fs;
use std::path::Path;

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

fn documents() -> impl Iterator<Item = Document> {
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
        _ => document.to_json().encode_utf16().flat_map(u16::to_le_bytes).collect(),
    };
    excerpts().enumerate().map(encode).collect()
}
