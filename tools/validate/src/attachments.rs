//! The ten types of attachment.

use openbone_runtime::js;

use super::Code;
use super::cursor::{At, Quoted};
use super::index::Index;
use super::skeleton::BLEND_MODES;

const TYPES: &[&str] = &[
    "region",
    "mesh",
    "shape",
    "boundingBox",
    "point",
    "clipping",
    "path",
    "sequence",
    "particles",
    "text",
];
const RECTANGLE: &[&str] = &["x", "y", "width", "height"];

pub(super) fn check(attachment: &At<'_, '_>, slot: &str, index: &Index<'_>) {
    attachment.expected("name").text();
    match attachment.required("type").word(TYPES) {
        Some("region") => {
            index.images.resolve(&attachment.required("image"));
            quad(attachment);
        }
        Some("mesh") => mesh(attachment, slot, index),
        Some("shape") => shape(attachment),
        Some("boundingBox") => {
            vertices(attachment, index);
            attachment.optional("color").editor_color();
        }
        Some("point") => attachment.required_numbers(&["x", "y", "rotation"]),
        Some("clipping") => {
            polygon(&attachment.required("vertices"));
            index.slots.resolve(&attachment.optional("end"));
        }
        Some("path") => path(attachment, index),
        Some("sequence") => sequence(attachment, index),
        Some("particles") => particles(attachment, index),
        Some("text") => text(attachment, index),
        _ => {}
    }
}

fn quad(attachment: &At<'_, '_>) {
    attachment.required_numbers(&["x", "y", "rotation", "scaleX", "scaleY", "width", "height"]);
    attachment.optional_numbers(&["skewX", "skewY"]);
    attachment.required("color").color();
}

fn polygon(points: &At<'_, '_>) {
    if let Some(count @ ..3) = points.points() {
        points.warn(
            Code::WrongLength,
            format_args!("a polygon needs 3 points, and this has {count}"),
        );
    }
}

/// Checks `vertices` and `weights`, and gives the number of vertices.
fn vertices(attachment: &At<'_, '_>, index: &Index<'_>) -> Option<usize> {
    let count = attachment.required("vertices").points();
    let weights = attachment.optional("weights");
    let weighted = weights.each(|vertex| {
        vertex.each(|influence| {
            index.bones.resolve(&influence.required("bone"));
            influence.required_numbers(&["x", "y", "weight"]);
        });
    });
    check_one_per_vertex(&weights, weighted, count);
    count
}

fn check_one_per_vertex(list: &At<'_, '_>, found: Option<usize>, vertices: Option<usize>) {
    if let (Some(found), Some(vertices)) = (found, vertices)
        && found != vertices
    {
        list.error(
            Code::WrongLength,
            format_args!("this covers {found} vertices, and there are {vertices}"),
        );
    }
}

fn mesh(mesh: &At<'_, '_>, slot: &str, index: &Index<'_>) {
    index.images.resolve(&mesh.required("image"));
    mesh.required("color").color();
    let count = vertices(mesh, index);
    let uvs = mesh.required("uvs");
    check_one_per_vertex(&uvs, uvs.points(), count);

    let check_below = |field: &At<'_, '_>, beyond: usize| {
        if let (Some(value), Some(count)) = (field.number(), count)
            && (value.fract() != 0.0 || value < 0.0 || value >= (count + beyond) as f64)
        {
            field.error(
                Code::IndexOutOfRange,
                format_args!("{value} is out of range for a mesh of {count} vertices"),
            );
        }
    };
    let triangles = mesh.required("triangles");
    if let Some(len) = triangles.each(|vertex| check_below(vertex, 0)).filter(|len| len % 3 != 0) {
        triangles.error(
            Code::WrongLength,
            format_args!("expected 3 indices a triangle, found {len} in all"),
        );
    }
    check_below(&mesh.expected("hull"), 1);

    let linked = mesh.optional("linked");
    let other_slot = linked.optional("slot");
    let parent_slot =
        if other_slot.raw().is_null() { Some(slot) } else { index.slot_id(&other_slot) };
    index.attachment(parent_slot, &linked.required("mesh"));
    index.skins.resolve(&linked.optional("skin"));
}

fn shape(shape: &At<'_, '_>) {
    shape.required_numbers(&["x", "y", "rotation"]);
    match shape.required("shape").word(&["rect", "ellipse", "polygon"]) {
        Some("polygon") => polygon(&shape.required("points")),
        _ => shape.required_numbers(&["width", "height"]),
    }
    shape.optional_numbers(&["radius", "strokeWidth"]);
    shape.required("fill").color();
    shape.optional("stroke").color();
}

