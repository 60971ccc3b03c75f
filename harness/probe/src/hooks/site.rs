//! Records which markers a thread hits.

use std::cell::{Cell, RefCell};
use std::cmp::Ordering;
use std::collections::BTreeSet;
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
    /// Where hits go instead, during [`Marks::keep`].
    static KEPT: RefCell<Option<BTreeSet<Site>>> = const { RefCell::new(None) };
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

    /// Whether a hit could be news. Only then is the condition worth evaluating.
    pub fn is_new(&self) -> bool {
        !IS_HIT.with(|is_hit| is_hit[self.number()].get()) || KEPT.with_borrow(Option::is_some)
    }

    pub fn hit(&'static self) {
        KEPT.with_borrow_mut(|kept| match kept {
            Some(kept) if !self.is_degenerate => _ = kept.insert(Site(self)),
            _ if IS_HIT.with(|is_hit| is_hit[self.number()].replace(true)) => {}
            _ => HITS.with_borrow_mut(|hits| hits.push(Site(self))),
        });
    }

    fn number(&self) -> usize {
        static COUNT: AtomicUsize = AtomicUsize::new(0);
        *self.number.get_or_init(|| COUNT.fetch_add(1, Relaxed))
    }
}

/// The markers that this thread has hit since the last call.
pub(super) fn take() -> Vec<Site> {
    // A panic may have cut a keep short.
    KEPT.take();
    let hits = HITS.take();
    IS_HIT.with(|is_hit| hits.iter().for_each(|site| is_hit[site.0.number()].set(false)));
    hits
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Marks(Vec<Site>);

impl Marks {
    pub fn keep<T>(&mut self, work: impl FnOnce() -> T) -> T {
        let outer = KEPT.replace(Some(BTreeSet::new()));
        let result = work();
        self.0.extend(KEPT.replace(outer).into_iter().flatten());
        result
    }

    pub fn of(mark: impl FnOnce()) -> Self {
        let mut marks = Self::default();
        marks.keep(mark);
        marks
    }

    pub fn hit(&self) {
        self.0.iter().for_each(|site| site.0.hit());
    }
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
