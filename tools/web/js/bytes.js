// Bytes out of text, without `fetch`.

import { decompress } from "lzma1";

/** The WebAssembly module of this part of the player. */
export function inlinedWasm() {
  return decompress(fromBase64(INLINED_WASM));
}

/** @param {string} text */
export function fromBase64(text) {
  return fromLatin1(atob(text));
}

/** @param {string} url */
export function fromDataUrl(url) {
  const comma = url.indexOf(",");
  const body = url.slice(comma + 1).replace(/%([\da-f]{2})/gi, (_, hex) => String.fromCharCode(parseInt(hex, 16)));
  return /;\s*base64\s*$/i.test(url.slice(0, comma)) ? fromBase64(body) : fromLatin1(body);
}

/** @param {string} text */
function fromLatin1(text) {
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  return bytes;
}
