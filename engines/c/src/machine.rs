//! State machines: their inputs, the pointer and their states.

use std::ffi::c_char;

use openbone_runtime::{Error, Pointer};

use crate::arguments::{ListOutput, finite, output};
use crate::instance::Player;
use crate::status::{Failure, Result, guard};
use crate::{Flag, OboneInstance, OboneStatus, OboneValue, Str};

/// A layer of the running state machine.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct OboneLayer {
    /// Its name.
    pub name: *const c_char,
    /// The name of its state. It is "exit" once the layer has ended, and null before it has begun.
    pub state: *const c_char,
}

fn point(instance: Option<&OboneInstance>, event: Pointer, x: f64, y: f64) -> Result {
    Player::of(instance)?.instance.pointer(event, finite(x, "x")?, finite(y, "y")?);
    Ok(())
}

/// Hands the skeleton to a state machine, which starts afresh, and clears the tracks. Null or "" means the first.
#[unsafe(no_mangle)]
pub extern "C" fn obone_use_state_machine(
    instance: Option<&OboneInstance>,
    name: Str,
) -> OboneStatus {
    guard(|| {
        let name = name.optional("name")?.unwrap_or_default();
        Ok(Player::of(instance)?.instance.use_state_machine(&name)?)
    })
}

/// Sets an input of the running state machine, or fires it if it is a trigger, whatever the value.
///
/// A value of another type than the input's is no error. It is converted as in JavaScript, except that the only string
/// that is true is "true". The rig's info has each input's kind.
#[unsafe(no_mangle)]
pub extern "C" fn obone_set_bool(
    instance: Option<&OboneInstance>,
    input: Str,
    value: Flag,
) -> OboneStatus {
    guard(|| {
        Ok(Player::of(instance)?.instance.set_input(&input.required("input")?, value.is_set())?)
    })
}

/// Like obone_set_bool().
#[unsafe(no_mangle)]
pub extern "C" fn obone_set_number(
    instance: Option<&OboneInstance>,
    input: Str,
    value: f64,
) -> OboneStatus {
    guard(|| {
        let (input, value) = (input.required("input")?, finite(value, "value")?);
        Ok(Player::of(instance)?.instance.set_input(&input, value)?)
    })
}

/// Like obone_set_bool(). A number input takes "0.5" as 0.5, and keeps its value, with no error, for a string that is no
/// finite number.
#[unsafe(no_mangle)]
pub extern "C" fn obone_set_string(
    instance: Option<&OboneInstance>,
    input: Str,
    value: Str,
) -> OboneStatus {
    guard(|| {
        let (input, value) = (input.required("input")?, value.required("value")?);
        Ok(Player::of(instance)?.instance.set_input(&input, &*value)?)
    })
}

/// Fires a trigger of the running state machine, for the next step alone.
///
/// An input of another kind is no error. It keeps its value, though a change to true is reported.
#[unsafe(no_mangle)]
pub extern "C" fn obone_fire(instance: Option<&OboneInstance>, input: Str) -> OboneStatus {
    guard(|| Ok(Player::of(instance)?.instance.fire(&input.required("input")?)?))
}

/// Reads an input of the running state machine.
#[unsafe(no_mangle)]
pub extern "C" fn obone_get_input(
    instance: Option<&OboneInstance>,
    input: Str,
    value: Option<&mut OboneValue>,
) -> OboneStatus {
    guard(|| {
        let (value, name) = (output(value, "value")?, input.required("input")?);
        let Player { instance, lent, .. } = &mut *Player::of(instance)?;
        instance.state_machine().ok_or(Error::NoStateMachine)?;
        let absent = || Failure::new(OboneStatus::NotFound, format!("no input named {name:?}"));
        *value = OboneValue::new(instance.input(&name).ok_or_else(absent)?, lent.input.renew());
        Ok(())
    })
}

/// Tells the running state machine, if there is one, that the pointer has moved to a point in world space.
#[unsafe(no_mangle)]
pub extern "C" fn obone_pointer_move(
    instance: Option<&OboneInstance>,
    x: f64,
    y: f64,
) -> OboneStatus {
    guard(|| point(instance, Pointer::Move, x, y))
}

/// Like obone_pointer_move(), for a press.
#[unsafe(no_mangle)]
pub extern "C" fn obone_pointer_down(
    instance: Option<&OboneInstance>,
    x: f64,
    y: f64,
) -> OboneStatus {
    guard(|| point(instance, Pointer::Down, x, y))
}

/// Like obone_pointer_move(), for a release.
#[unsafe(no_mangle)]
pub extern "C" fn obone_pointer_up(
    instance: Option<&OboneInstance>,
    x: f64,
    y: f64,
) -> OboneStatus {
    guard(|| point(instance, Pointer::Up, x, y))
}

/// Tells whether the running state machine may answer the pointer. If not, leave touches to what lies around it.
#[unsafe(no_mangle)]
pub extern "C" fn obone_reads_pointer(
    instance: Option<&OboneInstance>,
    reads: Option<&mut bool>,
) -> OboneStatus {
    guard(|| {
        let reads = output(reads, "reads")?;
        *reads = Player::of(instance)?.instance.reads_pointer();
        Ok(())
    })
}

/// Lists the layers of the running state machine, with their states. It is refused if none runs.
#[unsafe(no_mangle)]
pub extern "C" fn obone_get_layers(
    instance: Option<&OboneInstance>,
    layers: Option<&mut *const OboneLayer>,
    count: Option<&mut usize>,
) -> OboneStatus {
    guard(|| {
        let layers = ListOutput::new(layers, count, "layers")?;
        let Player { instance, lent, .. } = &mut *Player::of(instance)?;
        let (states, arena) =
            (instance.active_states().ok_or(Error::NoStateMachine)?, lent.layers.renew());
        layers.set(arena.collect(states.map(|(name, state)| OboneLayer {
            name: arena.text(name),
            state: arena.text_or_null(state),
        })))
    })
}
