//! Records which markers a thread hits.

use std::cell::{Cell, RefCell};
use std::cmp::Ordering;
use std::collections::BTreeSet;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::subject::{About, Subjects};

/// More than the sources have.
const MAX_MARKERS: usize = 2048;

thread_local! {
    /// Whom each marker was hit for, by its number.
    static HIT_FOR: [Cell<Subjects>; MAX_MARKERS] = const { [const { Cell::new(Subjects::NONE) }; MAX_MARKERS] };
    static HITS: RefCell<Vec<Site>> = const { RefCell::new(Vec::new()) };
    static IS_ASIDE: Cell<bool> = const { Cell::new(false) };
    /// Where hits go instead, during [`Marks::keep`].
    static KEPT: RefCell<Option<BTreeSet<Site>>> = const { RefCell::new(None) };
}

/// One `rule!` or `shared!` in the sources.
pub(crate) struct Marker {
    /// One, unless it marks an operation.
    rules: &'static [&'static str],
    operation: Option<&'static str>,
    is_degenerate: bool,
    module: &'static str,
    line: u32,
    /// Given out in the order in which the process reaches the markers.
    number: OnceLock<usize>,
}

impl Marker {
    pub const fn new(
        rules: &'static [&'static str],
        operation: Option<&'static str>,
        is_degenerate: bool,
        module: &'static str,
        line: u32,
    ) -> Self {
        Self { rules, operation, is_degenerate, module, line, number: OnceLock::new() }
    }

    /// Whether a hit could be news. Only then is the condition worth evaluating.
    pub fn is_new(&self) -> bool {
        if self.operation.is_some() && IS_ASIDE.get() {
            return false;
        }
        let known = HIT_FOR.with(|all| all[self.number()].get());
        known | About::now() != known || KEPT.with_borrow(Option::is_some)
    }

    pub fn hit(&'static self) {
        KEPT.with_borrow_mut(|kept| match kept {
            Some(kept) if !self.is_degenerate => _ = kept.insert(Site(self)),
            _ => HIT_FOR.with(|all| {
                let known = &all[self.number()];
                if known.replace(known.get() | About::now()) == Subjects::NONE {
                    HITS.with_borrow_mut(|hits| hits.push(Site(self)));
                }
            }),
        });
    }

    fn number(&self) -> usize {
        static COUNT: AtomicUsize = AtomicUsize::new(0);
        *self.number.get_or_init(|| COUNT.fetch_add(1, Relaxed))
    }
}

/// Until it is dropped, the work is a marker's own, and the operations that it uses are not the run's.
pub(crate) struct Aside(bool);

impl Aside {
    pub fn new() -> Self {
        Self(IS_ASIDE.replace(true))
    }
}

impl Drop for Aside {
    fn drop(&mut self) {
        IS_ASIDE.set(self.0);
    }
}

/// The markers that this thread has hit since the last call.
pub(super) fn take() -> Vec<(Site, Subjects)> {
    // A panic may have cut a keep short.
    KEPT.take();
    let hit_for = |site: Site| HIT_FOR.with(|all| all[site.0.number()].take());
    HITS.take().into_iter().map(|site| (site, hit_for(site))).collect()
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
        self.0.rules[0]
    }

    /// The operation that it marks, if it is one that several rules share, and the ids of those.
    #[doc(hidden)]
    pub fn operation(self) -> Option<(&'static str, &'static [&'static str])> {
        Some((self.0.operation?, self.0.rules))
    }

    /// Whether neither an editor's output nor a host's sane calls can reach it.
    pub fn is_degenerate(self) -> bool {
        self.0.is_degenerate
    }

    /// The line comes first because it is the quickest to compare.
    fn key(self) -> (u32, &'static str, &'static str) {
        (self.0.line, self.0.module, self.rule())
    }
}

impl fmt::Debug for Site {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let module = self.0.module.trim_start_matches("openbone_probe::");
        write!(f, "{} at {module}:{}", self.rule(), self.0.line)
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
