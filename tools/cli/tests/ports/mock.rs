//! Our runtime as a port, with one quirk or fault.

use std::io::{self, Read, Write};
use std::process::{self, Command, Stdio};
use std::time::Duration;
use std::{env, fs, thread};

use base64::prelude::*;
use openbone_harness::port::{Builtin, serve};
use openbone_runtime::Document;
use serde_json::{Value, json};

/// A file that the process which a mock starts keeps locked for as long as it lives.
pub const HELPER_LOCK: &str = "helper.lock";

pub fn run(quirk: &str) {
    start(quirk);
    let mut port = Builtin::new();
    for request in requests(quirk) {
        // Only the animation's case plays, so the cases before and after it go well.
        if request.contains("\"play\"") && misbehave(quirk) {
            continue;
        }
        if quirk == "never-samples" && request.contains("\"sample\"") {
            hang();
        }
        let mut reply = Vec::new();
        serve(&mut port, misread(quirk, request).as_bytes(), &mut reply).unwrap();
        print!("{}", spell(quirk, serde_json::from_slice(&reply).unwrap()));
        io::stdout().flush().unwrap();
    }
    if quirk == "linger" {
        hang();
    }
}

fn requests(quirk: &str) -> Box<dyn Iterator<Item = String>> {
    if quirk != "impatient" {
        return Box::new(io::stdin().lines().map(Result::unwrap));
    }
    // Takes whatever has arrived for one request, as a handler of Node's `data` event may.
    Box::new(std::iter::from_fn(|| {
        let mut buffer = vec![0; 1 << 20];
        let length = io::stdin().read(&mut buffer).unwrap();
        (length > 0).then(|| String::from_utf8_lossy(&buffer[..length]).into_owned())
    }))
}

/// Changes a document on its way in, as if the port broke a rule. Such quirks can be joined by `+`.
fn misread(quirks: &str, line: String) -> String {
    let mut request: Value = serde_json::from_str(&line).unwrap();
    let bytes = request["base64"].as_str().map(|text| BASE64_STANDARD.decode(text).unwrap());
    let original = bytes.and_then(|bytes| match Document::from_bytes(&bytes) {
        Ok(document) => Some(document.to_value()),
        Err(_) => serde_json::from_slice(&bytes).ok(),
    });
    let Some(original @ Value::Object(_)) = original else { return line };
    fn items<'a>(
        value: &'a mut Value,
        pointer: &str,
    ) -> impl Iterator<Item = &'a mut Value> + use<'a> {
        value.pointer_mut(pointer).and_then(Value::as_array_mut).into_iter().flatten()
    }
    let mut document = original.clone();
    for quirk in quirks.split('+') {
        match quirk {
            "no-softness" => items(&mut document, "/skeleton/ik")
                .filter_map(|ik| ik.get_mut("softness"))
                .for_each(|softness| *softness = 0.into()),
            "no-damping" => items(&mut document, "/skeleton/physics")
                .filter_map(|physics| physics.get_mut("damping"))
                .for_each(|damping| *damping = 0.into()),
            "no-dark" => items(&mut document, "/animations")
                .filter_map(|animation| animation.get_mut("timelines")?.as_array_mut())
                .for_each(|timelines| timelines.retain(|it| it["property"] != "dark")),
            "chokes-on-dark" if original.to_string().contains(r#""property":"dark""#) => {
                process::exit(70)
            }
            "lenient" if document["version"].as_f64() > Some(1.0) => document["version"] = 1.into(),
            _ => {}
        }
    }
    if document != original {
        request["base64"] = BASE64_STANDARD.encode(document.to_string()).into();
    }
    request.to_string()
}

