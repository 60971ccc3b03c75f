//! The calls of `ob` that need no JSON.

/// A call of `ob` that has only a name and numbers, for [`ScriptApi::answer`](super::ScriptApi::answer).
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum ScriptRequest<'a> {
    /// `ob.time()`
    Time,
    /// `ob.pointer()`
    Pointer,
    /// `ob.input(name)`
    Input(&'a str),
    /// `ob.bone(name)`
    Bone(&'a str),
    /// `ob.setInput(name, value)` with a number.
    SetNumber(&'a str, f64),
    /// `ob.setInput(name, value)` with a boolean.
    SetBool(&'a str, bool),
    /// `ob.fire(name)`
    Fire(&'a str),
    /// `ob.setBone(name, values)`, with the values in the order of [`BoneProperty::NAMES`](crate::BoneProperty::NAMES).
    SetBone(&'a str, [Option<f64>; 7]),
}

impl ScriptRequest<'_> {
    /// The name of the method of `ob`.
    pub fn method(&self) -> &'static str {
        match self {
            Self::Time => "time",
            Self::Pointer => "pointer",
            Self::Input(_) => "input",
            Self::Bone(_) => "bone",
            Self::SetNumber(..) | Self::SetBool(..) => "setInput",
            Self::Fire(_) => "fire",
            Self::SetBone(..) => "setBone",
        }
    }
}

/// What a [`ScriptRequest`] gives the script. Its numbers are finite.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum ScriptReply {
    /// `undefined`
    Done,
    /// A number.
    Number(f64),
    /// A boolean.
    Bool(bool),
    /// An object with these members.
    #[allow(missing_docs, reason = "they are those of `ob.pointer()`")]
    Pointer { x: f64, y: f64, down: bool },
    /// An object with these values under the [`BONE_KEYS`](Self::BONE_KEYS).
    Bone([f64; 8]),
}

impl ScriptReply {
    /// The members of what `ob.bone` gives, in order.
    pub const BONE_KEYS: [&str; 8] =
        ["x", "y", "rotation", "scaleX", "scaleY", "worldX", "worldY", "worldRotation"];
}
