//! The tables of `evidence.md`, which say where a mistake in each rule shows.

use std::collections::HashMap;
use std::sync::LazyLock;

const PAGE: &str = include_str!("../evidence.md");

pub(crate) struct Evidence {
    /// Places, in which `*` stands for any text.
    patterns: Vec<&'static str>,
    pub needs_detail: bool,
}

impl Evidence {
    /// That of the longest id in the table that `rule` starts with.
    pub fn of(rule: &str) -> Option<&'static Self> {
        static BY_ID: LazyLock<HashMap<&str, Evidence>> = LazyLock::new(|| {
            let mut by_id = HashMap::new();
            for row in table("Rules") {
                for id in words(row[0]) {
                    by_id.insert(
                        id,
                        Evidence { patterns: patterns(row[1]), needs_detail: row[2] == "Yes" },
                    );
                }
            }
            by_id
        });
        longest(&BY_ID, rule)
    }

    pub fn can_show_in(&self, place: &str) -> bool {
        self.patterns.iter().any(|pattern| match pattern.split_once('*') {
            Some((start, end)) => place.strip_prefix(start).is_some_and(|rest| rest.ends_with(end)),
            None => place == *pattern,
        })
    }
}

/// The aspects that a rule changes, unless it may change all.
pub(crate) fn aspects(rule: &str) -> Option<&'static [&'static str]> {
    static BY_ID: LazyLock<HashMap<&str, Vec<&str>>> = LazyLock::new(|| {
        let ids =
            |row: Vec<&'static str>| words(row[0]).map(move |id| (id, words(row[1]).collect()));
        table("Aspects of").flat_map(ids).collect()
    });
    longest(&BY_ID, rule).map(Vec::as_slice)
}

fn longest<'a, T>(by_id: &'a HashMap<&str, T>, rule: &str) -> Option<&'a T> {
    std::iter::successors(Some(rule), |id| Some(id.rsplit_once('.')?.0))
        .find_map(|id| by_id.get(id))
}

/// The places in a cell, with each group replaced by its own.
fn patterns(cell: &'static str) -> Vec<&'static str> {
    let expand = |word| match table("Group").find(|row| words(row[0]).eq([word])) {
        Some(group) => patterns(group[1]),
        None => vec![word],
    };
    words(cell).flat_map(expand).collect()
}

/// The cells of each row of the table with this first heading.
fn table(heading: &str) -> impl Iterator<Item = Vec<&'static str>> {
    let rows = PAGE.lines().map(|line| line.split('|').skip(1).map(str::trim).collect::<Vec<_>>());
    rows.skip_while(move |row| row.first() != Some(&heading))
        .skip(2)
        .take_while(|row| !row.is_empty())
}

fn words(cell: &str) -> impl Iterator<Item = &str> {
    cell.split('`').skip(1).step_by(2)
}

#[cfg(test)]
mod tests {
    use super::{Evidence, patterns, table, words};
    use crate::{rule, rules};

    #[test]
    fn every_rule_has_a_row_and_every_row_a_rule() {
        for rule in rules() {
            assert!(Evidence::of(rule.id).is_some(), "{} is not in evidence.md", rule.id);
        }
        for id in table("Rules").chain(table("Aspects of")).flat_map(|row| words(row[0])) {
            let is_for = |rule: &str| rule == id || rule.starts_with(&format!("{id}."));
            assert!(rules().iter().any(|rule| is_for(rule.id)), "{id} is no rule");
        }
    }

    #[test]
    fn every_root_is_a_place() {
        const FIELDS: &str = "attachment type blend texture vertices uvs indices color dark colors \
            clip text stroke style";
        let items = "region mesh shape sequence particles text".split(' ');
        let items = items
            .flat_map(|kind| FIELDS.split(' ').map(move |field| format!("draw.{kind}.{field}")));
        let bounds =
            "boxes aabb points segments aabbs others".split(' ').map(|it| format!("bounds.{it}"));
        let listed = table("Place").flat_map(|row| words(row[0])).map(str::to_owned);
        let places: Vec<_> = items.chain(bounds).chain(listed).collect();
        for pattern in table("Rules").flat_map(|row| patterns(row[1])) {
            let evidence = Evidence { patterns: vec![pattern], needs_detail: false };
            assert!(
                places.iter().any(|place| evidence.can_show_in(place)),
                "{pattern} is no place"
            );
        }
    }

    #[test]
    fn the_longest_id_counts_and_groups_nest() {
        let shows = |id, place| rule(id).unwrap().can_show_in(place);
        assert!(shows("ik.two-bone.mix", "bones") && !shows("ik.two-bone.mix", "events"));
        assert!(
            shows("atlas.rotated", "draw.mesh.uvs")
                && !shows("atlas.rotated", "draw.mesh.vertices")
        );
        assert!(
            shows("timeline.bezier", "slots.dark")
                && !shows("timeline.bone.rotation", "slots.dark")
        );
        assert!(
            !rule("ik.two-bone.mix").unwrap().changes("size")
                && rule("bone.local").unwrap().changes("size")
        );
        assert!(shows("track.time", "draw.sequence.uvs"));
        assert!(rule("script.hooks").unwrap().needs_detail());
        assert!(!rule("script.slot").unwrap().needs_detail());
    }
}
