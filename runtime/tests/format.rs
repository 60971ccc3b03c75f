//! Reading and writing documents. Expected texts are what Node.js gives for `JSON.stringify(JSON.parse(text))`.

use openbone_runtime::{Document, Limits, Precision, decode_text, json_text};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

fn wrap(json: &str) -> String {
    format!(r#"{{"format":"openbone","v":{json}}}"#)
}

fn unwrap(document: &Document) -> String {
    let json = document.to_json();
    json[r#"{"format":"openbone","v":"#.len()..json.len() - 1].to_owned()
}

fn read(json: &str) -> Document {
    Document::from_bytes(wrap(json).as_bytes()).unwrap()
}

/// An `.obonb` document with `body` as its field `v`. The strings get the indices from 3 on.
fn binary(strings: &[&[u8]], body: &[u8]) -> Vec<u8> {
    let mut bytes = b"OBNB\x01".to_vec();
    bytes.push(3 + strings.len() as u8);
    for string in [b"format".as_slice(), b"openbone", b"v"].iter().chain(strings) {
        bytes.push(string.len() as u8);
        bytes.extend(*string);
    }
    bytes.extend([9, 2, 0, 7, 1, 2]);
    bytes.extend(body);
    bytes
}

fn decoded(strings: &[&[u8]], body: &[u8]) -> String {
    unwrap(&Document::from_bytes(&binary(strings, body)).unwrap())
}

fn refusal(bytes: impl AsRef<[u8]>) -> String {
    Document::from_bytes(bytes.as_ref()).unwrap_err().to_string()
}

#[test]
fn json_is_read_and_written_as_javascript_does() {
    for (text, expected) in [
        (r#"{"b":1,"a":2,"b":{"c":3}}"#, r#"{"b":{"c":3},"a":2}"#),
        (r#"{"a":{"a":1,"b":2},"b":3,"\u0061":4}"#, r#"{"a":4,"b":3}"#),
        (
            r#"{"x":0,"10":1,"2":2,"02":3,"-1":4,"4294967295":5,"4294967294":6,"0":7}"#,
            r#"{"0":7,"2":2,"10":1,"4294967294":6,"x":0,"02":3,"-1":4,"4294967295":5}"#,
        ),
        (
            "[1.0,1e2,1E+2,-0,1e999,1e-999,1e21,1e-7,0.000001]",
            "[1,100,100,0,null,0,1e+21,1e-7,0.000001]",
        ),
        ("9007199254740993", "9007199254740992"),
        (r#""\/\b\f\n\r\t\"\\\u0001\u00e9\ud83d\ude00""#, r#""/\b\f\n\r\t\"\\\u0001é😀""#),
    ] {
        assert_eq!(unwrap(&read(text)), expected);
    }
}

#[test]
fn pretty_json_is_indented_as_javascript_does() {
    let expected = "{\n  \"format\": \"openbone\",\n  \"v\": [\n    [],\n    {},\n    {\n      \"a\": 1\n    }\n  ]\n}";
    assert_eq!(read(r#"[[],{},{"a":1}]"#).to_json_pretty(), expected);
}

#[test]
fn lone_surrogates_are_read_as_the_replacement_character() {
    let text = r#""\ud83d-\ude00\ud83d\ud83d\ude00\\ud83d\ud83d\u0041""#;
    let expected = "\u{fffd}-\u{fffd}\u{fffd}😀\\ud83d\u{fffd}A";
    assert_eq!(read(text).to_value()["v"], expected);
    assert_eq!(
        serde_json::from_str::<String>(&json_text(text.as_bytes()).unwrap()).unwrap(),
        expected
    );
}

#[test]
fn lone_surrogates_are_written_back_as_json() {
    let text = r#"["\ud83d-\ude00�\ud83d😀","","\udc00"]"#;
    assert_eq!(read(text).to_json(), format!(r#"{{"format":"openbone","v":{text}}}"#));
}

fn utf16(text: &str, order: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(order).collect()
}

#[test]
fn marks_line_ends_and_blank_lines_make_no_difference() {
    let clean = read("[\"é😀\u{fffd}\"]");
    for line_end in ["\n", "\r\n", "\r", "\n\n"] {
        let text = format!("\n{}\n\t ", clean.to_json_pretty()).replace('\n', line_end);
        let marked = format!("\u{feff}{text}");
        let wide = [u16::to_le_bytes, u16::to_be_bytes].map(|order| utf16(&marked, order));
        for bytes in [text.as_bytes(), marked.as_bytes(), &wide[0], &wide[1]] {
            assert_eq!(Document::from_bytes(bytes).unwrap().to_json(), clean.to_json());
            assert_eq!(decode_text(bytes).unwrap(), text);
            assert_eq!(json_text(bytes).unwrap(), text);
        }
    }
}

#[test]
fn other_encodings_are_refused_with_the_place_and_the_remedy() {
    let utf32 = |text: &str| text.chars().map(u32::from).flat_map(u32::to_le_bytes).collect();
    let cases: [(Vec<u8>, &str); 7] = [
        (b"{\r\n\"name\": \"H\xe9ros\"}".into(), "line 2, column 11"),
        (b"\xef\xbb\xbf[\"\xc3\xa9\xc9\xed\xcc\xe5\"]".into(), "line 1, column 4"),
        (utf16("{}", u16::to_le_bytes), "line 1, column 2"),
        (utf16("{}", u16::to_be_bytes), "line 1, column 1"),
        (b"\xff\xfe[\0\"\0\x3d\xd8\"\0]\0".into(), "line 1, column 3"),
        (utf32("{}"), "line 1, column 2"),
        (utf32("\u{feff}{}"), "line 1, column 1"),
    ];
    for (bytes, place) in cases {
        let expected = format!("{place}: this is not UTF-8 text; save it as UTF-8");
        assert_eq!(refusal(&bytes), expected);
        assert_eq!(decode_text(&bytes).unwrap_err().to_string(), expected);
        assert_eq!(json_text(&bytes).unwrap_err().to_string(), expected);
    }
}

#[test]
fn lossless_binary_takes_four_bytes_only_where_they_read_back_the_same() {
    let overhead = read("null").to_binary(Precision::Lossless).len();
    for (text, bytes) in [
        ("0.42", 4),
        ("-1234.567", 4),
        ("1e+30", 4),
        ("0.03333333333333333", 8),
        ("0.12345678", 8),
        // A float32 to the bit, but one that seven digits do not spell.
        ("1048576.5", 8),
        ("1e-60", 8),
        ("1e+300", 8),
    ] {
        let binary = read(text).to_binary(Precision::default());
        assert_eq!(unwrap(&Document::from_bytes(&binary).unwrap()), text);
        assert_eq!(binary.len() - overhead, bytes, "{text}");
    }
}

#[test]
fn an_infinite_number_is_not_writable() {
    assert_eq!(read(r#"[1e308,{"a":-0}]"#).check_writable(), Ok(()));
    let error = read(r#"[1,{"a":-1e999}]"#).check_writable().unwrap_err().to_string();
    assert!(error.starts_with("v[1].a: this number is infinite"), "{error}");
}

#[test]
fn binary_is_read_as_the_reference_does() {
    let float32 = |number: f32| decoded(&[], &[&[5], number.to_le_bytes().as_slice()].concat());
    assert_eq!([0.42, -1e-10, 3e20].map(float32), ["0.42", "-1e-10", "300000000000000000000"]);
    assert_eq!([f32::NAN, f32::INFINITY].map(float32), ["null", "null"]);
    let float64 = |number: f64| {
        let bytes = binary(&[], &[&[6], number.to_le_bytes().as_slice()].concat());
        Document::from_bytes(&bytes).unwrap().to_value()["v"].clone()
    };
    assert_eq!([-0.0, f64::NEG_INFINITY].map(float64), [json!(0), json!(null)]);

    assert_eq!(decoded(&[], &[3, 0x81, 0x80, 0x00]), "1", "a padded varint");
    assert_eq!(
        decoded(&[], &[4, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0x7f]),
        "-9223372036854776000"
    );
    assert_eq!(decoded(&[], &[2, 0xaa, 0xbb]), "true", "bytes after the document");
    assert_eq!(decoded(&[b"\xef\xbb\xbfa\xff"], &[7, 3]), "\"a\u{fffd}\"");
    assert_eq!(decoded(&[b"k", b"k", b"7"], &[9, 3, 3, 0, 5, 1, 4, 2]), r#"{"7":false,"k":true}"#);
    assert_eq!(decoded(&[b"a/b"], &[10, 3, 2, b'h', b'i']), r#""data:a/b;base64,aGk=""#);
}

#[test]
fn binary_keeps_what_the_reference_would_lose() {
    for text in [
        r#""data:a/b;base64,aGk""#,
        r#""data:a/b;base64,aGl=""#,
        r#""data:a/b;base64,aG\nk=""#,
        r#""data:a/b;base64,!""#,
        r#""data:a/b;charset=utf-8;base64,aGk=""#,
        "\"\u{feff}a\"",
        "1e+300",
    ] {
        assert_eq!(
            unwrap(&Document::from_bytes(&read(text).to_binary(Precision::Float32)).unwrap()),
            text
        );
    }
}

#[test]
fn every_truncation_is_refused_as_one() {
    let document =
        read(r#"[null,true,false,300,-300,0.5,1e300,"é","data:a/b;base64,aGk=",{"k":[[]]}]"#);
    let binary = document.to_binary(Precision::Float32);
    for len in 1..binary.len() {
        let message = refusal(&binary[..len]);
        assert!(
            message.starts_with("byte offset ") && message.contains("truncated"),
            "{len}: {message}"
        );
    }
    let json = document.to_json().into_bytes();
    for len in 1..json.len() {
        let message = refusal(&json[..len]);
        assert!(
            message.starts_with("line 1, column ") && message.contains("truncated"),
            "{len}: {message}"
        );
    }
}

#[test]
fn damage_is_reported_with_its_place_and_cause() {
    let messages = [
        refusal("{\r\n  \"é\": 1,\r  \"é\" 2\n}"),
        refusal("[1,]"),
        refusal("[01]"),
        refusal("[1.]"),
        refusal("[NaN]"),
        refusal("{'a':1}"),
        refusal("{} {}"),
        refusal("{\n// note\n}"),
        refusal("{\n<<<<<<< HEAD\n}"),
        refusal("[\"a\nb\"]"),
        refusal(r#"["C:\Users"]"#),
        refusal(r#"["\u12"]"#),
        refusal(binary(&[], &[11])),
        refusal(binary(&[], &[7, 3])),
        refusal(binary(&[], &[8, 0xff, 0xff, 0xff, 0xff, 0x0f, 0])),
        refusal(binary(&[], &[8, 4, 8, 2, 0, 0])),
        refusal(binary(&[], &[3, 0x80, 0x80, 0x80, 0x80, 0x80, 0x80, 0x80, 0x80, 0x80, 0])),
    ];
    insta::assert_snapshot!(messages.join("\n"));
}

#[test]
fn other_files_are_named_for_what_they_are() {
    let messages = [
        refusal(""),
        refusal("\u{feff} \r\n"),
        refusal("version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 12\n"),
        refusal(r#"{"skeleton":{"spine":"4.2.11"},"bones":[]}"#),
        refusal(b"\x12\x34\x56\x78\x9a\xbc\xde\xf0\x074.2.11\0\0"),
        refusal(b"\x1cabcdefghijklmnopqrstuvwxyz0\x073.8.99\0\0"),
        refusal(r#"{"version":"5.5","armature":[]}"#),
        refusal(b"DBDT\0\0\0\x02"),
        refusal(r#"{"format":"openbone","version":2}"#),
        refusal(b"OBNB\x02\0\0"),
        refusal(b"\xff\xfeO\0B\0N\0B\0\x01\0"),
        refusal(r#"{"document":"a.obone","cases":[]}"#),
        refusal("<!DOCTYPE html>"),
        refusal("[]"),
    ];
    insta::assert_snapshot!(messages.join("\n"));
}

#[test]
fn each_limit_admits_its_value_and_names_itself_beyond() {
    type Field = fn(&mut Limits) -> &mut usize;
    let document = read(r#"[["abc","abc"]]"#);
    let (json, binary) = (document.to_json().into_bytes(), document.to_binary(Precision::Float32));
    let cases: [(&str, Field, &[u8], usize); 6] = [
        ("file_bytes", |limits| &mut limits.file_bytes, &json, json.len()),
        ("nesting", |limits| &mut limits.nesting, &json, 3),
        ("nesting", |limits| &mut limits.nesting, &binary, 3),
        // Five values and two keys.
        ("values", |limits| &mut limits.values, &json, 21),
        // The four strings of the table count too.
        ("values", |limits| &mut limits.values, &binary, 25),
        ("expanded_string_bytes", |limits| &mut limits.expanded_string_bytes, &binary, 21),
    ];
    for (name, field, bytes, needed) in cases {
        let mut limits = Limits::default();
        *field(&mut limits) = needed;
        assert!(Document::from_bytes_with(bytes, &limits).is_ok(), "{name}");
        *field(&mut limits) -= 1;
        let error = Document::from_bytes_with(bytes, &limits).unwrap_err();
        assert_eq!(error.limit().map(|limit| (limit.name, limit.max)), Some((name, needed - 1)));
        assert!(error.to_string().contains(name));
    }
}

#[test]
fn no_limit_lets_nesting_overflow_the_stack() {
    let mut limits = Limits::default();
    limits.nesting = usize::MAX;
    for bytes in [b"[".repeat(1_000_000), binary(&[], &[8, 1].repeat(1_000_000))] {
        assert_eq!(
            Document::from_bytes_with(&bytes, &limits).unwrap_err().limit().unwrap().name,
            "nesting"
        );
    }
}

fn any_value() -> impl Strategy<Value = Value> {
    let leaf = prop_oneof![
        Just(Value::Null),
        any::<bool>().prop_map(Value::from),
        any::<i32>().prop_map(Value::from),
        prop::num::f64::NORMAL
            .prop_filter("a fraction", |number| number.fract() != 0.0)
            .prop_map(Value::from),
        (0..10_000_000).prop_map(|digits| Value::from(f64::from(digits | 1) / 1e4)),
        prop::collection::vec(any::<char>(), 0..8)
            .prop_map(|chars| String::from_iter(chars).into()),
        "data:[a-z;]{0,2};base64,[A-D=]{0,4}".prop_map(Value::from),
    ];
    leaf.prop_recursive(4, 40, 6, |inner| {
        prop_oneof![
            prop::collection::vec(inner.clone(), 0..6).prop_map(Value::from),
            prop::collection::vec(("[a-c0-2]{0,2}", inner), 0..6).prop_map(Value::from_iter),
        ]
    })
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn any_value_survives_every_lossless_encoding(value in any_value()) {
        let value = json!({ "format": "openbone", "v": value });
        let document = Document::from_value(&value).unwrap();
        let read = serde_json::from_str::<Value>(&document.to_json()).unwrap();
        // Only a feature that the rest of the workspace turns on makes it read every number to the last bit.
        if serde_json::from_str::<f64>("1.560414686639641e-157").unwrap() == 1.560414686639641e-157 {
            prop_assert_eq!(&read, &value);
        }
        for bytes in [document.to_json().into(), document.to_json_pretty().into(), document.to_binary(Precision::Float64), document.to_binary(Precision::Lossless)] {
            let again = Document::from_bytes(&bytes).unwrap();
            prop_assert_eq!(&again.to_value(), &value);
            prop_assert_eq!(again.to_json(), document.to_json());
        }
    }
}

#[test]
fn utf16_that_is_cut_or_has_half_a_pair_is_refused() {
    let cause = |bytes: &[u8]| openbone_runtime::decode_text(bytes).unwrap_err().to_string();
    let whole = b"\xfe\xff\0a\xd8\x3e\xdd\x8a";
    assert_eq!(openbone_runtime::decode_text(whole).unwrap(), "a\u{1f98a}");
    for length in [3, 5, 6, 7] {
        assert!(cause(&whole[..length]).contains("ends inside a character"), "{length}");
    }
    assert!(cause(b"\xff\xfe\x8a\xdda\0").contains("not UTF-8"));
}