fn start(quirk: &str) {
    match quirk {
        "mute" => hang(),
        "helper" => {
            let file = fs::File::create(HELPER_LOCK).unwrap();
            file.lock().unwrap();
            eprintln!("locked");
            hang()
        }
        "hang" | "linger" | "exit" => {
            let mut command = Command::new(env::current_exe().unwrap());
            #[allow(clippy::zombie_processes, reason = "the harness has to end it")]
            let helper = command.args(["--mock", "helper"]).stderr(Stdio::piped()).spawn().unwrap();
            helper.stderr.unwrap().read_exact(&mut [0; "locked\n".len()]).unwrap();
        }
        "slow-start" => thread::sleep(Duration::from_secs(4)),
        "banner" => {
            println!("> Task :run\n{{ not JSON\n{{\"level\":\"info\",\"protocol\":\"https\"}}\n");
            print!("<====----> 75% EXECUTING {{1s}}");
        }
        "windows" => print!("\u{feff}"),
        "fail-once" if fs::File::create_new("started").is_ok() => process::exit(1),
        "broken-build" => {
            eprintln!("Main.java:3: error: ';' expected");
            process::exit(1);
        }
        _ => {}
    }
}

/// Returns whether it has replied.
fn misbehave(quirk: &str) -> bool {
    eprintln!("my last words");
    match quirk {
        "crash" => {
            eprintln!("index out of bounds");
            process::exit(70)
        }
        "crash-once" if fs::File::create_new("crashed").is_ok() => process::exit(70),
        "exit" => process::exit(0),
        "hang" => hang(),
        "garbage" => println!("\u{1b}[31mplaying…"),
        "indented" => println!("{:#}", json!({ "note": "pretty" })),
        "error" => println!("{}", json!({ "error": "null pointer" })),
        "unsupported" => println!("{}", json!({ "unsupported": "no timelines yet" })),
        "refuse" => println!("{}", json!({ "refused": "not today" })),
        "two-replies" => println!("{{}}\n{{}}"),
        "endless-line" => while io::stdout().write_all(&[b'7'; 1 << 16]).is_ok() {},
        _ => return false,
    }
    true
}

fn spell(quirk: &str, mut reply: Value) -> String {
    if reply.get("protocol").is_some() {
        match quirk {
            "impatient" => drop(reply.as_object_mut().unwrap().remove("pipelining")),
            "future" => reply["protocol"] = 2.into(),
            "no-machines" => reply["calls"] = json!(["advance", "setSkin", "play"]),
            "no-calls" => reply["calls"] = json!([]),
            "no-features" => reply["features"] = json!(["telepathy"]),
            "no-detail" => reply["without"] = json!(["detail"]),
            "no-scripts" => reply["without"] = json!(["scripts"]),
            "refuse-all" => {
                reply = json!({ "protocol": 1, "name": "nothing", "calls": [], "features": [] })
            }
            _ => {}
        }
        return if quirk == "windows" { format!("{reply}\r\n") } else { format!("{reply}\n") };
    }
    if let Some(sample) = reply.get_mut("sample") {
        let has_slot = sample["slots"][0].is_array();
        match quirk {
            "garbage-fields" => {
                sample.as_object_mut().unwrap().values_mut().for_each(|it| *it = "garbage".into())
            }
            "garbage-when-slotted" if has_slot => sample["slots"][0][0] = "garbage".into(),
            "no-bones" => sample["bones"] = json!([]),
            "moved-root" => sample["bones"][0][4] = 12_345.into(),
            "unsupported-samples" => reply = json!({ "unsupported": "later" }),
            _ => {}
        }
    }
    if let Some(out) = reply["out"].as_f64().filter(|it| quirk == "last-bits" && it.fract() != 0.0)
    {
        reply["out"] = out.next_up().into();
    }
    match quirk {
        "refuse-all" => format!("{}\n", json!({ "refused": "no" })),
        "windows" => format!("{reply}\r\n\r\n"),
        "decimal-comma" => format!("{reply}\n").replace('.', ","),
        "bare-sample" => format!("{}\n", reply.get("sample").unwrap_or(&reply)),
        "chatter" => {
            eprint!("{}", "debug: all is well\n".repeat(5000));
            format!("{reply}\n")
        }
        _ => format!("{reply}\n"),
    }
}

/// Long enough for any test, and not for ever, should the harness fail to end it.
fn hang() -> ! {
    thread::sleep(Duration::from_secs(300));
    process::exit(9)
}
