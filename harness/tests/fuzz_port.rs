//! `fuzz_port` tells the faults of a decoder apart, and finds none in the built-in runtime.

use std::collections::BTreeSet;
use std::time::Duration;

use openbone_harness::fuzz_port::{Original, Verdict};
use openbone_harness::port::{Builtin, Load, Port, PortError, PortInfo};
use openbone_harness::recording::{Call, Sample};

const DOCUMENT: &str = r#"{"format":"openbone","version":1,"name":"bone","width":1,"height":1,"originX":0,
    "originY":0,"fps":30,"images":[],"animations":[],"skeleton":{"slots":[],"skins":[{"id":"s","name":"s","attachments":{}}],
    "bones":[{"id":"b","name":"b","length":1,"x":1.5,"y":2.5,"rotation":0,"scaleX":1,"scaleY":1,"shearX":0,"shearY":0,
    "inherit":"normal"}]}}"#;

type Loader = fn(&mut Builtin, &Load<'_>) -> Result<(), PortError>;

/// The built-in runtime behind another loader.
struct Faulty(Builtin, Loader);

impl Port for Faulty {
    fn info(&self) -> &PortInfo {
        self.0.info()
    }

    fn load(&mut self, load: &Load<'_>) -> Result<(), PortError> {
        self.1(&mut self.0, load)
    }

    fn call(&mut self, call: &Call) -> Result<(), PortError> {
        self.0.call(call)
    }

    fn sample(&mut self) -> Result<Sample, PortError> {
        self.0.sample()
    }

    fn bench(&mut self, dt: f64, frames: usize) -> Result<Duration, PortError> {
        self.0.bench(dt, frames)
    }
}

fn verdicts(loader: Loader) -> BTreeSet<Verdict> {
    let (mut port, mut builtin) = (Faulty(Builtin::new(), loader), Builtin::new());
    let mut original = Original::new(DOCUMENT.as_bytes()).unwrap();
    let intact = original.try_intact(&mut port, &mut builtin).unwrap();
    let files = original.damages(1).take(400).map(|damage| damage.apply(original.bytes()));
    let outcomes = files.map(|file| original.try_file(&file, &mut port, &mut builtin).unwrap());
    outcomes.chain([intact]).map(|outcome| outcome.verdict).collect()
}

fn faults(loader: Loader) -> Vec<Verdict> {
    verdicts(loader).into_iter().filter(|verdict| verdict.is_fault()).collect()
}

#[test]
fn a_sound_decoder_has_no_fault() {
    let found = verdicts(|port, load| port.load(load));
    assert_eq!(found, [Verdict::Rejected, Verdict::ReadAlike, Verdict::Loaded].into());
}

#[test]
fn a_crash_or_a_hang_is_not_a_rejection() {
    assert_eq!(
        faults(|port, load| port.load(load).map_err(|_| PortError::Crashed("".into()))),
        [Verdict::Crash]
    );
    assert_eq!(
        faults(|port, load| port.load(load).map_err(|_| PortError::TimedOut("".into()))),
        [Verdict::Hang]
    );
}

#[test]
fn accepting_too_much_or_too_little_is_a_different_reading() {
    assert_eq!(faults(|port, load| port.load(load).or(Ok(()))), [Verdict::DifferentReading]);
    assert_eq!(faults(|_, _| Err(PortError::Refused("".into()))), [Verdict::DifferentReading]);
}

#[test]
fn misreading_only_damaged_files_is_a_different_reading() {
    let reads_the_intact_file: Loader =
        |port, load| port.load(load).and_then(|()| port.load(&Load::new(DOCUMENT.as_bytes())));
    assert_eq!(faults(reads_the_intact_file), [Verdict::DifferentReading]);
}
