// Decodes a document's images, fonts and sounds. Each is a `data:` URL, so nothing is ever requested.

import { fromDataUrl } from "./bytes.js";

/** @import { Runtime } from "./runtime.js" */
/** @import { Manifest, Pictures, Texture } from "./types.js" */

/** Sounds are decoded before any gesture, and so before the speakers' own rate is known. */
const SAMPLE_RATE = 48000;

/**
 * A file that fails is reported, and the rest plays without it.
 * @param {Runtime} runtime
 * @param {Manifest} manifest
 * @param {Map<string, string>} embedded A `data:` URL for each path in the document, and for each URL there that was converted.
 * @param {(message: string) => void} report
 */
export async function loadAssets(runtime, manifest, embedded, report) {
  /**
   * @template T
   * @param {string} what
   * @param {string} src
   * @param {(url: string) => Promise<T>} decode
   */
  async function load(what, src, decode) {
    const url = embedded.get(src) ?? (/^\s*data:/i.test(src) ? src : undefined);
    if (url === undefined) return void report(`${what}: ${JSON.stringify(src)} is not embedded in the page`);
    try {
      return await decode(url);
    } catch (error) {
      return void report(`${what}: this browser cannot decode it (${error})`);
    }
  }

  /** @type {Pictures} */
  const pictures = new Map();
  /** @type {ImageData | undefined} */
  let placeholder;
  /** @param {Texture} texture */
  const picture = async (texture) => {
    const image = texture.src && (await load(`image ${JSON.stringify(texture.name)}`, texture.src, decodeImage));
    const pixels = image || (texture.isParticleDot ? runtime.pixels("particleDot") : (placeholder ??= runtime.pixels("placeholder")));
    pictures.set(texture.index, { pixels, sampling: image ? texture : { ...texture, premultiplied: true } });
  };
  const fonts = manifest.fonts.map(({ family, src, weight, italic }) =>
    load(`font ${JSON.stringify(family)}`, src, async (url) => {
      const descriptors = { weight: String(weight), style: italic ? "italic" : "normal" };
      document.fonts.add(await new FontFace(family, fromDataUrl(url), descriptors).load());
    }),
  );
  /** @type {Map<string, AudioBuffer>} */
  const clips = new Map();
  const sounds = manifest.sounds.map(({ id, name, src }) =>
    load(`sound ${JSON.stringify(name)}`, src, async (url) => {
      clips.set(id, await new OfflineAudioContext(2, 1, SAMPLE_RATE).decodeAudioData(fromDataUrl(url).buffer));
    }),
  );
  await Promise.all([...manifest.textures.map(picture), ...fonts, ...sounds]);
  return { pictures, clips };
}

/**
 * @param {string} url
 * @returns {Promise<HTMLImageElement>}
 */
function decodeImage(url) {
  return new Promise((resolve, reject) => {
    const image = new Image();
    image.onload = () => resolve(image);
    image.onerror = () => reject(new Error("not an image"));
    image.src = url;
  });
}
