//! Hands the replies of `ob` to the engine.

use rquickjs::object::Property;
use rquickjs::{Ctx, IntoJs, Object, Value};

/// The value itself for a number or an object of numbers, which the engine's JSON parser is slow on. Otherwise the JSON.
pub(super) fn to_value<'js>(ctx: &Ctx<'js>, json: &str) -> rquickjs::Result<Value<'js>> {
    if let Some(number) = number(ctx, json) {
        return Ok(number);
    }
    let Some(members) = json.strip_prefix("{\"").and_then(|json| json.strip_suffix('}')) else {
        return json.into_js(ctx);
    };
    let object = Object::new(ctx.clone())?;
    for member in members.split(",\"") {
        let parts = member.split_once("\":").filter(|(key, _)| !key.contains('\\'));
        let Some((key, value)) = parts.and_then(|(key, value)| Some((key, number(ctx, value)?)))
        else {
            return json.into_js(ctx);
        };
        object.prop(key, Property::from(value).writable().enumerable().configurable())?;
    }
    Ok(object.into_value())
}

fn number<'js>(ctx: &Ctx<'js>, json: &str) -> Option<Value<'js>> {
    let number = json.parse::<f64>().ok().filter(|number| number.is_finite())?;
    Some(Value::new_float(ctx.clone(), number))
}
