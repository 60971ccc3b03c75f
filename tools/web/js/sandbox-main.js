// The second part of openbone-player.js, which a package without scripts leaves out.

import { inlinedWasm } from "./bytes.js";
import { TIMED, startSandbox } from "./sandbox.js";

window.OpenBoneSandbox = () => startSandbox(TIMED, inlinedWasm().slice().buffer);
