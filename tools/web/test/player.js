// All tests of the player, in one browser. `cargo test` runs them, with OBONE set to the program whose pictures they expect.

import "./bridge.js";
import "./drawing.js";
import "./embedding.js";
import "./interaction.js";
