// The second part of openbone-player.js, which a package without scripts leaves out.

import { inlinedWasm } from "./bytes.js";
import { runningTime } from "./sandbox-meter.js";
import { startSandbox } from "./sandbox.js";

window.OpenBoneSandbox = () => startSandbox(inlinedWasm(), PRELUDE, runningTime(() => performance.now()));
