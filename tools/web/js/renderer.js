// Makes the passes of src/scene.rs with WebGL 2. Every colour is premultiplied.

import { Textures } from "./textures.js";
import { compose } from "./view.js";

/** @import { Matrix, Picture, Rgba, Scene, Style } from "./types.js" */

const VERTEX_SHADER = `#version 300 es
uniform mat2x3 transform;
layout(location = 0) in vec2 position;
layout(location = 1) in vec2 vertexUv;
layout(location = 2) in vec4 vertexLight;
layout(location = 3) in vec4 vertexDark;
layout(location = 4) in vec4 vertexWindow;
out vec2 uv;
flat out vec4 light, dark, window;
void main() {
  gl_Position = vec4(vec3(position, 1) * transform, 0, 1);
  uv = vertexUv; light = vertexLight; dark = vertexDark; window = vertexWindow;
}`;

const FRAGMENT_SHADER = `#version 300 es
precision highp float;
uniform sampler2D image;
uniform bool isPixelated;
in vec2 uv;
flat in vec4 light, dark, window;
out vec4 color;
void main() {
  // An image of an atlas repeats its edge for one texel, and is clear beyond.
  vec2 texelSize = 1.0 / vec2(textureSize(image, 0));
  vec2 inside = min(max(uv, window.xy + texelSize / 2.0), window.zw - texelSize / 2.0);
  vec2 shown = clamp(2.0 - abs(uv - inside) / texelSize, 0.0, 1.0);
  if (isPixelated) shown = step(0.5, shown);
  vec4 texel = textureGrad(image, inside, dFdx(uv), dFdy(uv)) * shown.x * shown.y;
  color = texel * light + vec4(max(texel.a - texel.rgb, 0.0) * dark.rgb, 0);
}`;

/** The fields of scene.rs's `Vertex`: components, type and offset. */
const ATTRIBUTES = /** @type {const} */ ([
  [2, "FLOAT", 0],
  [2, "FLOAT", 8],
  [4, "UNSIGNED_BYTE", 16],
  [4, "UNSIGNED_BYTE", 20],
  [4, "FLOAT", 24],
]);
const VERTEX_BYTES = 40;

/** For each draw, the factors of the source's colour, the target's colour, and then of their alphas. */
const BLENDS = /** @type {const} */ ({
  normal: [["ONE", "ONE_MINUS_SRC_ALPHA", "ONE", "ONE_MINUS_SRC_ALPHA"]],
  additive: [["ONE", "ONE", "ONE", "ONE"]],
  screen: [["ONE", "ONE_MINUS_SRC_COLOR", "ONE", "ONE_MINUS_SRC_ALPHA"]],
  // S·D + D·(1 − Sa), and then S·(1 − Da), which keeps the source where nothing is below it.
  multiply: [
    ["DST_COLOR", "ONE_MINUS_SRC_ALPHA", "ZERO", "ONE"],
    ["ONE_MINUS_DST_ALPHA", "ONE", "ONE_MINUS_DST_ALPHA", "ONE"],
  ],
});

/** The bits of the stencil buffer: inside the mask, and a count of windings. */
const MASK = 0x80;
const WINDINGS = 0x7f;

/** All that lives in a WebGL context. After the context was lost, make a new one. */
export class Renderer {
  #gl;
  #textures;
  #transform;
  #isPixelated;
  #pictures;

  /**
   * @param {WebGL2RenderingContext} gl With a stencil buffer.
   * @param {Picture[]} pictures
   */
  constructor(gl, pictures) {
    this.#gl = gl;
    this.#pictures = pictures;
    this.#textures = new Textures(gl, pictures);
    const program = link(gl);
    gl.useProgram(program);
    this.#transform = gl.getUniformLocation(program, "transform");
    this.#isPixelated = gl.getUniformLocation(program, "isPixelated");
    gl.bindBuffer(gl.ARRAY_BUFFER, gl.createBuffer());
    gl.bindBuffer(gl.ELEMENT_ARRAY_BUFFER, gl.createBuffer());
    ATTRIBUTES.forEach(([size, type, offset], location) => {
      gl.enableVertexAttribArray(location);
      gl.vertexAttribPointer(location, size, gl[type], type === "UNSIGNED_BYTE", VERTEX_BYTES, offset);
    });
    gl.enable(gl.BLEND);
    gl.enable(gl.STENCIL_TEST);
  }

