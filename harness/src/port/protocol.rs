//! The lines of the port protocol, and the side of it that a port speaks.

use std::io::{self, BufRead, Write};

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use openbone_session::{Fields, Json};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{Load, Port, PortError, PortInfo};
use crate::json;
use crate::recording::{Call, Queries, Sample, Step, number};

/// The version of the port protocol.
pub const PROTOCOL: usize = 1;
/// How many places in one line are tried as the start of the handshake.
const MAX_BANNER_BRACES: usize = 16;

/// The requests that are not a case's calls.
#[derive(Serialize, Deserialize)]
#[serde(tag = "call", rename_all = "camelCase")]
pub(super) enum Request {
    Hello {
        #[serde(deserialize_with = "number::whole")]
        protocol: usize,
    },
    Load {
        base64: String,
        #[serde(default)]
        detail: bool,
        scripts: Option<bool>,
        #[serde(skip_serializing_if = "Option::is_none")]
        queries: Option<Queries>,
    },
    Bench {
        dt: f64,
        #[serde(deserialize_with = "number::whole")]
        frames: usize,
    },
    Vector {
        name: String,
        #[serde(rename = "in")]
        input: Vec<Value>,
    },
}

impl Request {
    pub(super) const HELLO: Self = Self::Hello { protocol: PROTOCOL };

    pub(super) fn load(load: &Load<'_>) -> Self {
        let base64 = BASE64_STANDARD.encode(load.document);
        Self::Load {
            base64,
            detail: load.detail,
            scripts: Some(load.scripts),
            queries: load.queries.cloned(),
        }
    }
}

/// A request as a line of ASCII, which reads the same whatever encoding the port's console assumes.
pub(super) fn request_line(request: &impl Serialize) -> String {
    let text = json::to_string(request);
    if text.is_ascii() {
        return text + "\n";
    }
    let escape = |unit: u16| match u8::try_from(unit) {
        Ok(byte) if byte.is_ascii() => char::from(byte).to_string(),
        _ => format!("\\u{unit:04x}"),
    };
    text.encode_utf16().map(escape).collect::<String>() + "\n"
}

/// The line of the handshake.
pub fn hello() -> String {
    request_line(&Request::HELLO)
}

/// The lines that a port is sent for one case.
pub fn requests(load: &Load<'_>, steps: &[Step]) -> String {
    let calls = steps.iter().map(|step| request_line(&step.call));
    [request_line(&Request::load(load))].into_iter().chain(calls).collect()
}

/// Reads a reply. The outer error says how the line breaks the protocol; the inner one is what the port reports.
pub fn read_reply(line: &[u8]) -> Result<Result<Fields, PortError>, String> {
    let garbage = |why: String| {
        let start = openbone_words::excerpt(
            String::from_utf8_lossy(&line[..line.len().min(1000)]).trim_end(),
            120,
        );
        let advice = match start.trim_start().as_bytes() {
            b"{" => "\nwrite each reply on one line, without indentation",
            [b'{', ..] => "",
            _ => {
                "\nafter the handshake, standard output is for replies alone: log to standard error"
            }
        };
        format!("the port's reply is not a JSON object ({why}): {start}{advice}")
    };
    let Json::Object(reply) =
        json::decode(line).and_then(|it| json::parse(&it)).map_err(garbage)?
    else {
        return Err(garbage("it is another kind of value".into()));
    };
    let why = |key| match reply.get(key)?.to_value() {
        Value::Null | Value::Bool(false) => None,
        Value::String(text) => Some(openbone_words::excerpt(&text, 2000)),
        other => Some(openbone_words::excerpt(&other.to_string(), 2000)),
    };
    let error = (why("error")
        .map(|why| PortError::Failed(format!("the port reports an error: {why}"))))
    .or_else(|| why("unsupported").map(PortError::Unsupported))
    .or_else(|| why("refused").map(PortError::Refused));
    Ok(error.map_or(Ok(*reply), Err))
}

