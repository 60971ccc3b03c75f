//! Picks cases: by pattern, and by shard.

use std::collections::{HashMap, HashSet};
use std::str::FromStr;

use globset::{GlobBuilder, GlobSet, GlobSetBuilder};
use openbone_words::printable;

use crate::suite::SuiteCase;

const WILDCARDS: [char; 4] = ['*', '?', '[', '{'];

/// Names and globs that pick cases.
///
/// Each is tried on `suite::file::case`, on every run of those three parts, and on the ids of the case's rules.
#[derive(Clone, Debug, Default)]
pub struct Patterns {
    /// The patterns that name one text, by that text.
    literals: HashMap<String, Vec<usize>>,
    globs: GlobSet,
    /// Which pattern each glob is.
    glob_indices: Vec<usize>,
}

impl Patterns {
    /// Any text is a pattern. One that is the very name of one of `cases`, such as `hit[1]`, is no glob.
    pub fn new<'a>(texts: impl IntoIterator<Item = &'a str>, cases: &[SuiteCase]) -> Self {
        Self::sparse(texts.into_iter().map(Some), cases)
    }

    /// The same, from a list with gaps.
    pub(super) fn sparse<'a>(
        texts: impl Iterator<Item = Option<&'a str>>,
        cases: &[SuiteCase],
    ) -> Self {
        let odd_names: HashSet<String> =
            cases.iter().flat_map(names).filter(|name| name.contains(WILDCARDS)).collect();
        let (mut patterns, mut globs) = (Self::default(), GlobSetBuilder::new());
        for (index, text) in texts.enumerate() {
            let Some(text) = text.map(printable) else { continue };
            if text.contains(WILDCARDS) && !odd_names.contains(&text) {
                if let Some(name) = unescaped(&text) {
                    patterns.literals.entry(name).or_default().push(index);
                } else if let Ok(glob) = GlobBuilder::new(&text).backslash_escape(true).build() {
                    globs.add(glob);
                    patterns.glob_indices.push(index);
                }
            }
            patterns.literals.entry(text).or_default().push(index);
        }
        // Only a glob of absurd size fails here, and then names no case, which its user is told.
        Self { globs: globs.build().unwrap_or_default(), ..patterns }
    }

    /// The patterns that name this case, by their places in the list. One may come more than once.
    pub fn matching<'a>(&'a self, case: &'a SuiteCase) -> impl Iterator<Item = usize> + 'a {
        names(case).flat_map(|name| self.matching_name(&name))
    }

    pub(super) fn matching_name(&self, name: &str) -> Vec<usize> {
        let globs = self.globs.matches(name).into_iter().map(|glob| self.glob_indices[glob]);
        self.literals.get(name).into_iter().flatten().copied().chain(globs).collect()
    }
}

fn names(case: &SuiteCase) -> impl Iterator<Item = String> {
    let id = case.id();
    let parts = [id.suite.as_str(), &id.file, &id.case];
    let runs = [0..3, 0..2, 1..3, 0..1, 1..2, 2..3].map(|run| parts[run].join("::"));
    runs.into_iter().chain(case.case().rules.iter().cloned())
}

/// The one text that a glob matches, if all of its wildcards are escaped.
fn unescaped(glob: &str) -> Option<String> {
    let (mut characters, mut name) = (glob.chars(), String::new());
    while let Some(character) = characters.next() {
        match character {
            '\\' => name.push(characters.next()?),
            _ if WILDCARDS.contains(&character) => return None,
            _ => name.push(character),
        }
    }
    Some(name)
}

/// One of several equal parts of a run, written `I/N` with `I` from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shard {
    index: usize,
    count: usize,
}

impl Shard {
    /// Every `N`th case from the `I`th on, which spreads the slow recordings over all shards.
    pub fn select(self, cases: Vec<SuiteCase>) -> Vec<SuiteCase> {
        cases.into_iter().skip(self.index - 1).step_by(self.count).collect()
    }
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let numbers = text
            .split_once('/')
            .and_then(|(index, count)| Some((index.parse().ok()?, count.parse().ok()?)));
        match numbers {
            Some((index, count)) if (1..=count).contains(&index) => Ok(Self { index, count }),
            _ => Err("a shard is I/N with I from 1 to N, such as 2/4"),
        }
    }
}
