import globals from "globals";

import shared from "../../harness/adapter/eslint.config.mjs";

const player = { ...globals.browser, INLINED_WASM: "readonly", PRELUDE: "readonly" };

export default [
  { ignores: ["tools/web/dist/"] },
  ...shared,
  { files: ["**/js/*.js", "**/test/*.js", "**/webview/**/*.js"], languageOptions: { globals: player } },
  { files: ["**/prelude/*.js"], languageOptions: { globals: { host: "readonly", ob: "readonly" } } },
];
