//! The things that a port can get wrong, and what the specification says of each.

use std::collections::{BTreeMap, HashMap};
use std::sync::LazyLock;

use openbone_spec::Rule;

use super::trace::{HostCall, Stretch};
use crate::port::{Site, Subjects};

/// Every rule by its id, with the number of operations in its formulas.
static RULES: LazyLock<HashMap<&str, (&Rule, usize)>> = LazyLock::new(|| {
    openbone_spec::rules().iter().map(|it| (it.id, (it, operations_in(it.markdown)))).collect()
});

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Suspect {
    /// One piece of a rule, or an operation that several share.
    Site(Site),
    /// All of a rule.
    Rule(&'static str),
    /// Whatever the cases that were written for a rule have in common, which our markers may not tell apart.
    Cases(&'static str),
    /// A port's own code for a call, which can be missing, or break whatever the call is given.
    Call(HostCall),
}

/// Suspects, each with whom it worked on.
pub(super) type Suspects = BTreeMap<Suspect, Subjects>;

/// Those of some stretches of a run that was written for these rules.
pub(super) fn all(stretches: &[Stretch], rules: &[&'static str]) -> Suspects {
    let mut all = Suspects::from_iter(rules.iter().map(|id| (Suspect::Cases(id), Subjects::WHOLE)));
    all.extend(
        stretches
            .iter()
            .flat_map(|it| &it.calls)
            .map(|&call| (Suspect::Call(call), Subjects::WHOLE)),
    );
    for (&site, &subjects) in stretches.iter().flat_map(|it| &it.hits) {
        *all.entry(Suspect::Site(site)).or_default() |= subjects;
    }
    for (suspect, subjects) in all.clone().into_iter().filter(|(it, _)| it.is_piece()) {
        *all.entry(Suspect::Rule(suspect.rule())).or_default() |= subjects;
    }
    all
}

impl Suspect {
    /// The rule that a report names for it.
    pub fn rule(self) -> &'static str {
        match self {
            Self::Site(site) => site.rule(),
            Self::Rule(id) | Self::Cases(id) => id,
            Self::Call(call) => call.rule,
        }
    }

    /// The name of the operation that it is, if any, and the rules that share it.
    pub fn operation(self) -> Option<(&'static str, &'static [&'static str])> {
        if let Self::Site(site) = self { site.operation() } else { None }
    }

    pub fn is_piece(self) -> bool {
        matches!(self, Self::Site(site) if site.operation().is_none())
    }

    pub fn is_among(self, rules: &[&str]) -> bool {
        self.any_rule(|id| rules.contains(&id))
    }

    pub fn can_show_in(self, place: &str) -> bool {
        self.any_rule(|id| RULES.get(id).is_some_and(|(rule, _)| rule.can_show_in(place)))
    }

    pub fn changes(self, aspect: &str) -> bool {
        self.any_rule(|id| RULES.get(id).is_some_and(|(rule, _)| rule.changes(aspect)))
    }

    pub fn operations(self) -> usize {
        RULES.get(self.rule()).map_or(0, |&(_, operations)| operations)
    }

    fn any_rule(self, test: impl Fn(&'static str) -> bool) -> bool {
        match self.operation() {
            Some((_, rules)) => rules.iter().copied().any(test),
            None => test(self.rule()),
        }
    }
}

/// How many operators and calls there are between backticks, examples aside.
fn operations_in(markdown: &str) -> usize {
    let code = markdown.split('`').skip(1).step_by(2).filter(|it| !it.starts_with("example"));
    let count = |word: &str| {
        let is_operator = matches!(word.trim_end_matches('='), "+" | "-" | "*" | "/" | "<" | ">");
        let calls =
            word.as_bytes().windows(2).filter(|it| it[0].is_ascii_alphanumeric() && it[1] == b'(');
        usize::from(is_operator) + calls.count()
    };
    code.flat_map(str::split_whitespace).map(count).sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn operations_are_those_of_formulas() {
        let rule = "a + b in `max(0, a - b)`\n```text\nx += f(y) * 2\n```\n```example\n1 + 1\n```";
        assert_eq!(operations_in(rule), 5);
    }
}
