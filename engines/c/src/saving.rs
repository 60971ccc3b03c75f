//! Saved games and rollback.

use std::ffi::c_void;
use std::ptr;
use std::sync::Arc;

use crate::arguments::{array, output};
use crate::instance::Player;
use crate::status::{Failure, guard};
use crate::{OboneBuffer, OboneInstance, OboneStatus};

/// Saves the whole state, from which obone_restore() goes on to the same bits on any platform and in later releases. The
/// variables of running scripts are not in it, so such a state restores only with OBONE_INSTANCE_NO_SCRIPTS.
#[unsafe(no_mangle)]
pub extern "C" fn obone_save(
    instance: Option<&OboneInstance>,
    bytes: Option<&mut OboneBuffer>,
) -> OboneStatus {
    guard(|| {
        let bytes = output(bytes, "bytes")?;
        *bytes = Player::of(instance)?.instance.save().into();
        Ok(())
    })
}

/// Takes on a state that an instance of the same document saved.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn obone_restore(
    instance: Option<&OboneInstance>,
    bytes: *const c_void,
    size: usize,
) -> OboneStatus {
    guard(|| {
        // SAFETY: The header asks for that many.
        let bytes = unsafe { array(bytes.cast(), size, "bytes") }?;
        Ok(Player::of(instance)?.instance.restore(bytes)?)
    })
}

/// Makes an instance the same as another of its rig, flags included. This is the fast way to roll back. It is refused
/// while the scripts of `source` run.
#[unsafe(no_mangle)]
pub extern "C" fn obone_copy(
    instance: Option<&OboneInstance>,
    source: Option<&OboneInstance>,
) -> OboneStatus {
    guard(|| {
        let mut target = Player::of(instance)?;
        if instance.map(ptr::from_ref) == source.map(ptr::from_ref) {
            return Ok(());
        }
        let source = Player::named(source, "source")?;
        if !Arc::ptr_eq(&target.rig, &source.rig) {
            return Err(Failure::argument("`source` is an instance of another rig"));
        }
        if !source.instance.is_restorable() {
            let message =
                "running scripts cannot be copied: make `source` with OBONE_INSTANCE_NO_SCRIPTS";
            return Err(Failure::new(OboneStatus::Refused, message));
        }
        target.instance.clone_from(&source.instance);
        Ok(())
    })
}

/// Gives a digest of the state, for peers to compare. It does not matter whether they draw, or take their events.
#[unsafe(no_mangle)]
pub extern "C" fn obone_get_checksum(
    instance: Option<&OboneInstance>,
    checksum: Option<&mut u64>,
) -> OboneStatus {
    guard(|| {
        let checksum = output(checksum, "checksum")?;
        *checksum = Player::of(instance)?.instance.checksum();
        Ok(())
    })
}
