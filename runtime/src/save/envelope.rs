//! What surrounds a saved state: its signature, its version, its rig's fingerprint and its checksum.

use std::hash::Hasher;

use twox_hash::XxHash64;

use super::{Reader, Result, Saved, Writer};
use crate::{RestoreError, Rig};

const SIGNATURE: [u8; 4] = *b"OBST";
/// It goes up with any change to what is written, and the readers of earlier versions stay.
const VERSION: u32 = 1;

pub(crate) fn seal(rig: &Rig, contents: impl FnOnce(&mut Writer<'_>)) -> Vec<u8> {
    let mut bytes = SIGNATURE.to_vec();
    Writer::run(&mut |more| bytes.extend_from_slice(more), true, |out| {
        (VERSION, rig.0.fingerprint).write(out);
        contents(out);
    });
    bytes.extend(XxHash64::oneshot(0, &bytes).to_le_bytes());
    bytes
}

pub(crate) fn open<T: Saved>(rig: &Rig, bytes: &[u8]) -> Result<T> {
    if !bytes.starts_with(&SIGNATURE) {
        return Err(RestoreError::NotAState);
    }
    let (sealed, sum) = bytes.split_last_chunk().ok_or(RestoreError::Damaged)?;
    if sealed.len() < SIGNATURE.len() || XxHash64::oneshot(0, sealed) != u64::from_le_bytes(*sum) {
        return Err(RestoreError::Damaged);
    }
    let mut input = Reader { rig, bytes: sealed, offset: SIGNATURE.len() };
    match input.read()? {
        VERSION => {}
        version => return Err(RestoreError::Version(version)),
    }
    if input.read::<u64>()? != rig.0.fingerprint {
        return Err(RestoreError::OtherRig);
    }
    let contents = input.read()?;
    input.require(input.offset == sealed.len(), "the end")?;
    Ok(contents)
}

/// A digest of all that decides what happens next.
pub(crate) fn checksum(rig: &Rig, state: &impl Saved) -> u64 {
    let mut hasher = XxHash64::with_seed(rig.0.fingerprint);
    Writer::run(&mut |bytes| hasher.write(bytes), false, |out| state.write(out));
    hasher.finish()
}
