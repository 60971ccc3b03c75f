//! Writes a generated rig as the JSON of Spine 4.2.

use std::collections::HashMap;

use serde_json::{Value, json};

/// Each bone's index and setup pose, by id.
type Bones<'a> = HashMap<&'a Value, (usize, &'a Value)>;

/// The skeleton and its first animation, unless the document has something that no generated rig has.
pub fn translate(document: &Value) -> Option<Value> {
    let skeleton = &document["skeleton"];
    let list = |name: &str, fields: &[&str]| -> Value {
        skeleton[name].as_array().into_iter().flatten().map(|it| pick(it, fields)).collect()
    };
    let bones = skeleton["bones"].as_array()?.iter().enumerate();
    let bones: Bones<'_> = bones.map(|(index, bone)| (&bone["id"], (index, bone))).collect();
    let attachments = skeleton["skins"][0]["attachments"].as_object()?.iter();
    let attachments = attachments
        .map(|(slot, all)| Some((slot, json!({"part": attachment(&all["part"], &bones)?}))));
    let constraint = |name, fields: &[&str]| {
        list(name, &[&["name=id", "order", "bones", "target"], fields].concat())
    };
    Some(json!({
        "skeleton": {"spine": "4.2.00"},
        "bones": list("bones", &["name=id", "parent", "length", "x", "y", "rotation"]),
        "slots": list("slots", &["name=id", "bone", "attachment"]),
        "ik": constraint("ik", &["mix", "bendPositive"]),
        "transform": constraint("transform", &["mixRotate", "mixX=mixTranslate", "mixScaleX=mixScale", "mixShearY=mixShear"]),
        "path": constraint("path", &["positionMode", "spacingMode", "rotateMode", "position", "spacing"]),
        "skins": [{"name": "default", "attachments": attachments.collect::<Option<Value>>()?}],
        "animations": {document["animations"][0]["name"].as_str()?: animation(&document["animations"][0], &bones)?},
    }))
}

/// Copies fields, of which those that Spine names otherwise are given as `THEIRS=OURS`.
fn pick(from: &Value, fields: &[&str]) -> Value {
    let names = fields.iter().map(|&field| field.split_once('=').unwrap_or((field, field)));
    let present = names.filter(|(_, ours)| !from[ours].is_null());
    present.map(|(theirs, ours)| (theirs, from[ours].clone())).collect()
}

fn attachment(ours: &Value, bones: &Bones<'_>) -> Option<Value> {
    let region = ["x", "y", "rotation", "width", "height"];
    let mut theirs =
        pick(ours, &[&region[..], &["type", "vertices", "uvs", "triangles", "hull"]].concat());
    if ours["type"] == "path" {
        let points = ours["vertices"].as_array()?.len() / 2;
        theirs["vertexCount"] = points.into();
        // At constant speed Spine measures the curves itself, as we do.
        theirs["lengths"] = vec![0; points / 3].into();
    }
    if let Some(weights) = ours["weights"].as_array() {
        let mut numbers = Vec::new();
        for influences in weights {
            numbers.push(influences.as_array()?.len().into());
            for influence in influences.as_array()? {
                numbers.push(bones.get(&influence["bone"])?.0.into());
                numbers.extend(["x", "y", "weight"].map(|field| influence[field].clone()));
            }
        }
        theirs["vertices"] = Value::Array(numbers);
    }
    Some(theirs)
}

fn animation(ours: &Value, bones: &Bones<'_>) -> Option<Value> {
    let mut theirs = json!({});
    for timeline in ours["timelines"].as_array()? {
        let (id, property) = (timeline["id"].as_str()?, timeline["property"].as_str()?);
        // Spine keys rotation and translation as offsets from the setup pose.
        let setup = || bones.get(&timeline["id"])?.1[property].as_f64();
        let (path, field, offset): (&[&str], _, _) = match (timeline["target"].as_str()?, property)
        {
            ("bone", "rotation") => (&["bones", id, "rotate"], "value", setup()?),
            ("bone", "x") => (&["bones", id, "translatex"], "value", setup()?),
            ("bone", "y") => (&["bones", id, "translatey"], "value", setup()?),
            ("bone", "scaleX") => (&["bones", id, "scalex"], "value", 0.0),
            ("bone", "scaleY") => (&["bones", id, "scaley"], "value", 0.0),
            ("slot", "color") => (&["slots", id, "alpha"], "value", 0.0),
            ("ik", "mix") => (&["ik", id], "mix", 0.0),
            ("deform", _) => (&["attachments", "default", id, "part", "deform"], "vertices", 0.0),
            _ => return None,
        };
        *path.iter().fold(&mut theirs, |value, name| &mut value[name]) =
            keys(timeline["keys"].as_array()?, field, offset)?;
    }
    Some(theirs)
}

/// Spine's handles are times and values, where ours are fractions of the way to the next key.
fn keys(keys: &[Value], field: &str, offset: f64) -> Option<Value> {
    let value = |key: &Value| match &key["value"] {
        Value::String(color) => {
            Some(json!(f64::from(u8::from_str_radix(color.get(7..)?, 16).ok()?) / 255.0))
        }
        Value::Number(number) => Some(json!(number.as_f64()? - offset)),
        offsets => Some(offsets.clone()),
    };
    // Between two lists of offsets, a curve goes from 0 to 1.
    let point =
        |key: &Value, end| Some([key["time"].as_f64()?, value(key)?.as_f64().unwrap_or(end)]);
    let translate = |(index, key): (usize, &Value)| {
        let mut translated = json!({"time": key["time"], field: value(key)?});
        if let (Some(handles), Some(next)) = (key["curve"].as_array(), keys.get(index + 1)) {
            let (start, end) = (point(key, 0.0)?, point(next, 1.0)?);
            let place = |(i, handle): (usize, &Value)| {
                Some(start[i % 2] + handle.as_f64()? * (end[i % 2] - start[i % 2]))
            };
            translated["curve"] =
                handles.iter().enumerate().map(place).collect::<Option<Value>>()?;
        }
        Some(translated)
    };
    keys.iter().enumerate().map(translate).collect()
}
