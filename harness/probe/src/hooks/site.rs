//! Records which markers a thread hits.

use std::cell::{Cell, RefCell};
use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// More than the sources have.
const MAX_MARKERS: usize = 4096;

thread_local! {
    /// By the number of the marker.
    static IS_HIT: [Cell<bool>; MAX_MARKERS] = const { [const { Cell::new(false) }; MAX_MARKERS] };
    static HITS: RefCell<Vec<Site>> = const { RefCell::new(Vec::new()) };
}

/// One `rule!` in the sources.
pub(crate) struct Marker {
    rule: &'static str,
    is_degenerate: bool,
    module: &'static str,
    line: u32,
    /// Given out in the order in which the process reaches the markers.
    number: OnceLock<usize>,
}

impl Marker {
    pub const fn new(
        rule: &'static str,
        is_degenerate: bool,
        module: &'static str,
        line: u32,
    ) -> Self {
        Self { rule, is_degenerate, module, line, number: OnceLock::new() }
    }

    /// Whether it has not been hit since the last [`take`]. Only then is its condition worth evaluating.
    pub fn is_new(&self) -> bool {
        !IS_HIT.with(|is_hit| is_hit[self.number()].get())
    }

    pub fn hit(&'static self) {
        IS_HIT.with(|is_hit| is_hit[self.number()].set(true));
        HITS.with_borrow_mut(|hits| hits.push(Site(self)));
    }

    fn number(&self) -> usize {
        static COUNT: AtomicUsize = AtomicUsize::new(0);
        *self.number.get_or_init(|| COUNT.fetch_add(1, Relaxed))
    }
}

/// The markers that this thread has hit since the last call.
pub(super) fn take() -> Vec<Site> {
    let hits = HITS.take();
    IS_HIT.with(|is_hit| hits.iter().for_each(|site| is_hit[site.0.number()].set(false)));
    hits
}

/// A place in the runtime where one piece of a rule has an effect. The order of sites is the same in every run.
#[derive(Clone, Copy)]
pub struct Site(&'static Marker);

impl Site {
    /// The id of the rule.
    pub fn rule(self) -> &'static str {
        self.0.rule
    }

    /// Whether neither an editor's output nor a host's sane calls can reach it.
    pub fn is_degenerate(self) -> bool {
        self.0.is_degenerate
    }

    /// The line comes first because it is the quickest to compare.
    fn key(self) -> (u32, &'static str, &'static str) {
        (self.0.line, self.0.module, self.0.rule)
    }
}

impl fmt::Debug for Site {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let module = self.0.module.trim_start_matches("openbone_probe::");
        write!(f, "{} at {module}:{}", self.0.rule, self.0.line)
    }
}

impl PartialEq for Site {
    fn eq(&self, other: &Self) -> bool {
        self.key() == other.key()
    }
}

impl Eq for Site {}

impl PartialOrd for Site {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for Site {
    fn cmp(&self, other: &Self) -> Ordering {
        self.key().cmp(&other.key())
    }
}

impl Hash for Site {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.key().hash(state);
    }
}