/// Reads the reply to `hello`, or returns `None` for a line of some tool's banner.
pub fn read_handshake(line: &[u8]) -> Option<Result<PortInfo, PortError>> {
    // A progress bar may leave its last line unfinished, in front of the reply, and have braces of its own.
    let starts = (0..line.len()).filter(|&at| line[at] == b'{').take(MAX_BANNER_BRACES);
    let mut objects =
        starts.filter_map(|at| json::parse::<Value>(&json::decode(&line[at..]).ok()?).ok());
    // A logger's line can name a protocol too, such as "https".
    let is_version = |protocol: &Value| {
        protocol.is_number() || protocol.as_str().is_some_and(|text| text.parse::<f64>().is_ok())
    };
    let reply = objects.find(|object| is_version(&object["protocol"]))?;
    let protocol = &reply["protocol"];
    Some(if let Some(why) = reply["error"].as_str() {
        Err(PortError::Unavailable(
            why.lines().map(openbone_words::printable).collect::<Vec<_>>().join("\n"),
        ))
    } else if protocol.as_f64() == Some(PROTOCOL as f64) {
        PortInfo::deserialize(&reply)
            .map_err(|error| PortError::Failed(format!("the handshake is wrong: {error}")))
    } else {
        Err(PortError::Unavailable(format!(
            "the port speaks protocol {protocol}, and this harness speaks {PROTOCOL}"
        )))
    })
}

/// Answers requests with a port, until the input ends.
pub fn serve(port: &mut dyn Port, input: impl BufRead, mut output: impl Write) -> io::Result<()> {
    let mut text = Vec::new();
    for line in input.split(b'\n') {
        let line = line?;
        if line.trim_ascii().is_empty() {
            continue;
        }
        let reply = answer(port, &line).unwrap_or_else(|error| {
            Reply::Other(match error {
                PortError::Refused(why) | PortError::OverLimit(why) => json!({ "refused": why }),
                PortError::Unsupported(why) => json!({ "unsupported": why }),
                other => json!({ "error": other.to_string() }),
            })
        });
        text.clear();
        json::write(&mut text, &reply)?;
        text.push(b'\n');
        output.write_all(&text)?;
        output.flush()?;
    }
    Ok(())
}

#[derive(Serialize)]
#[serde(untagged)]
enum Reply {
    Sample { sample: Sample },
    Other(Value),
}

fn answer(port: &mut dyn Port, line: &[u8]) -> Result<Reply, PortError> {
    let malformed = |why: String| PortError::Failed(format!("malformed request: {why}"));
    let request: Value =
        json::decode(line).and_then(|text| json::parse(&text)).map_err(malformed)?;
    if !matches!(request["call"].as_str(), Some("hello" | "load" | "bench" | "vector")) {
        return match Call::deserialize(&request).map_err(|error| malformed(error.to_string()))? {
            Call::Sample => Ok(Reply::Sample { sample: port.sample()? }),
            call => port.call(&call).map(|()| Reply::Other(json!({}))),
        };
    }
    let reply = match Request::deserialize(request).map_err(|error| malformed(error.to_string()))? {
        Request::Hello { .. } => {
            let mut reply = json!(port.info());
            reply["protocol"] = PROTOCOL.into();
            reply["pipelining"] = true.into();
            Ok(reply)
        }
        Request::Load { base64, detail, scripts, queries } => {
            let document = BASE64_STANDARD
                .decode(base64)
                .map_err(|error| malformed(format!("`base64`: {error}")))?;
            let scripts = scripts.unwrap_or(true);
            port.load(&Load { document: &document, detail, scripts, queries: queries.as_ref() })
                .map(|()| json!({}))
        }
        Request::Vector { name, input } => Ok(json!({ "out": port.vector(&name, &input)? })),
        Request::Bench { dt, frames } => {
            Ok(json!({ "nanoseconds": port.bench(dt, frames)?.as_nanos() as f64 }))
        }
    };
    reply.map(Reply::Other)
}
