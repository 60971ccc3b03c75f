// The second part of openbone-player.js, which a package without scripts leaves out.

import { fromBase64 } from "./bytes.js";
import { TIMED, startSandbox } from "./sandbox.js";

window.OpenBoneSandbox = () => startSandbox(TIMED, fromBase64(INLINED_WASM).buffer);
