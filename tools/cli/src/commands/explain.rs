//! `obone explain`

use std::process::ExitCode;

use anyhow::{Result, ensure};
use openbone_spec::Rule;

use crate::io;

/// Print a rule of the specification, with the cases that test it
#[derive(clap::Args)]
pub struct Args {
    /// A rule such as ik.two-bone.softness, or a part of an id to list the rules that have it [default: list all]
    id: Option<String>,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let id = args.id.unwrap_or_default();
    io::print(match openbone_spec::rule(&id) {
        Some(rule) => explain(rule)?,
        None => list(&id)?,
    })?;
    Ok(ExitCode::SUCCESS)
}

fn explain(rule: &Rule) -> Result<String> {
    let mut cases = openbone_conformance::suite().cases()?;
    cases.retain(|case| case.case().rules.iter().any(|id| id == rule.id));
    let cases: String = cases.iter().map(|case| format!("  {}\n", case.id())).collect();
    let Rule { id, page, .. } = rule;
    Ok(format!(
        "{id} ({}, spec/{})\n\n{}\nCases:\n{cases}\nRun them: obone check --filter {id} [--port COMMAND]\n",
        page.title(),
        page.file,
        rule.text(),
    ))
}

/// The rules whose ids start with the words of `part`, or failing that, have it anywhere.
fn list(part: &str) -> Result<String> {
    let needle = part.trim_matches(['*', '.']).to_lowercase();
    let matching = |test: &dyn Fn(&str) -> bool| {
        Vec::from_iter(openbone_spec::rules().iter().filter(|rule| test(rule.id)))
    };
    let mut rules = matching(&|id| id.starts_with(&format!("{needle}.")));
    if rules.is_empty() {
        rules = matching(&|id| id.contains(&needle));
    }
    ensure!(!rules.is_empty(), "no rule has {part:?} in its id: `obone explain` lists them all");
    let width = rules.iter().map(|rule| rule.id.len()).max().unwrap_or(0);
    let page = |rules: &[&Rule]| {
        let rows: String = rules
            .iter()
            .map(|rule| format!("  {:width$}  {}\n", rule.id, rule.summary()))
            .collect();
        format!("{} (spec/{})\n{rows}", rules[0].page.title(), rules[0].page.file)
    };
    Ok(Vec::from_iter(rules.chunk_by(|a, b| a.page.file == b.page.file).map(page)).join("\n"))
}
