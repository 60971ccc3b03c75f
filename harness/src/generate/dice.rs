//! Single values, drawn from proptest's strategies.

use std::cell::RefCell;
use std::ops::RangeInclusive;

use proptest::strategy::{Strategy, ValueTree};
use proptest::test_runner::TestRunner;
use serde_json::Value;

use crate::awkward::{BLANKS, EXPONENTS};

/// An id that no part of a generated document has.
pub(super) const MISSING: &str = "nobody";

const AWKWARD_NAMES: &[&str] = &[
    "",
    " ",
    "0",
    "10",
    "2",
    "-1",
    "exit",
    "master",
    "a/b.c",
    "é",
    "骨",
    "🦴",
    "<b>&\"'\\",
    "line\nbreak",
    "twin",
];

/// The source of every choice. It is shared by reference, so that draws nest in `json!` and in each other.
pub(super) struct Dice<'a> {
    runner: RefCell<&'a mut TestRunner>,
    /// The chance that a value is a degenerate one.
    oddness: f64,
}

impl<'a> Dice<'a> {
    pub(super) fn new(runner: &'a mut TestRunner) -> Self {
        let mut dice = Self { runner: RefCell::new(runner), oddness: 0.0 };
        dice.oddness = dice.pick(&[0.0, 0.0, 0.0, 0.03, 0.1, 0.3]);
        dice
    }

    fn draw<S: Strategy>(&self, strategy: S) -> S::Value {
        strategy
            .new_tree(&mut self.runner.borrow_mut())
            .expect("only filters reject a value")
            .current()
    }

    pub(super) fn chance(&self, probability: f64) -> bool {
        self.draw(0.0..1.0) < probability
    }

    pub(super) fn flip(&self) -> bool {
        self.chance(0.5)
    }

    /// Whether this scenario has degenerate values at all.
    pub(super) fn is_degenerate(&self) -> bool {
        self.oddness > 0.0
    }

    /// Whether to be degenerate here.
    pub(super) fn odd(&self) -> bool {
        self.is_degenerate() && self.chance(self.oddness)
    }

    pub(super) fn count(&self, range: RangeInclusive<usize>) -> usize {
        self.draw(range)
    }

    pub(super) fn pick<T: Clone>(&self, items: &[T]) -> T {
        self.choose(items).expect("a table of choices is not empty").clone()
    }

