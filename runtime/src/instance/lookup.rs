//! Naming a part of a rig in a call.

use crate::{AnimationId, BoneId, ConstraintId, Error, InputId, NameKind, Rig, SkinId, SlotId};

mod sealed {
    use crate::{Error, Rig};

    pub trait Naming<I> {
        /// The id, or else the word to search for.
        fn id_or_word(&self) -> Result<I, &str>;
    }

    pub trait OfRig: Sized {
        fn is_of(&self, rig: &Rig) -> bool;

        fn find(rig: &Rig, word: &str) -> Result<Self, Error>;
    }
}

use self::sealed::{Naming, OfRig};

/// A way to name a bone, a slot, an animation, a skin, a constraint or an input: by a string that is its name or its id
/// in the document, or by a [`BoneId`], a [`SlotId`] and so on, which spares the search.
pub trait Lookup<I>: Naming<I> + Sized {
    #[doc(hidden)]
    #[inline]
    fn look_up(self, rig: &Rig) -> Result<I, Error>
    where
        I: OfRig,
    {
        match self.id_or_word() {
            Ok(id) if id.is_of(rig) => Ok(id),
            Ok(_) => Err(Error::ForeignId),
            Err(word) => I::find(rig, word),
        }
    }
}

macro_rules! lookups {
    ($($id:ident),*) => {$(
        impl<T: AsRef<str> + ?Sized> Lookup<$id> for &T {}
        impl Lookup<$id> for $id {}
        impl Lookup<$id> for &$id {}

        impl<T: AsRef<str> + ?Sized> Naming<$id> for &T {
            fn id_or_word(&self) -> Result<$id, &str> {
                Err((*self).as_ref())
            }
        }

        impl Naming<$id> for $id {
            #[inline]
            fn id_or_word(&self) -> Result<$id, &str> {
                Ok(*self)
            }
        }

        impl Naming<$id> for &$id {
            #[inline]
            fn id_or_word(&self) -> Result<$id, &str> {
                Ok(**self)
            }
        }
    )*};
}

lookups!(AnimationId, BoneId, ConstraintId, InputId, SkinId, SlotId);

macro_rules! of_rig {
    ($($id:ident: $kind:ident, $find:expr, |$rig:ident| $names:expr;)*) => {$(
        impl OfRig for $id {
            #[inline]
            fn is_of(&self, rig: &Rig) -> bool {
                self.owner == rig.0.key
            }

            fn find($rig: &Rig, word: &str) -> Result<Self, Error> {
                $find($rig, word).ok_or_else(|| Error::not_found(NameKind::$kind, word, $names))
            }
        }
    )*};
}

of_rig! {
    AnimationId: Animation, find_animation, |rig| rig.animations().map(|it| it.name);
    BoneId: Bone, Rig::find_bone, |rig| rig.bones().iter().map(|it| &*it.name);
    ConstraintId: Constraint, Rig::find_constraint, |rig| rig.constraints().iter().map(|it| &*it.name);
    SkinId: Skin, find_skin, |rig| rig.skins();
    SlotId: Slot, Rig::find_slot, |rig| rig.slots().iter().map(|it| &*it.name);
}

fn find_animation(rig: &Rig, name: &str) -> Option<AnimationId> {
    rule!("frame.names", if rig.animations().any(|it| it.id == name && it.name != name));
    rule!("frame.names", if rig.animations().filter(|it| it.id == name || it.name == name).count() > 1);
    rig.find_animation(name)
}

fn find_skin(rig: &Rig, name: &str) -> Option<SkinId> {
    shared!("the choice of a skin", "skin.lookup" "frame.names", if rig.skins().len() > 1);
    rule!("frame.names", if rig.skins().all(|skin| skin != name));
    rig.find_skin(name)
}
