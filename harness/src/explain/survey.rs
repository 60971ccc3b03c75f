//! All that a failed run shows, for the diagnosis: every independent root, and what is still right.
//!
//! The first root may be that of a fault which fails most cases. Another fault then shows only in a bone, a slot or a
//! field that the first leaves alone.

use std::collections::BTreeMap;
use std::slice;

use serde_json::Value;

use super::outline::Outline;
use super::playing::Playing;
use super::scene::{Scene, index_at, key_at};
use super::{Aspects, Culprit, Disagreement, Origin, narrow, slots, values};
use crate::compare::compare;
use crate::plan::without_samples;
use crate::port::Subjects;

/// How many roots are kept of one run.
const ROOTS: usize = 12;

/// A part of a sample that is wrong although all that it is computed from is right.
#[derive(Clone, Debug, Default)]
pub(crate) struct Root {
    /// What is wrong, in words.
    pub headline: String,
    /// The places in one of which the fault lies. Empty if it could be anywhere.
    pub places: Vec<String>,
    /// Its bone or slot, if it has one.
    pub subject: Subjects,
    /// The bones from which it is computed. They are right only to within the tolerances.
    pub sources: Subjects,
    pub aspects: Aspects,
    /// The rules whose breach is known to leave just such an error.
    pub signs: Vec<&'static str>,
    /// The sample in which it shows, if that is after the run's first wrong step.
    pub later: Option<usize>,
}

/// Who is wrong in each place, as a root or as an echo of one.
pub(crate) type Spoiled = BTreeMap<String, Subjects>;

impl Scene<'_> {
    /// The roots behind origins. A misshapen sample has none.
    pub(super) fn roots<'o>(&self, origins: impl IntoIterator<Item = &'o Origin>) -> Vec<Root> {
        origins.into_iter().filter_map(|origin| self.root(origin)).take(ROOTS).collect()
    }

    fn root(&self, origin: &Origin) -> Option<Root> {
        let (outline, place) = (self.outline, origin.place.clone()?);
        let (subject, sources) = match &origin.culprit {
            &Culprit::Bone(bone) => {
                (Subjects::bones([bone]), Vec::from_iter(outline.ancestors(bone)))
            }
            Culprit::Slot(name) => {
                let name = Value::from(name.as_str());
                let carriers = outline.carriers(outline.slot("name", &name));
                let above = carriers.iter().flat_map(|&bone| outline.ancestors(bone));
                (outline.slots_named(&name), above.chain(carriers.iter().copied()).collect())
            }
            Culprit::Field(_) => {
                (Subjects::NONE, Vec::from_iter(0..self.expected.list("bones").len()))
            }
        };
        // A bone within the tolerances can put what it carries beyond them.
        let is_carried = place.ends_with(".vertices")
            || place.ends_with(".style")
            || place.starts_with("bounds");
        let is_off = |&bone: &usize| {
            let sides = self.expected.bone(bone).zip(self.actual.bone(bone));
            sides.is_some_and(|(a, b)| a.iter().zip(b).any(|(a, b)| (a - b).abs() > 1e-9))
        };
        let bones = (is_carried && sources.iter().any(is_off)).then(|| "bones".to_owned());
        Some(Root {
            headline: origin.headline.clone(),
            places: [place].into_iter().chain(bones).collect(),
            subject,
            sources: Subjects::bones(sources),
            aspects: origin.aspects.clone(),
            signs: origin.signs.clone(),
            later: None,
        })
    }

    fn spoil(&self, spoiled: &mut Spoiled) {
        let mut add = |place: String, who| *spoiled.entry(place).or_default() |= who;
        let items = self.expected.list("draw");
        let is_lined_up = slots::drawn(items) == slots::drawn(self.actual.list("draw"));
        let mut of_item = |item: &Value, field: &str| {
            let place = format!("draw.{}.{field}", values::text(&item["type"]));
            add(place, self.outline.slots_named(&item["slot"]));
        };
        if is_lined_up {
            for (index, differences) in self.by_item("draw") {
                let fields = differences.chunk_by(|a, b| key_at(a, 2) == key_at(b, 2));
                fields.for_each(|it| of_item(&items[index], key_at(it[0], 2).unwrap_or("fields")));
            }
        } else {
            for item in items {
                let fields = item.as_object().into_iter().flat_map(|fields| fields.keys());
                fields.for_each(|field| of_item(item, field));
            }
            add("draw.items".into(), Subjects::ALL);
        }
        for &difference in &self.differences {
            let index = index_at(difference, 1);
            match key_at(difference, 0).unwrap_or_default() {
                "draw" => {}
                "bones" => {
                    add("bones".into(), index.map_or(Subjects::ALL, |it| Subjects::bones([it])))
                }
                "slots" => {
                    let part = index_at(difference, 2).and_then(|it| slots::PARTS.get(it));
                    let who = index.map_or(Subjects::ALL, |it| Subjects::slots([it]));
                    add(format!("slots.{}", part.unwrap_or(&"attachment")), who);
                }
                "reports" => {
                    ["reports", "inputs"].into_iter().for_each(|it| add(it.into(), Subjects::ALL))
                }
                "bounds" => add(
                    format!("bounds.{}", key_at(difference, 1).unwrap_or("boxes")),
                    Subjects::ALL,
                ),
                "masks" => ["masks", "masks.vertices", "masks.indices"]
                    .into_iter()
                    .for_each(|it| add(it.into(), Subjects::ALL)),
                field => add(field.into(), Subjects::ALL),
            }
        }
    }
}

impl Disagreement<'_> {
    /// Adds to the roots of the first wrong step those of the later samples, and returns all that is wrong in any.
    pub(super) fn survey(&self, outline: &Outline, roots: &mut Vec<Root>) -> Spoiled {
        let mut spoiled = Spoiled::new();
        let samples = self.expected.iter().zip(self.actual).enumerate().skip(self.first_sample());
        for (sample, (expected, actual)) in samples {
            let comparison =
                compare(slice::from_ref(expected), slice::from_ref(actual), self.level);
            let calls = without_samples(narrow::through_sample(&self.plan.steps, sample));
            let scene = Scene {
                expected,
                actual,
                differences: comparison.differences.iter().collect(),
                outline,
                playing: Playing::new(outline, &calls, expected),
            };
            let before = spoiled.clone();
            scene.spoil(&mut spoiled);
            // Whatever follows a wrong state or input may come of it.
            let is_astray = roots.iter().any(|it| ["inputs", "states"].contains(&&*it.places[0]));
            if spoiled == before || is_astray {
                continue;
            }
            for root in scene.roots(&scene.origins()) {
                let place = &root.places[0];
                let is_known =
                    |other: &Root| other.places[0] == *place && other.subject == root.subject;
                let was_wrong =
                    before.get(place).is_some_and(|who| root.subject & !*who == Subjects::NONE);
                if !was_wrong && !roots.iter().any(is_known) && roots.len() < ROOTS {
                    roots.push(Root { later: Some(sample), ..root });
                }
            }
        }
        spoiled
    }
}