    pub(super) fn choose<'i, T>(&self, items: &'i [T]) -> Option<&'i T> {
        items.get(self.count(0..=items.len().checked_sub(1)?))
    }

    pub(super) fn maybe<T>(&self, probability: f64, make: impl FnOnce() -> T) -> Option<T> {
        self.chance(probability).then(make)
    }

    pub(super) fn some<T>(
        &self,
        count: RangeInclusive<usize>,
        make: impl FnMut(usize) -> T,
    ) -> Vec<T> {
        (0..self.count(count)).map(make).collect()
    }

    pub(super) fn shuffled<T>(&self, mut items: Vec<T>) -> Vec<T> {
        for last in (1..items.len()).rev() {
            items.swap(last, self.count(0..=last));
        }
        items
    }

    /// `usual`, or one of `degenerate`.
    pub(super) fn or_odd<T: Clone>(&self, usual: T, degenerate: &[T]) -> T {
        if self.odd() { self.pick(degenerate) } else { usual }
    }

    /// A number as an editor writes it: whole, with a few decimals, or with all its digits.
    pub(super) fn between(&self, low: f64, high: f64) -> f64 {
        let value = self.draw(low..high);
        let coarsest = if high - low > 8.0 { 1.0 } else { 10.0 };
        match self.pick(&[Some(coarsest), Some(100.0), Some(1000.0), None]) {
            // Adding zero turns -0, which a file cannot hold, into 0.
            Some(scale) => (value * scale).round() / scale + 0.0,
            None => value,
        }
    }

    pub(super) fn coordinate(&self) -> f64 {
        self.or_odd(self.between(-120.0, 120.0), &[0.0, 0.0, 0.0, 10.0, 1e-7, -1e5])
    }

    pub(super) fn coordinates(&self, count: usize) -> Vec<f64> {
        (0..count).map(|_| self.coordinate()).collect()
    }

    pub(super) fn size(&self) -> f64 {
        self.or_odd(self.between(5.0, 90.0), &[0.0, 0.0, -20.0, 1e-7])
    }

    pub(super) fn angle(&self) -> f64 {
        self.or_odd(
            self.between(-400.0, 400.0),
            &[0.0, 0.0, 90.0, -90.0, 180.0, -180.0, 360.0, 540.0, 1e-9, 1e9],
        )
    }

    pub(super) fn shear(&self) -> f64 {
        let usual = if self.flip() { 0.0 } else { self.between(-40.0, 40.0) };
        self.or_odd(usual, &[90.0, -90.0, 180.0, 45.0])
    }

    pub(super) fn scale(&self) -> f64 {
        let size = if self.flip() { 1.0 } else { self.between(0.4, 1.8) };
        self.or_odd(if self.chance(0.12) { -size } else { size }, &[0.0, 0.0, 1e-7, -1.0, 100.0])
    }

    /// A weight, which belongs between 0 and 1.
    pub(super) fn mix(&self) -> f64 {
        let part = self.between(0.0, 1.0);
        self.or_odd(self.pick(&[1.0, 1.0, part, part, part, 0.5, 0.0]), &[-0.5, 1.5, 0.0, 1e-9])
    }

    /// A time within an animation, often on a step's boundary.
    pub(super) fn time(&self) -> f64 {
        let usual =
            if self.flip() { self.count(0..=30) as f64 / 30.0 } else { self.between(0.0, 1.2) };
        self.or_odd(usual, &[0.0, 0.0, 0.5, -0.25, 3.0])
    }

    /// The length of a cross-fade or of a sound's fade.
    pub(super) fn fade(&self) -> f64 {
        self.or_odd(self.pick(&[0.0, 0.2, 0.25, self.between(0.0, 0.8)]), &[-0.1, 1e-9, 50.0])
    }

    pub(super) fn speed(&self) -> f64 {
        self.or_odd(self.pick(&[1.0, 1.0, self.between(0.2, 3.0), -0.7]), &[0.0, -1.0, 40.0])
    }

    pub(super) fn color(&self) -> String {
        let digits = format!("{:08x}", self.draw(0..=u32::MAX));
        let usual = format!("#{}", &digits[..self.pick(&[6, 8])]);
        let (short, shouted, bare) =
            (format!("#{}", &digits[..3]), usual.to_uppercase(), digits[..6].to_owned());
        self.or_odd(
            usual,
            &[
                short,
                format!("#{}", &digits[..4]),
                shouted,
                bare,
                "#ffffff00".into(),
                "#0000".into(),
            ],
        )
    }

    pub(super) fn blend(&self) -> &'static str {
        self.pick(&["normal", "normal", "additive", "multiply", "screen"])
    }

    pub(super) fn name(&self, usual: &str) -> String {
        self.or_odd(usual, AWKWARD_NAMES).to_owned()
    }

    /// `text`, now and then between characters that look blank.
    pub(super) fn padded(&self, text: &str) -> String {
        let most = if self.is_degenerate() && self.flip() { 2 } else { 0 };
        let blanks = || String::from_iter(self.some(0..=most, |_| self.pick(BLANKS)));
        format!("{}{text}{}", blanks(), blanks())
    }

    /// A number whose text has an exponent, or nearly has.
    pub(super) fn exponent(&self) -> f64 {
        self.pick(EXPONENTS)
    }

    /// One of `ids`, or a dangling reference.
    pub(super) fn id<'i>(&self, ids: &'i [String]) -> &'i str {
        match self.choose(ids) {
            Some(id) if !(self.odd() && self.flip()) => id,
            _ => MISSING,
        }
    }

    /// Gives `object` each of these optional fields with the given probability.
    pub(super) fn add<const N: usize>(
        &self,
        object: &mut Value,
        probability: f64,
        fields: [(&str, Value); N],
    ) {
        for (key, value) in fields {
            if self.chance(probability) {
                object[key] = value;
            }
        }
    }

    /// Sometimes leaves out those of `keys` that hold an empty list, as older files do.
    pub(super) fn omit_if_empty(&self, object: &mut Value, keys: &[&str]) {
        if let Some(fields) = object.as_object_mut() {
            fields.retain(|key, value| {
                !(keys.contains(&key.as_str())
                    && value.as_array().is_some_and(Vec::is_empty)
                    && self.chance(0.3))
            });
        }
    }
}
