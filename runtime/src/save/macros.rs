//! The lists of fields and of variants. Their order is the format's.

/// Implements [`Saved`](super::Saved) for a struct. Every field goes into one of these groups, in this order.
///
/// | Group | Is |
/// |---|---|
/// | `saved` | Written. `field[count]` is a list of that length, which is not written |
/// | `queued` | Written, but left out of the checksum, since it depends on when the host drains it |
/// | `derived` | Not written, and restored as the given value |
/// | `cached` | Likewise, and it never changes a result. `clone_from` leaves it as it is |
///
/// `valid` tells whether what was read is safe to play. The names in parentheses stand for the rig's data and the rig.
macro_rules! saved {
    ($name:ty { $($field:tt),* $(,)? }) => {
        $crate::save::saved!($name, (_rig) { saved: $($field),*; });
    };
    ($name:ty, ($rig:ident $(, $handle:ident)?) {
        saved: $($field:tt $([$count:expr])?),*;
        $(queued: $($queue:ident),*;)?
        $(derived: $($derived:ident = $derivation:expr),*;)?
        $(cached: $($cache:ident = $fresh:expr),*;)?
        $(valid: $is_valid:expr;)?
    }) => {
        impl $crate::save::Saved for $name {
            fn write(&self, out: &mut $crate::save::Writer<'_>) {
                $($crate::save::saved!(@write out, self.$field $(, $count)?);)*
                $(if out.has_queues {
                    $($crate::save::Saved::write(&self.$queue, out);)*
                })?
            }

            fn read(input: &mut $crate::save::Reader<'_>) -> $crate::save::Result<Self> {
                #[allow(unused_variables, reason = "not every struct needs it")]
                let $rig = &*input.rig.0;
                $(let $handle = input.rig;)?
                #[allow(clippy::init_numbered_fields, reason = "one form serves tuple structs too")]
                let value = Self {
                    $($field: $crate::save::saved!(@read input $(, $count)?),)*
                    $($($queue: input.read()?,)*)?
                    $($($derived: $derivation,)*)?
                    $($($cache: $fresh,)*)?
                };
                $(input.require(Some(&value).is_some_and($is_valid), stringify!($name))?;)?
                Ok(value)
            }
        }
    };
    (@write $out:ident, $value:expr) => { $crate::save::Saved::write(&$value, $out) };
    (@write $out:ident, $items:expr, $count:expr) => { $out.each(&$items) };
    (@read $input:ident) => { $input.read()? };
    (@read $input:ident, $count:expr) => { $input.each($count)? };
}

/// Like [`saved!`], for a struct that owns memory. It also gets a `Clone` whose `clone_from` reuses that memory, as the
/// derived one does not. Both sides of a `clone_from` must be of one rig.
macro_rules! state {
    ($name:ty { $($field:tt),* $(,)? }) => {
        $crate::save::state!($name, (_rig) { saved: $($field),*; });
    };
    ($name:ty, ($rig:ident $(, $handle:ident)?) {
        saved: $($field:tt $([$count:expr])?),*;
        $(queued: $($queue:ident),*;)?
        $(derived: $($derived:ident = $derivation:expr),*;)?
        $(cached: $($cache:ident = $fresh:expr),*;)?
        $(valid: $is_valid:expr;)?
    }) => {
        $crate::save::saved!($name, ($rig $(, $handle)?) {
            saved: $($field $([$count])?),*;
            $(queued: $($queue),*;)?
            $(derived: $($derived = $derivation),*;)?
            $(cached: $($cache = $fresh),*;)?
            $(valid: $is_valid;)?
        });
        $crate::save::state!(
            @clone $name, [$($field)* $($($queue)*)? $($($derived)*)?], [$($($cache)*)?]
        );
    };
    (@clone $name:ty, [$($field:tt)*], [$($cache:ident)*]) => {
        impl Clone for $name {
            fn clone(&self) -> Self {
                Self { $($field: self.$field.clone(),)* $($cache: self.$cache.clone(),)* }
            }

            fn clone_from(&mut self, source: &Self) {
                $(self.$field.clone_from(&source.$field);)*
            }
        }
    };
}

/// Implements [`Saved`](super::Saved) for an enum: a byte for the variant, and then its fields.
macro_rules! saved_enum {
    ($name:ty {
        $($tag:literal => $variant:ident $(($item:ident))? $({ $($field:ident),* })?),*
        $(; never $never:pat)? $(,)?
    }) => {
        impl $crate::save::Saved for $name {
            fn write(&self, out: &mut $crate::save::Writer<'_>) {
                match self {
                    $(Self::$variant $(($item))? $({ $($field),* })? => {
                        <u8 as $crate::save::Saved>::write(&$tag, out);
                        $($crate::save::Saved::write($item, out);)?
                        $($($crate::save::Saved::write($field, out);)*)?
                    })*
                    $($never => unreachable!("no state holds this"),)?
                }
            }

            fn read(input: &mut $crate::save::Reader<'_>) -> $crate::save::Result<Self> {
                match input.read::<u8>()? {
                    $($tag => {
                        $(let $item = input.read()?;)?
                        Ok(Self::$variant $(($item))? $({ $($field: input.read()?),* })?)
                    })*
                    _ => Err(input.invalid(stringify!($name))),
                }
            }
        }
    };
}

pub(crate) use {saved, saved_enum, state};
