//! The runtime's sandbox, on the QuickJS module that JavaScript holds (`js/sandbox.js`).

use std::time::Duration;

use openbone_runtime::sandbox::{self, Engine, Failure, Features, Job, Outcome, Services};
use openbone_runtime::{Budget, ScriptLimits};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::abi::{ask_sandbox, call_in_sandbox};

pub(crate) type Sandbox = sandbox::Sandbox<Page>;

pub(crate) fn sandbox() -> Sandbox {
    let mut limits = ScriptLimits::default();
    // Small enough that QuickJS's own check mostly comes before the end of the page's stack.
    limits.stack_bytes = 192 << 10;
    Sandbox::new(Page, limits)
}

pub(crate) struct Page;

/// JavaScript's number for a script.
pub(crate) struct Realm(u32);

/// The `ScriptReply` of `js/types.d.ts`.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Reply {
    id: u32,
    is_missing: bool,
    failure: Option<Failure>,
    units: f64,
    ms: f64,
}

fn ask(request: &Value, services: Option<&mut Services<'_>>) -> Reply {
    ask_sandbox(request, services).unwrap_or_else(|text| Reply {
        failure: Some(Failure::Broken { text }),
        ..Reply::default()
    })
}

impl Engine for Page {
    type Realm = Realm;

    fn start(
        &mut self,
        limits: &ScriptLimits,
        code: &str,
        features: Features,
    ) -> Result<Realm, Failure> {
        let limits = json!({
            "heapBytes": limits.heap_bytes,
            "totalHeapBytes": limits.total_heap_bytes,
            "stackBytes": limits.stack_bytes,
            "deadlineMs": limits.deadline.as_secs_f64() * 1e3,
        });
        let request =
            json!({ "type": "start", "limits": limits, "code": code, "features": features });
        let Reply { id, failure, .. } = ask(&request, None);
        failure.map_or_else(|| Ok(Realm(id)), Err)
    }

    fn run(
        &mut self,
        realm: &mut Realm,
        job: Job<'_>,
        budget: Budget,
        services: &mut Services<'_>,
    ) -> Outcome {
        let (id, units) = (realm.0, budget.units() as f64);
        let reply = match job {
            Job::Call { name, args } => {
                let ([units, ms], failure) = call_in_sandbox(id, name, args, units, services);
                let failure = failure.unwrap_or_else(|text| Some(Failure::Broken { text }));
                Reply { failure, units, ms, ..Reply::default() }
            }
            _ => {
                ask(&json!({ "type": "run", "id": id, "job": job, "units": units }), Some(services))
            }
        };
        Outcome {
            result: reply.failure.map_or(Ok(!reply.is_missing), Err),
            units: reply.units as u64,
            time: Duration::try_from_secs_f64(reply.ms / 1e3).unwrap_or_default(),
        }
    }
}

impl Drop for Realm {
    fn drop(&mut self) {
        ask(&json!({ "type": "drop", "id": self.0 }), None);
    }
}
