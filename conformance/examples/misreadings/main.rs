//! Measures how often `check` names the right cause for ports that forget or misread something. See docs/diagnosis.md.
//!
//! ```sh
//! cargo run --release --example misreadings conformance/examples/misreadings/unseen.txt
//! ```

mod fault;
mod port;

use std::error::Error;
use std::sync::{LazyLock, Mutex};
use std::{env, fs, thread};

use openbone_harness::check::{self, Options, Subject};
use openbone_harness::compare::Level;
use openbone_harness::port::{Port, PortSpec};
use openbone_harness::suite::SuiteCase;

use fault::Fault;
use port::Misreader;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

static CASES: LazyLock<Vec<SuiteCase>> =
    LazyLock::new(|| openbone_conformance::suite().cases().expect("the embedded suite is valid"));

/// That of the ports which are opened now, since a [`PortSpec::Linked`] takes no argument.
static FAULT: Mutex<Option<Fault>> = Mutex::new(None);

fn open() -> Box<dyn Port> {
    Box::new(Misreader::new(FAULT.lock().unwrap().clone().expect("a run has begun")))
}

/// The rule of each cause that `check` finds for a fault.
fn causes(fault: &str) -> Result<Vec<&'static str>> {
    *FAULT.lock().unwrap() = Some(fault.parse()?);
    let mut options = Options::new(Level::Tolerance);
    (options.jobs, options.tiers) = (thread::available_parallelism()?, false);
    let report = check::run(&CASES, &Subject::Port(PortSpec::Linked(open)), &options, &|_| {})?;
    Ok(report.causes().iter().map(|cause| cause.rule().map_or("no rule", |rule| rule.id)).collect())
}

/// The faults of a list, each with its right rules.
fn entries(list: &str) -> impl Iterator<Item = (&str, &str)> {
    list.lines().filter(|line| !line.starts_with('#')).filter_map(|line| line.split_once(" => "))
}

fn main() -> Result<()> {
    let list = fs::read_to_string(env::args().nth(1).ok_or("name a list of faults")?)?;
    let (mut caught, mut right, mut single) = (0, 0, 0);
    for (fault, rules) in entries(&list) {
        let causes = causes(fault)?;
        let Some(first) = causes.first() else {
            println!("{fault}\n    fails no case");
            continue;
        };
        let (is_right, is_single) =
            (rules.split(' ').any(|rule| rule == *first), causes.len() == 1);
        if !(is_right && is_single) {
            println!("{fault}\n    is {rules}\n    causes: {}", causes.join(", "));
        }
        caught += 1;
        right += usize::from(is_right);
        single += usize::from(is_single);
    }
    println!("\nthe first cause is a right rule: {right} of {caught}");
    println!("one fault gives one cause: {single} of {caught}");
    Ok(())
}

#[test]
fn every_listed_fault_can_be_read() {
    for (fault, _) in entries(include_str!("tuning.txt")).chain(entries(include_str!("unseen.txt")))
    {
        fault.parse::<Fault>().unwrap();
    }
}

/// They are one test because they share [`FAULT`].
#[test]
fn a_broken_call_or_a_forgotten_field_is_laid_on_its_rule() {
    for (fault, rule) in [
        ("throw pointer", "listener.pointer"),
        ("skip setSkin", "skin.lookup"),
        ("crash @mesh,linked load", "mesh.linked"),
        ("set transform offsetShear 0", "transform.world.shear"),
    ] {
        assert_eq!(causes(fault).unwrap(), [rule], "{fault}");
    }
    // Scripts fill in the fields of their events by a rule of their own.
    assert_eq!(causes("out events int 0").unwrap(), ["event.payload", "script.emit"]);
}
