// A script that logs a digest of each Math function's results. math.json has what the reference logged.
/* global ob */

const FUNCTIONS =
  "acos acosh asin asinh atan atan2 atanh cbrt cos cosh exp expm1 fround hypot log log10 log1p log2 pow round sin sinh sqrt tan tanh";
const SAMPLES = 2000;
const EDGES = [0, -0, 1, -1, 0.5, 2, 1e-20, 5e-324, 709.9, -709, -745, 1e300, Infinity, -Infinity, NaN];

const view = new DataView(new ArrayBuffer(8));
const digests = {};
for (const name of FUNCTIONS.split(" ")) {
  let state = 1;
  let digest = 0;
  const unit = () => (state = (state * 48271) % 2147483647) / 2147483647;
  const draw = () => (unit() - 0.3) * [1, 3, 40, 1100][Math.floor(unit() * 4)];
  const add = (a, b) => {
    const result = Math[name](a, b);
    view.setFloat64(0, Number.isNaN(result) ? 12345 : result);
    digest = Math.imul(Math.imul(digest, 31) ^ view.getInt32(0), 16777619) ^ view.getInt32(4);
  };
  for (const a of EDGES) for (const b of EDGES) add(a, b);
  for (let i = 0; i < SAMPLES; i++) add(draw(), draw());
  digests[name] = digest;
}
ob.log(digests);
