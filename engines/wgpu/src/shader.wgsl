// The one shader of a scene (docs/scene.md). Every colour is premultiplied.

struct Page {
    size: vec2f,
    // 1 where the filter for drawing it larger is the nearest pixel.
    is_pixelated: f32,
    padding: f32,
}

@group(0) @binding(0) var<uniform> clip_from_world: mat4x4f;
@group(1) @binding(0) var image: texture_2d<f32>;
@group(1) @binding(1) var image_sampler: sampler;
@group(1) @binding(2) var<uniform> page: Page;

struct Vertex {
    @location(0) position: vec2f,
    @location(1) uv: vec2f,
    @location(2) light: vec4f,
    // The fourth is 1 for a letter, which ignores the image and so can join any batch.
    @location(3) dark: vec4f,
    @location(4) window: vec4f,
    @location(5) z: f32,
}

struct Fragment {
    @builtin(position) position: vec4f,
    @location(0) uv: vec2f,
    @location(1) light: vec4f,
    @location(2) dark: vec4f,
    @location(3) bounds: vec4f,
}

@vertex
fn vertex(in: Vertex) -> Fragment {
    let low = min(round(in.window.xy * page.size), page.size - 1.0);
    let high = max(round(in.window.zw * page.size), low + 1.0);
    let window = vec4(low + 0.5, high - 0.5) / page.size.xyxy;
    let bounds = select(window, vec4(-1e9, -1e9, 1e9, 1e9), in.window.zwzw == vec4(0.0));
    return Fragment(clip_from_world * vec4(in.position, in.z, 1.0), in.uv, in.light, in.dark, bounds);
}

fn color(in: Fragment) -> vec4f {
    let inside = min(max(in.uv, in.bounds.xy), in.bounds.zw);
    let faded = saturate(2.0 - abs(in.uv - inside) * page.size);
    let shown = mix(faded, step(vec2(0.5), faded), page.is_pixelated);
    let sampled = textureSampleGrad(image, image_sampler, inside, dpdx(in.uv), dpdy(in.uv));
    let texel = mix(sampled * shown.x * shown.y, vec4(1.0), in.dark.a);
    return texel * in.light + max(texel.a - texel, vec4(0.0)) * in.dark;
}

// What a colour was multiplied by. On a premultiplied page, a glow can be brighter than its alpha.
fn weight(color: vec4f) -> f32 {
    return max(max(color.a, 1e-6), max(color.r, max(color.g, color.b)));
}

fn light_of(srgb: vec3f) -> vec3f {
    return select(pow((srgb + 0.055) / 1.055, vec3(2.4)), srgb / 12.92, srgb <= vec3(0.04045));
}

@fragment
fn to_srgb(in: Fragment) -> @location(0) vec4f {
    return color(in);
}

@fragment
fn to_linear(in: Fragment) -> @location(0) vec4f {
    let srgb = color(in);
    return vec4(light_of(srgb.rgb / weight(srgb)) * weight(srgb), srgb.a);
}

@fragment
fn to_oklab(in: Fragment) -> @location(0) vec4f {
    let srgb = color(in);
    let cones = light_of(srgb.rgb / weight(srgb)) * mat3x3f(
        0.4122214708, 0.5363325363, 0.0514459929,
        0.2119034982, 0.6806995451, 0.1073969566,
        0.0883024619, 0.2817188376, 0.6299787005,
    );
    let lab = pow(max(cones, vec3(1e-12)), vec3(1.0 / 3.0)) * mat3x3f(
        0.2104542553, 0.7936177850, -0.0040720468,
        1.9779984951, -2.4285922050, 0.4505937099,
        0.0259040371, 0.7827717662, -0.8086757660,
    );
    return vec4(lab * weight(srgb), srgb.a);
}
