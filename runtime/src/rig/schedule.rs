//! Sorts the work of constraints into waves.
//!
//! One constraint is a long chain of roots, arc tangents and sines, each waiting for the last. Constraints that neither
//! move nor read each other's bones give the same numbers in any order, so a wave of them shares its vectors.

use std::ops::Range;

use foldhash::HashMap;

use super::attachment::Kind;
use super::constraint::{Constraint, Constraints, Rule};
use super::lineage::Lineage;
use super::skeleton::Bones;
use super::skin::{Entries, Wardrobe};
use crate::ids::{BoneId, EntryId, SlotId};
use crate::js::LANES;

/// A task is moved past no more than this many others, which keeps the time of sorting linear.
const WINDOW: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Job {
    /// IK for one bone.
    Aim,
    /// IK for two bones.
    Bend,
    Transform,
    /// Finds the places on a path for all bones of a constraint.
    Route,
    /// Takes one of them there.
    Follow,
    Physics,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Task {
    pub job: Job,
    /// A place in [`Constraints::in_order`].
    pub constraint: u32,
    /// For [`Job::Follow`], a place among the constraint's bones.
    pub link: u32,
    ends_wave: bool,
}

#[derive(Debug)]
pub(crate) struct Schedule {
    in_order: Vec<Task>,
    sorted: Vec<Task>,
}

impl Schedule {
    pub(super) fn new(
        bones: &Bones,
        constraints: &Constraints,
        wardrobe: &Wardrobe,
        entries: &Entries,
    ) -> Self {
        let constraints = &constraints.in_order;
        let in_order: Vec<Task> = constraints.iter().zip(0..).flat_map(tasks).collect();
        let mut sorted = Vec::with_capacity(in_order.len());
        if !in_order.is_empty() {
            let tree = Tree::new(bones, constraints, wardrobe, entries);
            for window in in_order.chunks(WINDOW) {
                sort(window, constraints, &tree, &mut sorted);
            }
        }
        Self { in_order, sorted }
    }

    /// Each has up to [`LANES`] tasks of one job, which do not depend on each other. `in_order`, each has one task, and
    /// they come as the document has them.
    #[inline(always)]
    pub fn waves(&self, in_order: bool) -> impl Iterator<Item = &[Task]> {
        if in_order { &self.in_order } else { &self.sorted }.split_inclusive(|task| task.ends_wave)
    }
}

fn tasks((constraint, index): (&Constraint, u32)) -> impl Iterator<Item = Task> {
    let task = move |job, link| Task { job, constraint: index, link, ends_wave: true };
    let (job, links) = match constraint.kind {
        Rule::Ik(_) if constraint.bones.len() == 1 => (Job::Aim, 0),
        Rule::Ik(_) => (Job::Bend, 0),
        Rule::Transform(_) => (Job::Transform, 0),
        Rule::Path(_) => (Job::Route, constraint.bones.len() as u32),
        Rule::Physics(_) => (Job::Physics, 0),
    };
    [task(job, 0)].into_iter().chain((0..links).map(move |link| task(Job::Follow, link)))
}

/// Appends the tasks, each in the first wave after all that it depends on.
fn sort(tasks: &[Task], constraints: &[Constraint], tree: &Tree<'_>, sorted: &mut Vec<Task>) {
    let mut ranked = Vec::<(usize, Task, Reach<'_>)>::with_capacity(tasks.len());
    for &task in tasks {
        let constraint = &constraints[task.constraint as usize];
        let reach = tree.reach(task, constraint);
        let earlier = ranked.iter().filter(|(_, other, its_reach)| {
            // Physics constraints that share an id share their spring.
            let shares_spring = task.job == Job::Physics
                && constraints[other.constraint as usize].id == constraint.id;
            shares_spring || reach.depends_on(its_reach) || its_reach.depends_on(&reach)
        });
        let rank = earlier.map(|(rank, ..)| rank + 1).max().unwrap_or(0);
        ranked.push((rank, task, reach));
    }
    ranked.sort_by_key(|&(rank, task, _)| (rank, task.job));
    let alike = ranked.chunk_by(|a, b| (a.0, a.1.job) == (b.0, b.1.job));
    for wave in alike.flat_map(|alike| alike.chunks(LANES)) {
        let last = wave.len() - 1;
        sorted
            .extend(wave.iter().enumerate().map(|(at, it)| Task { ends_wave: at == last, ..it.1 }));
    }
}

/// Where constraints act among the bones, by the numbers of their [`Lineage`].
struct Tree<'a> {
    lineage: &'a Lineage,
    /// For each slot that a path constraint follows, the numbers of the bones that weigh on any of its paths, sorted.
    movers: HashMap<SlotId, Vec<u32>>,
}

/// The numbers of the bones that a task may change, and of those that it reads besides.
struct Reach<'a> {
    changed: Range<u32>,
    target: Option<u32>,
    movers: &'a [u32],
}

impl Reach<'_> {
    fn depends_on(&self, Self { changed, .. }: &Self) -> bool {
        let first_mover = self.movers.get(self.movers.partition_point(|&it| it < changed.start));
        self.changed.start < changed.end && changed.start < self.changed.end
            || self.target.iter().chain(first_mover).any(|bone| changed.contains(bone))
    }
}

impl<'a> Tree<'a> {
    fn new(
        Bones { lineage, .. }: &'a Bones,
        constraints: &[Constraint],
        wardrobe: &Wardrobe,
        entries: &Entries,
    ) -> Self {
        let mut by_entry = HashMap::<EntryId, Vec<&[BoneId]>>::default();
        for &(entry, attachment) in wardrobe.skins.iter().flat_map(|skin| &skin.attachments) {
            if let Kind::Path { knots, .. } = &wardrobe.attachments[attachment].kind {
                by_entry.entry(entry).or_default().push(knots.bones());
            }
        }
        let mut movers = HashMap::default();
        for constraint in constraints {
            let Rule::Path(rule) = &constraint.kind else { continue };
            movers.entry(rule.slot).or_insert_with(|| {
                let paths =
                    entries.of_slot(rule.slot).filter_map(|entry| by_entry.get(&entry)).flatten();
                let mut numbers =
                    Vec::from_iter(paths.copied().flatten().map(|&bone| lineage.span(bone).start));
                numbers.sort_unstable();
                numbers
            });
        }
        Self { lineage, movers }
    }

    fn reach(&self, task: Task, constraint: &Constraint) -> Reach<'_> {
        if task.job == Job::Follow {
            let changed = self.lineage.span(constraint.bones[task.link as usize]);
            return Reach { changed, target: None, movers: &[] };
        }
        // A route changes no bone, but so its bones come after it.
        let spans = constraint.bones.iter().map(|&bone| self.lineage.span(bone));
        let changed =
            spans.reduce(|a, b| a.start.min(b.start)..a.end.max(b.end)).unwrap_or_default();
        let movers = match &constraint.kind {
            Rule::Path(rule) => &*self.movers[&rule.slot],
            _ => &[],
        };
        Reach { changed, target: Some(self.lineage.span(constraint.target).start), movers }
    }
}
