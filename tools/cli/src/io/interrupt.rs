//! What Ctrl-C has to clean up. Until a command has any of it, the signal ends the process by itself.

use std::collections::BTreeSet;
use std::fs;
use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard, Once, PoisonError};

use openbone_harness::port::kill_ports_and_exit;

/// The status with which shells report an interrupted command.
const INTERRUPTED: i32 = 130;

static TEMPORARY_FILES: Mutex<BTreeSet<PathBuf>> = Mutex::new(BTreeSet::new());

/// From now on, Ctrl-C and a request to terminate remove the temporary files and kill the ports before the process ends.
pub fn clean_up_on_interrupt() {
    static HANDLER: Once = Once::new();
    HANDLER.call_once(|| {
        // Where the system refuses a handler, the command still does its job.
        let _ = ctrlc::set_handler(|| {
            // The lock stays taken, so that no file is made or put in place from here on.
            let files = temporary_files();
            files.iter().for_each(|file| drop(fs::remove_file(file)));
            kill_ports_and_exit(INTERRUPTED)
        });
    });
}

/// The files that an interrupt removes. It waits while this is held.
pub(super) fn temporary_files() -> MutexGuard<'static, BTreeSet<PathBuf>> {
    TEMPORARY_FILES.lock().unwrap_or_else(PoisonError::into_inner)
}
