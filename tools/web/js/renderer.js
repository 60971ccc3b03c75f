// Draws a scene (docs/scene.md) with WebGL 2. Every colour is premultiplied.

import { Textures } from "./textures.js";
import { compose } from "./view.js";

/** @import { Blend, Look, Matrix, Pictures, Rgba, Scene } from "./types.js" */

// No varying is `flat`, which iOS emulates slowly or not at all. The corners of a triangle agree, so none needs to be.
const VERTEX_SHADER = `#version 300 es
uniform mat2x3 transform;
uniform sampler2D image;
layout(location = 0) in vec2 position;
layout(location = 1) in vec2 vertexUv;
layout(location = 2) in vec4 vertexLight;
layout(location = 3) in vec4 vertexDark;
layout(location = 4) in vec4 window;
out vec2 uv;
out vec4 light, dark, bounds;
void main() {
  gl_Position = vec4(vec3(position, 1) * transform, 0, 1);
  uv = vertexUv; light = vertexLight; dark = vertexDark;
  vec2 size = vec2(textureSize(image, 0));
  vec2 low = min(round(window.xy * size), size - 1.0), high = max(round(window.zw * size), low + 1.0);
  bounds = mix(vec4(low + 0.5, high - 0.5) / size.xyxy, vec4(-1e9, -1e9, 1e9, 1e9), equal(window.zwzw, vec4(0)));
}`;

const FRAGMENT_SHADER = `#version 300 es
precision highp float;
uniform sampler2D image;
uniform bool isPixelated;
in vec2 uv;
in vec4 light, dark, bounds;
out vec4 color;
void main() {
  vec2 inside = min(max(uv, bounds.xy), bounds.zw);
  vec2 shown = clamp(2.0 - abs(uv - inside) * vec2(textureSize(image, 0)), 0.0, 1.0);
  if (isPixelated) shown = step(0.5, shown);
  vec4 texel = textureGrad(image, inside, dFdx(uv), dFdy(uv)) * shown.x * shown.y;
  color = texel * light + max(texel.a - texel, 0.0) * dark;
}`;

/** The fields of a `Vertex`: components, type and offset. */
const ATTRIBUTES = /** @type {const} */ ([
  [2, "FLOAT", 0],
  [2, "FLOAT", 8],
  [4, "UNSIGNED_BYTE", 16],
  [4, "UNSIGNED_BYTE", 20],
  [4, "UNSIGNED_SHORT", 24],
]);
const VERTEX_BYTES = 32;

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

/** All that lives in a WebGL context. After the context was lost, make a new one. */
export class Renderer {
  #gl;
  #textures;
  #transform;
  #isPixelated;
  /** The unit square, on which a text's picture is drawn. */
  #square;

  /**
   * @param {WebGL2RenderingContext} gl With a stencil buffer.
   * @param {Pictures} pictures
   */
  constructor(gl, pictures) {
    this.#gl = gl;
    this.#textures = new Textures(gl, pictures);
    const program = link(gl);
    gl.useProgram(program);
    this.#transform = gl.getUniformLocation(program, "transform");
    this.#isPixelated = gl.getUniformLocation(program, "isPixelated");

    gl.bindVertexArray((this.#square = gl.createVertexArray()));
    gl.bindBuffer(gl.ARRAY_BUFFER, gl.createBuffer());
    gl.bufferData(gl.ARRAY_BUFFER, new Float32Array([0, 0, 1, 0, 0, 1, 1, 1]), gl.STATIC_DRAW);
    for (const location of [0, 1]) {
      gl.enableVertexAttribArray(location);
      gl.vertexAttribPointer(location, 2, gl.FLOAT, false, 0, 0);
    }

    gl.bindVertexArray(null);
    gl.bindBuffer(gl.ARRAY_BUFFER, gl.createBuffer());
    gl.bindBuffer(gl.ELEMENT_ARRAY_BUFFER, gl.createBuffer());
    ATTRIBUTES.forEach(([size, type, offset], location) => {
      gl.enableVertexAttribArray(location);
      gl.vertexAttribPointer(location, size, gl[type], type !== "FLOAT", VERTEX_BYTES, offset);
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
    gl.clearColor(r * a, g * a, b * a, a);
    gl.clear(gl.COLOR_BUFFER_BIT | gl.STENCIL_BUFFER_BIT);
    gl.bufferData(gl.ARRAY_BUFFER, scene.vertices, gl.STREAM_DRAW);
    gl.bufferData(gl.ELEMENT_ARRAY_BUFFER, scene.indices, gl.STREAM_DRAW);

    for (const step of scene.steps) {
      if (step[0] === "text") {
        this.#drawText(step[1], compose(view, step[2]), step[3], step[4]);
        continue;
      }
      const [kind, blend, start, count, texture] = step;
      const submit = () => gl.drawElements(gl.TRIANGLES, count, gl.UNSIGNED_INT, start * 4);
      if (kind === "draw") {
        this.#paint(this.#textures.image(texture), view, blend, submit);
      } else if (kind === "mask") {
        gl.colorMask(false, false, false, false);
        gl.stencilFunc(gl.ALWAYS, 1, 1);
        gl.stencilOp(gl.KEEP, gl.KEEP, gl.REPLACE);
        this.#paint(this.#textures.image(null), view, blend, submit);
        gl.colorMask(true, true, true, true);
        gl.stencilFunc(gl.EQUAL, 1, 1);
      } else {
        gl.clear(gl.STENCIL_BUFFER_BIT);
        gl.stencilFunc(gl.ALWAYS, 0, 1);
        gl.stencilOp(gl.KEEP, gl.KEEP, gl.KEEP);
      }
    }
    this.#textures.endFrame();
  }

  /**
   * @param {Blend} blend
   * @param {Matrix} box From the text's box to the canvas.
   * @param {Rgba} tint
   * @param {Look} look
   */
  #drawText(blend, box, tint, look) {
    const gl = this.#gl;
    const [x, y] = [gl.drawingBufferWidth / 2, gl.drawingBufferHeight / 2];
    const density = Math.max(Math.hypot(box[0] * x, box[2] * y), Math.hypot(box[1] * x, box[3] * y));
    const lettering = this.#textures.text(look, density);
    if (!lettering) return;
    gl.bindVertexArray(this.#square);
    gl.vertexAttrib4fv(2, tint);
    for (const location of [3, 4]) gl.vertexAttrib4f(location, 0, 0, 0, 0);
    this.#paint(lettering, compose(box, lettering.place), blend, () => gl.drawArrays(gl.TRIANGLE_STRIP, 0, 4));
    gl.bindVertexArray(null);
  }

  /**
   * @param {{ texture: WebGLTexture, isPixelated: boolean }} image
   * @param {Matrix} transform
   * @param {Blend} blend
   * @param {() => void} submit
   */
  #paint({ texture, isPixelated }, [a, b, c, d, x, y], blend, submit) {
    const gl = this.#gl;
    gl.uniformMatrix2x3fv(this.#transform, false, [a, b, x, c, d, y]);
    gl.uniform1i(this.#isPixelated, Number(isPixelated));
    gl.bindTexture(gl.TEXTURE_2D, texture);
    for (const [rgb, rgbBelow, alpha, alphaBelow] of BLENDS[blend]) {
      gl.blendFuncSeparate(gl[rgb], gl[rgbBelow], gl[alpha], gl[alphaBelow]);
      submit();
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
