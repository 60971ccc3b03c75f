//! The hooks of the conformance harness, as this crate has them: they do nothing.
//!
//! `openbone-probe` compiles these sources a second time, with a file of its own in the place of this one. So no
//! feature or flag can put a hook into the build that a game ships.

/// Whether this is the harness's build. It guards work that is done for the hooks alone.
pub(crate) const PROBED: bool = false;

/// Marks a place where a rule of the specification has an effect, so that the harness knows what a run exercises.
///
/// A marker should be hit exactly when a port that has this piece of the rule wrong would give other samples, so its
/// condition leaves out neutral values. `degenerate` says that neither an editor's output nor sane calls get here. A
/// condition must have no side effect, since this build does not evaluate it.
///
/// - `rule!("ik.mix")`
/// - `rule!("ik.mix", if mix != 1.0)`
/// - `rule!("number.non-finite", degenerate)`
/// - `rule!("number.non-finite", degenerate if mix.is_nan())`
macro_rules! rule {
    ($rule:literal $(, degenerate)?) => {
        ()
    };
    ($rule:literal, $(degenerate)? if $condition:expr) => {
        if false {
            let _: bool = $condition;
        }
    };
}

/// Marks an operation that several rules use, so that a mistake in it makes one cause and not one for each of them.
/// It has the operation's name, as the specification writes it, and the rules that rest on it most.
///
/// - `shared!("`mod`", "timeline.local-time" "path.closed");`
/// - `shared!("the relative shift", "transform.world.relative" "transform.map.world", if rule.is_relative);`
macro_rules! shared {
    ($name:literal, $($rule:literal)+ $(, if $condition:expr)?) => {
        rule!($name $(, if $condition)?)
    };
}

/// Says whom the markers concern that are hit from here to the end of the block, also in the functions that it calls.
/// A failure then accuses those of its own bone or slot, and a bone or slot that is right clears its own.
///
/// - `about!(bones: constraint.bones.iter().copied());`
/// - `about!(slots: [slot]);`
/// - `about!(anything);`
macro_rules! about {
    (anything) => {};
    ($kind:ident: $ids:expr) => {
        if false {
            let _ = $ids;
        }
    };
}

/// Makes a call in the harness's build alone. It is for the `marks` module of a folder, which holds the markers that
/// are too many to stand in the code.
macro_rules! probed {
    ($call:expr) => {
        if crate::hooks::PROBED {
            $call;
        }
    };
}

/// Markers that are kept for later, so that work done while a rig loads counts when its result is used.
#[derive(Clone, Debug, Default)]
pub(crate) struct Marks {}

impl Marks {
    /// Keeps the markers that `work` hits. Degenerate ones count at once, since they say what the document is like.
    #[inline(always)]
    pub fn keep<T>(&mut self, work: impl FnOnce() -> T) -> T {
        work()
    }

    /// Keeps the markers that `mark` hits, and does nothing else.
    #[inline(always)]
    pub fn of(_mark: impl FnOnce()) -> Self {
        Self {}
    }

    #[inline(always)]
    pub fn hit(&self) {}
}

/// The `result` of the `Math` function of this name, which the harness's build moves as another maths library might.
/// Every function that libraries differ on goes through here.
#[inline(always)]
pub(crate) fn last_bit(_function: &str, _arguments: &[f64], result: f64) -> f64 {
    result
}
