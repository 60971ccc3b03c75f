import globals from "globals";

import shared from "../../harness/adapter/eslint.config.mjs";

const player = { ...globals.browser, INLINED_WASM: "readonly" };

export default [
  { ignores: ["tools/web/dist/"] },
  ...shared,
  { files: ["**/js/*.js", "**/test/*.js", "**/webview/**/*.js"], languageOptions: { globals: player } },
];
