//! Naming a bone or a slot in a call.

use crate::{BoneId, Error, Rig, SlotId};

mod sealed {
    pub trait Sealed {}
}

/// A way to name a bone or a slot: by a string that is its name or its id, or by its [`BoneId`] or [`SlotId`], which
/// spares the search.
pub trait Lookup<I>: sealed::Sealed {
    #[doc(hidden)]
    fn look_up(self, rig: &Rig) -> Result<I, Error>;
}

impl<T: AsRef<str> + ?Sized> sealed::Sealed for &T {}

macro_rules! lookup {
    ($id:ident, $kind:literal, $find:ident, $list:ident) => {
        impl sealed::Sealed for $id {}

        impl<T: AsRef<str> + ?Sized> Lookup<$id> for &T {
            fn look_up(self, rig: &Rig) -> Result<$id, Error> {
                let name = self.as_ref();
                rig.$find(name).ok_or_else(|| {
                    Error::not_found($kind, name, rig.$list().iter().map(|item| &*item.name))
                })
            }
        }

        impl Lookup<$id> for $id {
            #[inline]
            fn look_up(self, rig: &Rig) -> Result<$id, Error> {
                if self.rig == rig.0.key { Ok(self) } else { Err(Error::ForeignId) }
            }
        }
    };
}

lookup!(BoneId, "bone", find_bone, bones);
lookup!(SlotId, "slot", find_slot, slots);
