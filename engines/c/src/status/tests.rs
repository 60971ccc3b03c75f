//! What a C program cannot bring about at will.

use std::ffi::CStr;
use std::{fs, thread};

use super::*;
use crate::instance::Player;
use crate::{OboneInstance, OboneRig, obone_advance};

fn lamp() -> OboneInstance {
    let rig = OboneRig::load(include_bytes!("../../../../runtime/examples/lamp.obone"), None);
    OboneInstance::new(&rig.unwrap(), 0)
}

fn last_error() -> String {
    // SAFETY: It is a C string that lasts until another call fails.
    unsafe { CStr::from_ptr(obone_last_error()) }.to_string_lossy().into_owned()
}

#[test]
fn a_panic_is_an_error_and_spoils_only_its_instance() {
    /// A panic that reached the end of this would abort the process.
    extern "C" fn faulty(instance: Option<&OboneInstance>) -> OboneStatus {
        guard(|| panic!("{} bones", Player::of(instance)?.instance.bones().len()))
    }
    extern "C" fn faulty_within(instance: Option<&OboneInstance>) -> OboneStatus {
        guard(|| {
            let _held = Player::of(instance)?;
            std::panic::panic_any(7)
        })
    }
    let (spoilt, other) = (lamp(), lamp());
    assert_eq!(faulty(Some(&lamp())), OboneStatus::Panic);
    assert_eq!(last_error(), "a bug in the OpenBone library: 2 bones");
    assert_eq!(faulty_within(Some(&spoilt)), OboneStatus::Panic);
    assert_eq!(obone_advance(Some(&spoilt), 0.1), OboneStatus::Panic);
    assert_eq!(last_error(), "an earlier call on `instance` panicked: free it");
    assert_eq!(obone_advance(Some(&other), 0.1), OboneStatus::Ok);
}

#[test]
fn every_function_with_arguments_works_inside_the_guard() {
    let mut guarded = 0;
    for file in fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/src")).unwrap() {
        let source = fs::read_to_string(file.unwrap().path()).unwrap_or_default();
        for function in source.split("#[unsafe(no_mangle)]").skip(1) {
            let (signature, body) = function.split_once('{').unwrap();
            if !signature.contains("()") {
                let body = body.trim_start().trim_start_matches("_ = ");
                assert!(body.starts_with("guard(||"), "{signature}");
                guarded += 1;
            }
        }
    }
    assert!(guarded > 50, "only {guarded} functions were found");
}

#[test]
fn a_second_thread_is_refused_and_has_a_message_of_its_own() {
    let lamp = lamp();
    assert_eq!(obone_advance(None, 0.1), OboneStatus::BadArgument);
    let held = Player::of(Some(&lamp)).unwrap();
    let elsewhere = || {
        thread::scope(|scope| {
            scope.spawn(|| (obone_advance(Some(&lamp), 0.1), last_error())).join().unwrap()
        })
    };
    assert_eq!(elsewhere(), (OboneStatus::Busy, "another thread is using `instance`".into()));
    drop(held);
    assert_eq!(elsewhere(), (OboneStatus::Ok, String::new()));
    assert_eq!(last_error(), "`instance` is null");
}

/// The header promises this, and the compiler does not check what C does.
const _: () = {
    const fn crosses_threads<T: Send + Sync>() {}
    crosses_threads::<(OboneRig, OboneInstance, crate::OboneScene)>()
};
