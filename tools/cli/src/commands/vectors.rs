//! `obone vectors`

use std::process::ExitCode;

use anyhow::{Result, ensure};
use openbone_harness::compare::Level;
use openbone_harness::vectors;
use openbone_words::{indented, printable};

use crate::io;
use crate::port_args::PortArgs;

/// How many wrong results are shown of one primitive.
const SHOWN: usize = 3;

/// Try a port's sine, curve, random numbers and other primitives on the test vectors
#[derive(clap::Args)]
pub struct Args {
    /// Compare by bits, instead of allowing for another maths library
    #[arg(long)]
    exact: bool,

    #[command(flatten)]
    port: PortArgs,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let mut port = args.port.open()?;
    let info = port.info().clone();
    let (claimed, others): (Vec<_>, Vec<_>) = vectors::all()
        .into_iter()
        .partition(|set| info.vectors.iter().any(|name| name == set.name));
    let others = Vec::from_iter(others.iter().map(|set| set.name)).join(", ");
    ensure!(
        !claimed.is_empty(),
        "the port's handshake lists none of these under `vectors`: {others}"
    );

    let (level, how) = if args.exact {
        (Level::Exact, "by bits")
    } else {
        (Level::Tolerance, "at the tolerances")
    };
    io::print(format!("Checked the primitives of {} {how}\n\n", printable(&info.name)))?;
    let mut failed = 0;
    for set in &claimed {
        let wrong = set.check(port.as_mut(), level);
        failed += usize::from(!wrong.is_empty());
        io::print(match wrong.len() {
            0 => format!("ok   {}: {} vectors\n", set.name, set.count()),
            count => {
                let shown = indented(&wrong[..count.min(SHOWN)].join("\n"), 7);
                format!(
                    "FAIL {}: {count} of {} vectors (obone explain {})\n{shown}",
                    set.name,
                    set.count(),
                    set.rule
                )
            }
        })?;
    }
    let others =
        if others.is_empty() { others } else { format!("not in the handshake: {others}\n") };
    io::print(format!("\n{others}{} passed, {failed} failed\n", claimed.len() - failed))?;
    Ok(io::verdict(failed == 0))
}