  /**
   * @param {Scene} scene
   * @param {Matrix} view
   * @param {Rgba} background With straight alpha.
   */
  draw(scene, view, [r, g, b, a]) {
    const gl = this.#gl;
    gl.viewport(0, 0, gl.drawingBufferWidth, gl.drawingBufferHeight);
    gl.colorMask(true, true, true, true);
    gl.stencilMask(MASK | WINDINGS);
    gl.clearColor(r * a, g * a, b * a, a);
    gl.clear(gl.COLOR_BUFFER_BIT | gl.STENCIL_BUFFER_BIT);
    gl.bufferData(gl.ARRAY_BUFFER, scene.vertices, gl.STREAM_DRAW);
    gl.bufferData(gl.ELEMENT_ARRAY_BUFFER, scene.indices, gl.STREAM_DRAW);

    let [start, isMasked] = [0, false];
    for (const { style, end } of scene.passes) {
      if (style.role === "unmask") {
        gl.stencilMask(MASK);
        gl.clear(gl.STENCIL_BUFFER_BIT);
      } else if (end > start && this.#bind(style, view)) {
        BLENDS[style.blend].forEach(([rgb, rgbBelow, alpha, alphaBelow], index, draws) => {
          gl.blendFuncSeparate(gl[rgb], gl[rgbBelow], gl[alpha], gl[alphaBelow]);
          this.#setStencil(style.role, isMasked, index === draws.length - 1);
          gl.drawElements(gl.TRIANGLES, end - start, gl.UNSIGNED_INT, start * 4);
        });
      }
      if (style.role === "mask" || style.role === "unmask") isMasked = style.role === "mask";
      start = end;
    }
    this.#textures.endFrame();
  }

  /**
   * Sets the texture and the transform, and tells whether there is anything to draw.
   * @param {Style} style
   * @param {Matrix} view
   */
  #bind({ texture, text }, view) {
    const gl = this.#gl;
    let [image, transform] = [this.#textures.image(texture), view];
    if (text) {
      const box = compose(view, text.matrix);
      const [x, y] = [gl.drawingBufferWidth / 2, gl.drawingBufferHeight / 2];
      const density = Math.max(Math.hypot(box[0] * x, box[2] * y), Math.hypot(box[1] * x, box[3] * y));
      const lettering = this.#textures.text(text.look, density);
      if (!lettering) return false;
      [image, transform] = [lettering.texture, compose(box, lettering.place)];
    }
    const [a, b, c, d, x, y] = transform;
    gl.uniformMatrix2x3fv(this.#transform, false, [a, b, x, c, d, y]);
    gl.uniform1i(this.#isPixelated, Number(this.#pictures[texture ?? -1]?.texture.magFilter === "NEAREST"));
    gl.bindTexture(gl.TEXTURE_2D, image);
    return true;
  }

  /**
   * @param {Style["role"]} role
   * @param {boolean} isMasked
   * @param {boolean} isLastDraw
   */
  #setStencil(role, isMasked, isLastDraw) {
    const gl = this.#gl;
    const paints = role === "paint" || role === "fill";
    gl.colorMask(paints, paints, paints, paints);
    gl.stencilMask(role === "mask" ? MASK | WINDINGS : WINDINGS);
    if (role === "paint" || role === "wind") gl.stencilFunc(isMasked ? gl.EQUAL : gl.ALWAYS, MASK, MASK);
    else gl.stencilFunc(gl.NOTEQUAL, MASK, WINDINGS);
    if (role === "wind") {
      gl.stencilOpSeparate(gl.FRONT, gl.KEEP, gl.KEEP, gl.INCR_WRAP);
      gl.stencilOpSeparate(gl.BACK, gl.KEEP, gl.KEEP, gl.DECR_WRAP);
    } else {
      gl.stencilOp(gl.KEEP, gl.KEEP, role !== "paint" && isLastDraw ? gl.REPLACE : gl.KEEP);
    }
  }
}

/** @param {WebGL2RenderingContext} gl */
function link(gl) {
  const program = gl.createProgram();
  let log = "";
  for (const type of [gl.VERTEX_SHADER, gl.FRAGMENT_SHADER]) {
    const shader = gl.createShader(type);
    if (!shader) continue;
    gl.shaderSource(shader, type === gl.VERTEX_SHADER ? VERTEX_SHADER : FRAGMENT_SHADER);
    gl.compileShader(shader);
    gl.attachShader(program, shader);
    log += gl.getShaderInfoLog(shader) ?? "";
  }
  gl.linkProgram(program);
  if (!gl.getProgramParameter(program, gl.LINK_STATUS) && !gl.isContextLost()) {
    throw new Error(`WebGL refuses the player's shaders: ${log}${gl.getProgramInfoLog(program)}`);
  }
  return program;
}
