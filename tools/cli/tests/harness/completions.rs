//! `obone completions`

use crate::sandbox::Sandbox;

#[test]
fn a_script_knows_the_commands_and_their_options() {
    let sandbox = Sandbox::new();
    for shell in ["bash", "zsh", "fish", "elvish", "powershell"] {
        sandbox.run(0, &["completions", shell]).says("fuzz-port").says("update-known-failures");
    }
    sandbox.run(2, &["completions", "cmd"]).says("bash");
}
