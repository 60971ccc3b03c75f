//! Takes a sample of our runtime, with its fields in the order that recordings have.

use openbone_runtime::{
    AudioCommand, BoundingBoxes, Color, DrawItem, Event, InputValue, Instance, Report,
    ScriptFailures, ScriptHost, Text, Verbatim,
};
use openbone_session::{Json, Queries};
use serde_json::Value;

/// What an instance has told since the last sample. It keeps only so much for a host, so this collects at every step.
#[derive(Default)]
pub(crate) struct Heard {
    events: Vec<Event>,
    audio: Vec<AudioCommand>,
    reports: Vec<Report>,
    /// Those of the texts in the events and reports.
    bytes: usize,
    /// What the instance left out, without which a sample would be wrong.
    pub dropped: Option<String>,
    /// These go on from sample to sample.
    pub failures: ScriptFailures,
}

impl Heard {
    pub(crate) fn collect<H: ScriptHost>(&mut self, instance: &mut Instance<H>) {
        for event in instance.drain_events() {
            self.bytes += event.name.len() + event.string.len();
            self.events.push(event);
        }
        self.audio.extend(instance.drain_audio());
        for report in instance.drain_reports() {
            self.bytes += match &report {
                Report::Dropped { what, limit, .. } => {
                    self.dropped = Some(format!("the {what} are {limit}"));
                    continue;
                }
                Report::Log { args, .. } => args.iter().map(weight).sum(),
                Report::InputChange { value: InputValue::Text(text), .. } => text.len(),
                _ => 0,
            };
            self.failures.note(&report);
            self.reports.push(report);
        }
    }

    pub(crate) fn count(&self) -> usize {
        self.events.len() + self.audio.len() + self.reports.len() + self.bytes / 256
    }
}

/// About the bytes that a value takes.
fn weight(value: &Value) -> usize {
    size_of::<Value>()
        + match value {
            Value::String(text) => text.len(),
            Value::Array(items) => items.iter().map(weight).sum(),
            Value::Object(fields) => fields.iter().map(|(key, it)| key.len() + weight(it)).sum(),
            _ => 0,
        }
}

pub(crate) fn take<H: ScriptHost>(
    instance: &mut Instance<H>,
    heard: &mut Heard,
    detail: bool,
    queries: Option<(&Queries, &[BoundingBoxes])>,
) -> Json {
    let bones = instance.bones().map(|bone| numbers(&bone.world.to_array())).collect();
    let slots = instance.slots().map(|slot| {
        Json::List(vec![slot.attachment.into(), rgba(slot.color), slot.dark.map(rgb).into()])
    });
    let slots = slots.collect();
    let list = instance.draw_list();
    let draw = list.iter().map(|item| draw_item(&item, detail)).collect();
    let masks = list.masks().map(|mask| {
        Json::object([("vertices", floats(mask.vertices)), ("indices", numbers(mask.indices))])
    });
    let masks = masks.collect();
    heard.collect(instance);
    let events = heard.events.drain(..).map(event).collect();
    let audio = heard.audio.drain(..).map(audio_command).collect();
    let reports = heard.reports.drain(..).map(report).collect();
    heard.bytes = 0;

    let mut fields = vec![
        ("bones", bones),
        ("slots", slots),
        ("draw", draw),
        ("events", events),
        ("audio", audio),
    ];
    fields.extend(instance.active_states().map(|layers| ("states", states(layers))));
    fields.extend(queries.map(|(queries, others)| ("bounds", bounds(instance, queries, others))));
    if detail {
        fields.extend([("masks", masks), ("reports", reports)]);
    }
    Json::object(fields)
}

fn draw_item(item: &DrawItem<'_>, detail: bool) -> Json {
    let mut fields = vec![
        ("slot", item.slot_name().into()),
        ("attachment", item.attachment_name().into()),
        ("type", item.kind().as_str().into()),
        ("blend", item.blend().as_str().into()),
        ("texture", item.texture().map(|texture| &*texture.id).into()),
        ("vertices", floats(item.vertices())),
        ("uvs", floats(item.uvs())),
        ("indices", numbers(item.indices())),
        ("color", rgba(item.color())),
    ];
    fields.extend(item.dark().map(|dark| ("dark", rgb(dark))));
    fields.extend(item.vertex_colors().map(|colors| ("colors", floats(colors))));
    fields.extend(item.mask().map(|mask| ("clip", mask.into())));
    fields.extend(item.text().map(|text| ("text", text.content.into())));
    if detail {
        let stroke = item.stroke().map(|stroke| {
            Json::object([("color", rgba(stroke.color)), ("width", number(stroke.width))])
        });
        fields.extend(stroke.map(|stroke| ("stroke", stroke)));
        fields.extend(item.text().map(|text| ("style", style(&text))));
    }
    let mut drawn = Json::object(fields);
    item.verbatim().for_each(|part| restore(&mut drawn, part));
    drawn
}

/// Puts the reference's value in place of the one that a renderer gets.
fn restore(item: &mut Json, part: &Verbatim) {
    let (pointer, value) = match part {
        Verbatim::LoneCoordinate => {
            if let Some(Json::Numbers(vertices)) = field_at(item, "/vertices") {
                vertices.push(f64::NAN);
            }
            return;
        }
        Verbatim::Uvs(uvs) => ("/uvs", numbers(uvs)),
        Verbatim::Indices(indices) => ("/indices", numbers(indices)),
        Verbatim::Field(pointer, value) => (*pointer, value.into()),
    };
    if let Some(field) = field_at(item, pointer) {
        *field = value;
    }
}

/// Follows a JSON pointer through objects.
fn field_at<'a>(item: &'a mut Json, pointer: &str) -> Option<&'a mut Json> {
    pointer.split('/').skip(1).try_fold(item, |parent, key| parent.fields_mut()?.get_mut(key))
}

