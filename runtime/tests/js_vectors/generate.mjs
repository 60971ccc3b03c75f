// Prints vectors.json, which holds what V8 computes: `node generate.mjs > vectors.json`.
// It needs Node.js on x86-64, where V8 fuses no multiply and add. main.rs draws the same samples.

const SAMPLES = 5000;
const view = new DataView(new ArrayBuffer(8));
let state = 0;

/** Xorshift32. @returns {number} */
function word() {
  state ^= state << 13;
  state ^= state >>> 17;
  state ^= state << 5;
  return state >>> 0;
}

/** A double with a random sign and mantissa. @param {number} lowest @param {number} exponents @returns {number} */
function double(lowest, exponents) {
  const exponent = 1023 + lowest + (word() % exponents);
  view.setUint32(0, (word() & 0x800fffff) | (exponent << 20));
  view.setUint32(4, word());
  return view.getFloat64(0);
}

/** @type {Record<string, () => number>} */
const ranges = {
  ordinary: () => double(-6, 14),
  large: () => double(8, 50),
  any: () => double(-1023, 2047),
  degrees: () => ((word() % 14400) / 4 - 1800) * (Math.PI / 180),
  nearEighthTurns: () => (word() % 160) * (Math.PI / 4) + double(-56, 50),
  farQuarterTurns: () => (word() >>> (word() % 24)) * (Math.PI / 2),
  ties: () => ((word() % 200001) - 100000) / (1 << (word() % 12)),
};

/** @param {number} x @returns {number} */
const digits = (x) => (x >>> 0) % 100;

/** @type {Record<string, (a: number, b: number) => number | string>} */
const functions = {
  sin: Math.sin,
  cos: Math.cos,
  tan: Math.tan,
  acos: Math.acos,
  exp: Math.exp,
  round: Math.round,
  atan2: Math.atan2,
  hypot: Math.hypot,
  min: Math.min,
  max: Math.max,
  or: (a, b) => a || b,
  toUint32: (a) => a >>> 0,
  toString: (a) => String(a),
  toFixed: (a, b) => a.toFixed(digits(b)),
  toFixed2: (a) => a.toFixed(2),
  toPrecision: (a, b) => a.toPrecision(digits(b) + 1),
  toPrecision4: (a) => a.toPrecision(4),
};

/** Text that tells every double apart. @param {number | string} x @returns {string} */
const show = (x) => (Object.is(x, -0) ? "-0" : String(x));

/** FNV-1a over the results, each followed by a space. @param {(number | string)[]} results @returns {number} */
function digest(results) {
  let hash = 0x811c9dc5;
  for (const byte of new TextEncoder().encode(results.map((x) => `${show(x)} `).join(""))) {
    hash = Math.imul(hash ^ byte, 0x01000193);
  }
  return hash >>> 0;
}

const edges = [0, -0, 1, -1, 0.5, -0.5, 2.5, 0.49999999999999994, 5e-324, 1e-7, 1e21, 999.9999, Math.PI / 2, Math.PI];
edges.push(2 ** 52 + 1, 6381956970095103 * 2 ** 797, Number.MAX_VALUE, Infinity, -Infinity, NaN);

const texts = ["", " \n", "12", "\ufeff1.5\u2028", "\u00851", "+.5e1", "5.", ".", "-0", "1e", "1e999", "1_0", "1 2", "--1"];
texts.push("Infinity", "-Infinity", "+Infinity", "infinity", "inf", "nan", "0x", "0x1F", "-0X1f", "0o17", "0b12", "0b11");
texts.push("010", "fg", "g", "é", "+ff", "0x20000000000001", "0x200000000000010000000001", "f".repeat(257));

const lines = Object.entries(functions).map(([name, f]) => {
  const digests = Object.entries(ranges).map(([range, draw]) => {
    state = 0x9e3779b9;
    return [range, digest(Array.from({ length: SAMPLES }, () => f(draw(), draw())))];
  });
  const pairs = digest(edges.flatMap((a) => edges.map((b) => f(a, b))));
  const results = { edges: edges.map((a) => show(f(a, 3))), pairs, digests: Object.fromEntries(digests) };
  return `"${name}": ${JSON.stringify(results)}`;
});
const parsed = texts.map((text) => [text, show(Number(text)), show(parseInt(text, 16))]);

console.log(`{"madeBy": "Node.js ${process.version}", "samples": ${SAMPLES},
"edges": ${JSON.stringify(edges.map(show))},
"texts": ${JSON.stringify(parsed)},
"functions": {\n${lines.join(",\n")}\n}}`);
