//! The OpenBone runtime specification, rule by rule.
//!
//! The pages beside this crate's manifest are the only source. A rule is a section whose heading is its id, and whose
//! first words, in bold, sum it up.
//!
//! ```
//! let rule = openbone_spec::rule("ik.two-bone.softness").unwrap();
//! assert_eq!(rule.page.file, "ik.md");
//! assert!(rule.text().contains("exp("));
//! ```

mod evidence;
mod plain;

use std::sync::LazyLock;

use evidence::Evidence;

macro_rules! pages {
    ($($name:literal)*) => {
        &[$(Page {
            file: concat!($name, ".md"),
            markdown: include_str!(concat!("../", $name, ".md")),
        }),*]
    };
}

/// The pages that have rules, in the order in which to write a port.
pub static PAGES: &[Page] = pages! {
    "documents" "binary" "numerics" "frame" "bones" "timelines" "tracks" "skins" "draw-list" "atlas" "sequences"
    "constraints" "ik" "transform" "path" "physics" "sliders" "particles" "text" "bounds" "state-machines" "audio"
    "scripts"
};

/// One subject of the specification.
#[derive(Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Page {
    /// Its file name within `spec/`.
    pub file: &'static str,
    /// Its source.
    pub markdown: &'static str,
}

impl Page {
    /// Its heading.
    pub fn title(&self) -> &'static str {
        self.markdown.lines().next().unwrap_or_default().trim_start_matches("# ")
    }

    fn rules(&'static self) -> impl Iterator<Item = Rule> {
        let sections = self.markdown.split("\n## ").filter_map(|section| section.split_once('\n'));
        sections.filter(|(heading, _)| is_id(heading)).map(move |(id, markdown)| Rule {
            id,
            page: self,
            markdown: markdown.trim(),
        })
    }
}

/// One behaviour that a port has to match.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Rule {
    /// Its stable name, such as `ik.two-bone.softness`.
    pub id: &'static str,
    /// The page that it is on, whose opening defines its words.
    pub page: &'static Page,
    /// Its source, without the heading.
    pub markdown: &'static str,
}

impl Rule {
    /// The rule in one sentence, on one line.
    pub fn summary(&self) -> String {
        self.markdown.split("**").nth(1).unwrap_or_default().replace('\n', " ")
    }

    /// Whether a mistake in this rule can have its root in `place`, which is one of those in `evidence.md`.
    pub fn can_show_in(&self, place: &str) -> bool {
        Evidence::of(self.id).is_none_or(|evidence| evidence.can_show_in(place))
    }

    /// Whether a mistake in this rule is apt to change this aspect of a bone or of particles, such as `turn`.
    pub fn changes(&self, aspect: &str) -> bool {
        evidence::aspects(self.id).is_none_or(|aspects| aspects.contains(&aspect))
    }

    /// Whether only the detail fields show a mistake in this rule, or in a part of it.
    pub fn needs_detail(&self) -> bool {
        Evidence::of(self.id).is_some_and(|evidence| evidence.needs_detail)
    }

    /// The whole rule, for a terminal.
    pub fn text(&self) -> String {
        plain::text(self.markdown)
    }
}

/// Every rule, in the order of [`PAGES`].
pub fn rules() -> &'static [Rule] {
    static RULES: LazyLock<Vec<Rule>> =
        LazyLock::new(|| PAGES.iter().flat_map(Page::rules).collect());
    &RULES
}

/// The rule with this id.
pub fn rule(id: &str) -> Option<&'static Rule> {
    rules().iter().find(|rule| rule.id == id)
}

/// Other headings are prose, and have a capital or a space.
fn is_id(heading: &str) -> bool {
    heading.contains('.')
        && heading.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'.' | b'-'))
}