fn style(text: &Text<'_>) -> Json {
    let style = text.style;
    Json::object([
        ("font", (*style.font).into()),
        ("size", number(style.size)),
        ("weight", number(style.weight)),
        ("align", style.align.as_str().into()),
        ("width", number(style.width)),
        ("height", number(style.height)),
        ("fill", rgba(style.fill)),
        ("outline", style.outline.map(rgba).into()),
        ("outlineWidth", number(style.outline_width)),
        ("matrix", numbers(&text.matrix.to_array())),
    ])
}

fn event(event: Event) -> Json {
    Json::object([
        ("name", (*event.name).into()),
        ("time", number(event.time)),
        ("int", number(event.int)),
        ("float", number(event.float)),
        ("string", (*event.string).into()),
    ])
}

fn audio_command(command: AudioCommand) -> Json {
    let id = |voice| ("id", format!("{voice:?}").as_str().into());
    match command {
        AudioCommand::Play(play) => Json::object([
            ("type", "play".into()),
            id(play.voice),
            ("sound", (*play.sound).into()),
            ("asset", (*play.asset).into()),
            ("bus", play.bus.as_deref().into()),
            ("volume", number(play.volume)),
            ("rate", number(play.rate)),
            ("loop", play.looping.into()),
            ("fadeIn", number(play.fade_in)),
            ("source", play.source.to_string().as_str().into()),
        ]),
        AudioCommand::Stop { voice, fade } => {
            Json::object([("type", "stop".into()), id(voice), ("fade", number(fade))])
        }
        AudioCommand::Fade { voice, volume, duration } => Json::object([
            ("type", "fade".into()),
            id(voice),
            ("volume", number(volume)),
            ("duration", number(duration)),
        ]),
        AudioCommand::Mix { bus, muted } => Json::object([
            ("type", "mix".into()),
            ("bus", bus.as_deref().into()),
            ("muted", muted.into()),
        ]),
        other => unknown(other),
    }
}

fn report(report: Report) -> Json {
    match report {
        Report::StateChange { layer, from, to, .. } => Json::object([
            ("type", "stateChange".into()),
            ("layer", (*layer).into()),
            ("from", from.as_deref().into()),
            ("to", (*to).into()),
        ]),
        Report::InputChange { name, value, .. } => {
            let value = match value {
                InputValue::Bool(flag) => flag.into(),
                InputValue::Number(value) => number(value),
                InputValue::Text(text) => (*text).into(),
                other => unknown(other),
            };
            Json::object([
                ("type", "inputChange".into()),
                ("name", (*name).into()),
                ("value", value),
            ])
        }
        Report::Log { args, .. } => {
            Json::object([("type", "log".into()), ("args", args.iter().collect())])
        }
        Report::Error { .. } => Json::object([("type", "error".into())]),
        other => unknown(other),
    }
}

/// No recording has a kind that is newer than this code, so it shows as a difference.
fn unknown(kind: impl std::fmt::Debug) -> Json {
    format!("{kind:?}").as_str().into()
}

fn states<'a>(layers: impl Iterator<Item = (&'a str, Option<&'a str>)>) -> Json {
    let mut layers: Vec<_> = layers.map(|(layer, state)| (layer, state.into())).collect();
    // A JavaScript object lists the keys that are array indices first.
    layers.sort_by_key(|&(layer, _)| {
        layer.parse().ok().filter(|i: &u32| i.to_string() == layer).unwrap_or(u32::MAX)
    });
    Json::object(layers)
}

fn bounds<H: ScriptHost>(
    instance: &Instance<H>,
    queries: &Queries,
    others: &[BoundingBoxes],
) -> Json {
    let (rig, mine) = (instance.rig(), instance.bounding_boxes());
    let boxes = mine.boxes().iter().map(|it| {
        Json::object([
            ("slot", (*rig.slots()[it.slot.index()].name).into()),
            ("attachment", (*it.attachment).into()),
            ("vertices", floats(&it.vertices)),
        ])
    });
    let aabb = mine.aabb();
    let points = queries.points.iter().map(|&[x, y]| mine.containing(x, y).collect::<Json>());
    let segments = queries
        .segments
        .iter()
        .map(|&[a, b, c, d]| mine.touching_segment([a, b], [c, d]).collect::<Json>());
    let aabbs = queries.aabbs.iter().map(|&[min_x, min_y, max_x, max_y]| {
        aabb.is_some_and(|aabb| {
            aabb.intersects(&openbone_runtime::Aabb { min_x, min_y, max_x, max_y })
        })
    });
    Json::object([
        ("boxes", boxes.collect()),
        (
            "aabb",
            aabb.map(|aabb| numbers(&[aabb.min_x, aabb.min_y, aabb.max_x, aabb.max_y])).into(),
        ),
        ("points", points.collect()),
        ("segments", segments.collect()),
        ("aabbs", aabbs.collect()),
        (
            "others",
            others
                .iter()
                .map(|theirs| mine.first_overlap(theirs).map(|(a, b)| Json::from_iter([a, b])))
                .collect(),
        ),
    ])
}

fn number(value: f64) -> Json {
    Json::Number(value)
}

fn numbers<T: Copy + Into<f64>>(values: &[T]) -> Json {
    Json::Numbers(values.iter().map(|&value| value.into()).collect())
}

fn floats<const N: usize>(values: &[[f32; N]]) -> Json {
    numbers(values.as_flattened())
}

fn rgba(color: Color) -> Json {
    numbers(&color.to_array())
}

fn rgb(color: Color) -> Json {
    numbers(&color.to_array()[..3])
}
