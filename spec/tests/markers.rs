//! Holds the runtime's markers to the rules and their cases.

use std::collections::BTreeSet;
use std::path::Path;

use openbone_harness::compare::{Level, compare};
use openbone_harness::port::{Probed, Site};
use openbone_harness::suite::{Suite, SuiteCase};
use openbone_spec::rules;

const FOLDER: &str = env!("CARGO_MANIFEST_DIR");

/// The rules that the markers under `path` name.
fn marked(path: &Path) -> Vec<String> {
    if path.is_dir() {
        return path.read_dir().unwrap().flat_map(|entry| marked(&entry.unwrap().path())).collect();
    }
    let source = String::from_utf8_lossy(&std::fs::read(path).unwrap()).into_owned();
    let code = source.lines().filter(|line| !line.trim_start().starts_with("//"));
    let markers = code.clone().flat_map(|line| line.split("rule!(\"").skip(1));
    let own = markers.map(|rest| rest.split('"').next().unwrap());
    // The first string of a shared marker is the operation's name.
    let shared = code.filter_map(|line| line.trim_start().strip_prefix("shared!("));
    own.chain(shared.flat_map(|rest| rest.split('"').skip(3).step_by(2))).map(Into::into).collect()
}

/// Also checks that the markers change no sample.
fn sites(case: &SuiteCase) -> Vec<Site> {
    let mut port = Probed::new();
    let samples = case.plan().play(&mut port, &case.open().load().unwrap()).unwrap();
    assert!(
        compare(&case.open().expected().unwrap(), &samples, Level::Exact).agrees(),
        "{}",
        case.id()
    );
    port.take_sites()
}

#[test]
fn every_rule_has_a_marker_and_every_marker_a_rule() {
    let marked = marked(&Path::new(FOLDER).join("../runtime/src"));
    let marked: BTreeSet<_> = marked.iter().map(String::as_str).collect();
    let known: BTreeSet<_> = rules().iter().map(|rule| rule.id).collect();
    assert_eq!(Vec::from_iter(known.difference(&marked)), [&""; 0], "these rules need a `rule!`");
    assert_eq!(Vec::from_iter(marked.difference(&known)), [&""; 0], "these are no rules");
}

#[test]
fn a_case_hits_a_marker_of_each_rule_that_it_names() {
    let mut missed = Vec::new();
    for case in openbone_conformance::suite().cases().unwrap() {
        let sites = sites(&case);
        let unmet =
            case.case().rules.iter().filter(|id| sites.iter().all(|site| site.rule() != *id));
        missed.extend(unmet.map(|id| format!("{} misses {id}", case.id())));
        let is_degenerate = sites.iter().any(|site| site.is_degenerate());
        assert!(
            is_degenerate || !case.plan().invalid,
            "{} is invalid, but not degenerate",
            case.id()
        );
    }
    assert!(missed.is_empty(), "{missed:#?}");
}

#[test]
fn sites_are_those_since_the_last_take() {
    let cases = openbone_conformance::suite().cases().unwrap();
    let named = |file| cases.iter().find(|case| case.id().file == file).unwrap();
    let mut port = Probed::new();
    for case in [named("ik.two-bone.softness"), named("shape.ellipse")] {
        case.plan().play(&mut port, &case.open().load().unwrap()).unwrap();
        assert_eq!(port.take_sites(), sites(case));
    }
    assert_eq!(port.take_sites(), []);
}

#[test]
#[ignore = "needs ../shared"]
fn shared_data_has_no_degenerate_case_of_upstreams() {
    let suite = Suite::open(&Path::new(FOLDER).join("../../shared/suites/openbone-exact")).unwrap();
    let mut degenerate = Vec::new();
    for case in suite.cases().unwrap() {
        let sites = sites(&case).into_iter().filter(|site| site.is_degenerate());
        degenerate.extend(sites.map(|site| format!("{}: {site:?}", case.id())));
    }
    assert!(degenerate.is_empty(), "{degenerate:#?}");
}
