//! Our runtime as a port, with one quirk or fault.

use std::io::{self, Write};
use std::process::{self, Command};
use std::time::Duration;
use std::{env, fs, thread};

use openbone_harness::port::{Builtin, serve};
use serde_json::{Value, json};

/// The file in which a mock leaves the id of the process that it started.
pub const HELPER_ID: &str = "helper.pid";

pub fn run(quirk: &str) {
    start(quirk);
    let mut port = Builtin::new();
    for request in io::stdin().lines().map(Result::unwrap) {
        // Only the animation's case plays, so the cases before and after it go well.
        if request.contains("\"play\"") && misbehave(quirk) {
            continue;
        }
        let mut reply = Vec::new();
        serve(&mut port, request.as_bytes(), &mut reply).unwrap();
        print!("{}", spell(quirk, serde_json::from_slice(&reply).unwrap()));
        io::stdout().flush().unwrap();
    }
    if quirk == "linger" {
        hang();
    }
}

fn start(quirk: &str) {
    match quirk {
        "idle" | "mute" => hang(),
        "hang" | "linger" | "exit" => {
            #[allow(clippy::zombie_processes, reason = "the harness has to end it")]
            let helper =
                Command::new(env::current_exe().unwrap()).args(["--mock", "idle"]).spawn().unwrap();
            fs::write(HELPER_ID, helper.id().to_string()).unwrap();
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
            "future" => reply["protocol"] = 2.into(),
            "no-machines" => reply["calls"] = json!(["advance", "setSkin", "play"]),
            "no-calls" => reply["calls"] = json!([]),
            "no-features" => reply["features"] = json!(["telepathy"]),
            _ => {}
        }
        return if quirk == "windows" { format!("{reply}\r\n") } else { format!("{reply}\n") };
    }
    match quirk {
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