fn path(path: &At<'_, '_>, index: &Index<'_>) {
    if let Some(count) = vertices(path, index).filter(|count| count % 3 != 0) {
        let message = format_args!("expected 3 vertices a knot, found {count} in all");
        path.optional("vertices").error(Code::WrongLength, message);
    }
    path.optional("color").editor_color();
    path.expected("closed").flag();
}

fn sequence(sequence: &At<'_, '_>, index: &Index<'_>) {
    quad(sequence);
    sequence.required_numbers(&["fps", "offset"]);
    sequence.required("mode").word(&["loop", "once", "pingPong", "holdLast"]);
    index.inputs.resolve(&sequence.optional("input"));
    sequence.required("frames").each(|frame| {
        index.images.resolve(&frame.required("image"));
        frame.optional("rect").required_numbers(RECTANGLE);
        frame.optional("trim").required_numbers(&["x", "y", "sourceWidth", "sourceHeight"]);
    });
}

/// Every field of an emitter has a default.
fn particles(emitter: &At<'_, '_>, index: &Index<'_>) {
    emitter.each_field(|key, field| {
        if field.raw().is_null() && key != "image" {
            field.warn(Code::WrongType, "null does not mean the default: leave the field out");
        }
    });
    emitter.optional_flags(&["emitting", "loop", "prewarm"]);
    emitter.optional_numbers(RECTANGLE);
    emitter.optional_numbers(&["rate", "maxParticles", "duration", "rotation", "angle", "radius"]);
    emitter.optional_numbers(&["gravity", "drag", "stretch", "seed"]);
    for range in [
        "lifetime",
        "speed",
        "startSize",
        "endSize",
        "startRotation",
        "endRotation",
        "angularVelocity",
    ] {
        let range = emitter.optional(range);
        if let Some(only) = range.raw().as_number() {
            let message =
                format_args!("a single number plays as no value at all: write [{only}, {only}]");
            range.error(Code::WrongType, message);
        } else {
            range.tuple(2);
        }
    }
    emitter.optional("bursts").each(|burst| {
        burst.required("time").number();
        let count = burst.required("count");
        if count.number().is_some_and(|count| count < 0.0) {
            count
                .warn(Code::NotPortable, "a negative count lets the reference exceed maxParticles");
        }
    });
    emitter.optional("colors").each(|stop| {
        stop.required("t").number();
        stop.required("color").color();
    });
    emitter.optional("shape").word(&["point", "circle", "box", "cone"]);
    emitter.optional("space").word(&["world", "local"]);
    emitter.optional("blend").word(BLEND_MODES);
    if emitter.optional("look").word(&["circle", "square", "spark", "image"]) == Some("image") {
        index.images.resolve(&emitter.required("image"));
    }
}

fn text(text: &At<'_, '_>, index: &Index<'_>) {
    text.required_numbers(&["x", "y", "rotation", "width", "height", "size"]);
    let weight = text.expected("weight");
    match weight.raw().as_str() {
        Some(word) => weight.warn(
            Code::WrongType,
            format_args!(
                "{} plays as in CSS, but the format wants a number from 100 to 900",
                Quoted(word)
            ),
        ),
        None => _ = weight.number(),
    }
    text.expected("font").text();
    text.expected("align").word(&["left", "center", "right"]);
    text.required("color").color();
    text.optional("outline").color();
    text.optional("outlineWidth").number();

    let field = text.required("text");
    let template = field.text().unwrap_or_default().replace("{{", "");
    for (placeholder, _) in template.split('{').skip(1).filter_map(|rest| rest.split_once('}')) {
        let (name, pattern) = placeholder.split_once(':').unwrap_or((placeholder, ""));
        let name = js::trim(name);
        let places = |after: &str| after.len() - after.trim_start_matches(['0', '#']).len();
        if pattern.split('.').skip(1).any(|after| places(after) > js::MAX_DIGITS) {
            field.warn(
                Code::NotPortable,
                "the reference throws on a pattern with over 100 decimals",
            );
        }
        if !name.is_empty() && !index.inputs.has_id_or_name(name) {
            let name = Quoted(name);
            field.warn(
                Code::DanglingReference,
                format_args!("no input is named {name}, so the braces will show"),
            );
        }
    }
}
