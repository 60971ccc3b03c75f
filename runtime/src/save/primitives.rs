//! Numbers, texts and containers.

use std::collections::VecDeque;
use std::sync::Arc;

use serde_json::{Number, Value};

use super::{Reader, Result, Saved, Writer};
use crate::table::Table;

/// Processors differ in the sign and the payload of the NaNs that they make.
const NAN: u64 = 0x7ff8 << 48;
/// Deeper than what a script can log.
const MAX_NESTING: usize = 200;

macro_rules! integers {
    ($($name:ty),*) => {$(
        impl Saved for $name {
            fn write(&self, out: &mut Writer<'_>) {
                out.bytes(&self.to_le_bytes());
            }

            fn read(input: &mut Reader<'_>) -> Result<Self> {
                let mut bytes = [0; _];
                bytes.copy_from_slice(input.take(size_of::<Self>())?);
                Ok(Self::from_le_bytes(bytes))
            }
        }
    )*};
}

integers!(u8, u32, u64, i64);

impl Saved for usize {
    fn write(&self, out: &mut Writer<'_>) {
        (*self as u64).write(out);
    }

    fn read(input: &mut Reader<'_>) -> Result<Self> {
        input.read::<u64>()?.try_into().map_err(|_| input.invalid("a number for this platform"))
    }
}

impl Saved for f64 {
    fn write(&self, out: &mut Writer<'_>) {
        (if self.is_nan() { NAN } else { self.to_bits() }).write(out);
    }

    fn read(input: &mut Reader<'_>) -> Result<Self> {
        input.read().map(Self::from_bits)
    }
}

impl Saved for bool {
    fn write(&self, out: &mut Writer<'_>) {
        u8::from(*self).write(out);
    }

    fn read(input: &mut Reader<'_>) -> Result<Self> {
        let byte = input.read::<u8>()?;
        input.require(byte <= 1, "a flag").map(|()| byte == 1)
    }
}

pub(super) fn write_text(text: &str, out: &mut Writer<'_>) {
    (text.len() as u32).write(out);
    out.bytes(text.as_bytes());
}

macro_rules! texts {
    ($($name:ty),*) => {$(
        impl Saved for $name {
            fn write(&self, out: &mut Writer<'_>) {
                write_text(self, out);
            }

            fn read(input: &mut Reader<'_>) -> Result<Self> {
                let len = input.read::<u32>()? as usize;
                str::from_utf8(input.take(len)?).map(Self::from).map_err(|_| input.invalid("a text"))
            }
        }
    )*};
}

texts!(String, Arc<str>);

impl<T: Saved> Saved for Arc<T> {
    fn write(&self, out: &mut Writer<'_>) {
        T::write(self, out);
    }

    fn read(input: &mut Reader<'_>) -> Result<Self> {
        input.read().map(Self::new)
    }
}

impl<T: Saved> Saved for Option<T> {
    fn write(&self, out: &mut Writer<'_>) {
        self.is_some().write(out);
        out.each(self);
    }

    fn read(input: &mut Reader<'_>) -> Result<Self> {
        input.read::<bool>()?.then(|| input.read()).transpose()
    }
}

impl<A: Saved, B: Saved> Saved for (A, B) {
    fn write(&self, out: &mut Writer<'_>) {
        self.0.write(out);
        self.1.write(out);
    }

    fn read(input: &mut Reader<'_>) -> Result<Self> {
        Ok((input.read()?, input.read()?))
    }
}

impl<T: Saved + Copy + Default, const N: usize> Saved for [T; N] {
    fn write(&self, out: &mut Writer<'_>) {
        out.each(self);
    }

    fn read(input: &mut Reader<'_>) -> Result<Self> {
        let mut items = [T::default(); N];
        for item in &mut items {
            *item = input.read()?;
        }
        Ok(items)
    }
}

impl<T: Saved> Saved for Vec<T> {
    fn write(&self, out: &mut Writer<'_>) {
        out.list(self.iter());
    }

    fn read(input: &mut Reader<'_>) -> Result<Self> {
        let count = input.read::<u32>()?;
        input.each(count as usize)
    }
}

impl<T: Saved> Saved for VecDeque<T> {
    fn write(&self, out: &mut Writer<'_>) {
        out.list(self.iter());
    }

    fn read(input: &mut Reader<'_>) -> Result<Self> {
        input.read::<Vec<T>>().map(Self::from)
    }
}

impl<K: Saved + Ord, V: Saved> Saved for Table<K, V> {
    fn write(&self, out: &mut Writer<'_>) {
        out.list(self.iter());
    }

    fn read(input: &mut Reader<'_>) -> Result<Self> {
        let rows: Vec<(K, V)> = input.read()?;
        input.require(rows.is_sorted_by(|a, b| a.0 < b.0), "the order of a table")?;
        let mut table = Self::default();
        rows.into_iter().for_each(|(key, value)| table.set(key, Some(value)));
        Ok(table)
    }
}

/// What a script logged. As text, its numbers would come back exactly only under one of `serde_json`'s features.
impl Saved for Value {
    fn write(&self, out: &mut Writer<'_>) {
        match self {
            Self::Null => 0_u8.write(out),
            Self::Bool(flag) => (1_u8, *flag).write(out),
            Self::Number(number) => match (number.as_u64(), number.as_i64()) {
                (Some(whole), _) => (2_u8, whole).write(out),
                (_, Some(whole)) => (3_u8, whole).write(out),
                _ => (4_u8, number.as_f64().unwrap_or_default()).write(out),
            },
            Self::String(text) => {
                5_u8.write(out);
                text.write(out);
            }
            Self::Array(items) => {
                6_u8.write(out);
                items.write(out);
            }
            Self::Object(fields) => {
                (7_u8, fields.len() as u32).write(out);
                for (key, field) in fields {
                    key.write(out);
                    field.write(out);
                }
            }
        }
    }

    fn read(input: &mut Reader<'_>) -> Result<Self> {
        read_json(input, 0)
    }
}

fn read_json(input: &mut Reader<'_>, depth: usize) -> Result<Value> {
    input.require(depth <= MAX_NESTING, "the nesting of a log")?;
    match input.read::<u8>()? {
        0 => Ok(Value::Null),
        1 => input.read().map(Value::Bool),
        2 => input.read::<u64>().map(Value::from),
        3 => input.read::<i64>().map(Value::from),
        4 => Number::from_f64(input.read()?).map(Value::Number).ok_or(input.invalid("a log")),
        5 => input.read().map(Value::String),
        6 => (0..input.read::<u32>()?).map(|_| read_json(input, depth + 1)).collect(),
        7 => (0..input.read::<u32>()?)
            .map(|_| Ok((input.read::<String>()?, read_json(input, depth + 1)?)))
            .collect(),
        _ => Err(input.invalid("a log")),
    }
}
