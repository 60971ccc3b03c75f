//! Errors, warnings, and the budget that bounds an import.

use std::collections::HashSet;
use std::fmt;
use std::path::{Path, PathBuf};

use crate::Options;

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a rig was refused. It prints as `file: place: cause`, without the parts that are unknown.
#[derive(Clone, Debug)]
pub struct Error {
    file: Option<PathBuf>,
    place: String,
    cause: String,
}

impl Error {
    pub(crate) fn new(cause: impl fmt::Display) -> Self {
        Self { file: None, place: String::new(), cause: cause.to_string() }
    }

    pub(crate) fn over_limit(name: &str, max: usize) -> Self {
        Self::new(format_args!("over the `{name}` limit of {max}"))
    }

    /// Names the place, unless a more exact one is known.
    pub(crate) fn at(mut self, place: impl fmt::Display) -> Self {
        if self.place.is_empty() {
            self.place = place.to_string();
        }
        self
    }

    /// Names the file, unless it is known.
    pub(crate) fn in_file(mut self, file: &Path) -> Self {
        self.file.get_or_insert_with(|| file.to_owned());
        self
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(file) = &self.file {
            write!(f, "{}: ", file.display())?;
        }
        if !self.place.is_empty() {
            write!(f, "{}: ", self.place)?;
        }
        f.write_str(&self.cause)
    }
}

impl std::error::Error for Error {}

/// Sentences in the order of their first mention.
#[derive(Debug, Default)]
pub(crate) struct Warnings {
    list: Vec<String>,
    seen: HashSet<String>,
}

impl Warnings {
    pub fn add(&mut self, warning: impl fmt::Display) {
        let warning = warning.to_string();
        if self.seen.insert(warning.clone()) {
            self.list.push(warning);
        }
    }

    pub fn into_vec(self) -> Vec<String> {
        self.list
    }
}

/// What an import has to tell, and what it may still spend.
pub(crate) struct Report {
    pub warnings: Warnings,
    spent: usize,
    borrowed: usize,
    max: usize,
}

impl Report {
    pub fn new(options: &Options) -> Self {
        Self { warnings: Warnings::default(), spent: 0, borrowed: 0, max: options.expanded_numbers }
    }

    pub fn warn(&mut self, warning: impl fmt::Display) {
        self.warnings.add(warning);
    }

    /// Accounts for `count` things of `size` numbers each. Call it before allocating them.
    pub fn spend(&mut self, count: usize, size: usize) -> Result<()> {
        self.spent = self.spent.saturating_add(count.saturating_mul(size));
        self.check(self.spent)
    }

    /// Accounts for numbers that are soon dropped: they cost time, but their memory comes back.
    pub fn borrow(&mut self, count: usize, size: usize) -> Result<()> {
        const REUSES: usize = 32;
        let numbers = count.saturating_mul(size);
        self.borrowed = self.borrowed.saturating_add(numbers);
        self.check(numbers.max(self.borrowed / REUSES))
    }

    /// Whether [`Self::spend`] has failed.
    pub fn is_overspent(&self) -> bool {
        self.spent > self.max
    }

    /// Fails if `numbers` are too many to hold at once.
    pub fn check(&self, numbers: usize) -> Result<()> {
        if numbers > self.max {
            Err(Error::over_limit("expanded_numbers", self.max))
        } else {
            Ok(())
        }
    }
}

/// The first few of `names`, quoted, for a message.
pub(crate) fn listed<'a>(names: impl IntoIterator<Item = &'a str>) -> String {
    const SHOWN: usize = 12;
    let mut names = names.into_iter();
    let shown: Vec<_> = names.by_ref().take(SHOWN).map(|name| format!("{name:?}")).collect();
    match names.count() {
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}
