//! How the common calls of `ob` cross without text where the engine's values are out of reach: as numbers in a mailbox.
//!
//! | Cell | In a letter | In its answer |
//! |---|---|---|
//! | 0 | The method's number in `prelude/ob.js` | 0 if it is declined, 2 for a boolean, else 1 |
//! | 1 | The number of the name | The first value |
//! | 2 | An input's value, or a bit for each later cell that is given | The second |
//! | 3 to 9 | 1 if that value is a boolean, or a bone's values | The others |
//!
//! `prelude/mail.js` is the other side.

use crate::{ScriptReply, ScriptRequest};

/// The memory of the prelude's `host.mail`.
pub type Mailbox = [f64; 10];

/// The names that one script has used. Any beyond this many go as JSON.
const MAX_NAMES: usize = 1024;
const FIRST_BONE_CELL: usize = 3;

/// The names that a script's letters refer to.
#[derive(Default)]
pub(super) struct Names(Vec<String>);

impl Names {
    /// Gives the name's number, if there is room for it.
    pub(super) fn add(&mut self, name: String) -> Option<usize> {
        let number = self.0.len();
        (number < MAX_NAMES).then(|| self.0.push(name)).map(|()| number)
    }

    pub(super) fn read(&self, mail: &Mailbox) -> Option<ScriptRequest<'_>> {
        let name = || self.0.get(mail[1] as usize).map(String::as_str);
        let given = |cell: usize| (mail[2] as u32 >> cell & 1 == 1).then(|| mail[cell]);
        Some(match mail[0] as u8 {
            0 => ScriptRequest::Time,
            1 => ScriptRequest::Pointer,
            2 => ScriptRequest::Input(name()?),
            3 => ScriptRequest::Bone(name()?),
            4 if mail[3] == 1.0 => ScriptRequest::SetBool(name()?, mail[2] == 1.0),
            4 => ScriptRequest::SetNumber(name()?, mail[2]),
            5 => ScriptRequest::Fire(name()?),
            6 => ScriptRequest::SetBone(
                name()?,
                std::array::from_fn(|at| given(FIRST_BONE_CELL + at)),
            ),
            _ => return None,
        })
    }
}

pub(super) fn write(mail: &mut Mailbox, reply: Option<ScriptReply>) {
    let (kind, values): (f64, &[f64]) = match &reply {
        None => (0.0, &[]),
        Some(ScriptReply::Done) => (1.0, &[]),
        Some(ScriptReply::Number(value)) => (1.0, &[*value]),
        Some(ScriptReply::Bool(value)) => (2.0, &[f64::from(*value)]),
        Some(ScriptReply::Pointer { x, y, down }) => (1.0, &[*x, *y, f64::from(*down)]),
        Some(ScriptReply::Bone(values)) => (1.0, values),
    };
    mail[0] = kind;
    mail[1..=values.len()].copy_from_slice(values);
}
