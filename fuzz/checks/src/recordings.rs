//! The checks of what the harness reads: recordings, and the lines of the port protocol.

use std::io;
use std::time::Duration;

use openbone_harness::compare::{Level, compare};
use openbone_harness::plan::Plan;
use openbone_harness::port::{Load, Port, PortError, PortInfo, read_handshake, read_reply, serve};
use openbone_harness::recording::{Call, Recording, Sample};

/// A recording that reads can be lowered to calls and compared, and what is written of it reads again.
pub fn recording(data: &[u8]) {
    let Ok(recording) = Recording::from_bytes(data) else { return };
    for case in &recording.cases {
        Plan::new(&case.kind, recording.sample_every);
        compare_neighbours(&case.samples);
    }
    let again = Recording::from_bytes(recording.to_json().as_bytes()).unwrap();
    assert_eq!(again.cases.len(), recording.cases.len());
}

/// Any lines can be taken for a port's replies, and any request gets exactly one reply.
pub fn protocol(data: &[u8]) {
    let lines = || data.split(|&byte| byte == b'\n').filter(|line| !line.trim_ascii().is_empty());
    let sample_in = |line| {
        read_handshake(line);
        read_reply(line).ok()?.ok()?.swap_remove("sample").map(Sample::from)
    };
    compare_neighbours(&lines().filter_map(sample_in).collect::<Vec<_>>());

    let mut replies = Vec::new();
    serve(&mut Refusing(PortInfo::new("refusing")), io::Cursor::new(data), &mut replies).unwrap();
    let replies: Vec<_> = replies.split_inclusive(|&byte| byte == b'\n').collect();
    assert_eq!(replies.len(), lines().count());
    assert!(replies.iter().all(|reply| read_reply(reply).is_ok()));
}

fn compare_neighbours(samples: &[Sample]) {
    for level in [Level::Tolerance, Level::Exact] {
        assert!(compare(samples, samples, level).agrees());
        for difference in compare(samples, samples.get(1..).unwrap_or_default(), level).differences
        {
            assert!(!difference.to_string().contains('\n'));
        }
    }
}

/// Keeps the runtime, which has a target of its own, out of this one.
struct Refusing(PortInfo);

impl Port for Refusing {
    fn info(&self) -> &PortInfo {
        &self.0
    }

    fn load(&mut self, _: &Load<'_>) -> Result<(), PortError> {
        Err(PortError::Refused("no".into()))
    }

    fn call(&mut self, call: &Call) -> Result<(), PortError> {
        Err(PortError::Refused(format!("{call:?}")))
    }

    fn sample(&mut self) -> Result<Sample, PortError> {
        Err(PortError::Failed("no".into()))
    }

    fn bench(&mut self, _: f64, _: usize) -> Result<Duration, PortError> {
        Err(PortError::Unsupported("no".into()))
    }
}
