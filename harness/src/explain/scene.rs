//! The first moment at which two sides differ, and the differences in it that no other accounts for.

use openbone_words::{counted, printable};

use super::outline::Outline;
use super::playing::Playing;
use super::{Culprit, Origin, bones, machine, slots};
use crate::compare::{Difference, Mismatch, Segment};
use crate::recording::Sample;

pub(super) struct Scene<'a> {
    pub expected: &'a Sample,
    pub actual: &'a Sample,
    pub differences: Vec<&'a Difference>,
    pub outline: &'a Outline,
    pub playing: Playing<'a>,
}

impl<'a> Scene<'a> {
    /// The differences in a top-level field.
    pub fn within(&self, field: &'a str) -> impl Iterator<Item = &'a Difference> + '_ {
        self.differences.iter().copied().filter(move |it| key_at(it, 0) == Some(field))
    }

    /// The differences in each item of a top-level list.
    pub fn by_item(&self, field: &'a str) -> Vec<(usize, Vec<&'a Difference>)> {
        let all: Vec<_> = self.within(field).collect();
        all.chunk_by(|a, b| index_at(a, 1) == index_at(b, 1))
            .filter_map(|group| Some((index_at(group[0], 1)?, group.to_vec())))
            .collect()
    }

    pub fn differs_in(&self, field: &'a str) -> bool {
        self.within(field).next().is_some()
    }

    /// Never empty.
    pub fn origins(&self) -> Vec<Origin> {
        let stages: [fn(&Self) -> Vec<Origin>; 3] =
            [Self::misshapen, |scene| machine::origins(scene), Self::posed];
        let found = stages.iter().map(|stage| stage(self)).find(|origins| !origins.is_empty());
        found.unwrap_or_else(|| self.differences.iter().take(1).map(|it| plain(it)).collect())
    }

    /// Faults in the form of the sample, after which its content means little.
    fn misshapen(&self) -> Vec<Origin> {
        let is_misshapen = |it: &&&Difference| match (&it.mismatch, it.path.len()) {
            (Mismatch::DecimalComma { .. }, _) | (_, 0) => true,
            (Mismatch::Length { .. }, 1) => matches!(key_at(it, 0), Some("bones" | "slots")),
            (_, depth) => depth == 1,
        };
        let origin = |difference: &&Difference| {
            // Which bones and slots there are, and whether a machine runs, is for the rules to say.
            let place = match (&difference.mismatch, key_at(difference, 0)) {
                (Mismatch::Length { .. }, _) => Some("load".into()),
                (Mismatch::Missing | Mismatch::Extra, Some("states")) => Some("states".into()),
                _ => None,
            };
            Origin { place, ..plain(difference) }
        };
        self.differences.iter().filter(is_misshapen).map(origin).collect()
    }

    fn posed(&self) -> Vec<Origin> {
        let mut pose = bones::Pose::new(self);
        let drawn = slots::origins(self, &mut pose);
        let mut origins = pose.origins();
        origins.extend(drawn);
        origins.extend(machine::outputs(self, origins.is_empty()));
        origins
    }

    /// How much differs in each field.
    pub fn extent(&self) -> Option<String> {
        let mut fields: Vec<&str> =
            self.differences.iter().filter_map(|it| key_at(it, 0)).collect();
        fields.dedup();
        let parts = fields.iter().map(|&field| match (field, self.by_item(field).len()) {
            ("bones", count @ 1..) => (count, counted(count, "bone")),
            ("slots", count @ 1..) => (count, counted(count, "slot")),
            ("draw", count @ 1..) => (count, counted(count, "draw item")),
            _ => (1, format!("`{}`", printable(field))),
        });
        let (counts, parts): (Vec<usize>, Vec<String>) = parts.unzip();
        (counts.iter().sum::<usize>() > 1).then(|| {
            format!("with all that inherits the error, that step differs in {}", parts.join(", "))
        })
    }
}

/// A difference as an origin of its own.
pub(super) fn plain(difference: &Difference) -> Origin {
    let headline = match (difference.path.is_empty(), &difference.mismatch) {
        (true, Mismatch::Missing) => "a sample is missing".into(),
        (true, Mismatch::Extra) => "there is a sample too many".into(),
        (true, _) => "a sample is no object".into(),
        (false, _) => format!("`{}` is wrong", difference.place()),
    };
    let keys = (0..difference.path.len()).filter_map(|depth| key_at(difference, depth));
    let place = Vec::from_iter(keys.take(2)).join(".");
    Origin {
        details: Vec::from_iter(
            (!difference.path.is_empty()).then(|| difference.mismatch.to_string()),
        ),
        ..Origin::new(Culprit::Field(difference.place()), place, headline)
    }
}

pub(super) fn key_at(difference: &Difference, depth: usize) -> Option<&str> {
    match difference.path.get(depth)? {
        Segment::Key(key) => Some(key),
        Segment::Index(_) => None,
    }
}

pub(super) fn index_at(difference: &Difference, depth: usize) -> Option<usize> {
    match difference.path.get(depth)? {
        &Segment::Index(index) => Some(index),
        Segment::Key(_) => None,
    }
}
