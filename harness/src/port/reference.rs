//! The TypeScript reference as a port: an adapter that Node.js runs over the packages that the user installed.

use std::path::Path;

use super::{PortError, ProcessSpec};

const ADAPTER: &str = include_str!("../../adapter/reference.mjs");

/// A full collection slows the reference's instance for good. So the adapter makes one before a document is loaded, V8 makes
/// none when the port idles, and the space for young objects stays at the size that V8 grows it to under load.
const COLLECTOR: [&str; 3] = ["--expose-gc", "--no-memory-reducer", "--min-semi-space-size=16"];

/// The longest command line of Windows, with room to spare for quoting.
const _: () = assert!(ADAPTER.len() < 24_000, "the adapter has to fit on a command line");

impl ProcessSpec {
    /// The TypeScript reference, from the folder in which `@openbone/core`, `@openbone/runtime` and
    /// `@openbone/scripting` resolve. Nothing is written there.
    ///
    /// It needs `node`, version 20 or later, on the path. If a package is missing, starting it fails with the line
    /// that installs it.
    pub fn reference(folder: &Path) -> Result<Self, PortError> {
        if !folder.is_dir() {
            return Err(PortError::Unavailable(format!(
                "{}: no such folder. Make it, and install the TypeScript reference there:\n\n    \
                 npm install @openbone/core @openbone/runtime @openbone/scripting",
                folder.display()
            )));
        }
        // Text given to `--eval` imports from the current folder, as a file there would.
        let program = ["--input-type=module", "--eval", ADAPTER];
        let mut spec = Self::new("node", [&COLLECTOR[..], &program].concat());
        spec.cwd = Some(folder.to_owned());
        Ok(spec)
    }
}
