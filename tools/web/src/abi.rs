//! The module's exports and its one import.
//!
//! JavaScript asks [`inbox`] for room, writes there, and calls an export. An export returns the address of its reply,
//! which ends in a zero byte and lasts until the next call.

#![allow(unsafe_code, reason = "the boundary to JavaScript")]

use std::cell::RefCell;

use openbone_runtime::{ScriptApi, mend_surrogates};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::player::Player;
use crate::port::Port;

thread_local! {
    static INBOX: RefCell<Vec<u8>> = RefCell::default();
    static OUTBOX: RefCell<Vec<u8>> = RefCell::default();
    static DOCUMENT: RefCell<Vec<u8>> = RefCell::default();
    static PLAYER: RefCell<Option<Player>> = RefCell::default();
    static PORT: RefCell<Port> = RefCell::default();
}

/// What a running script can reach, as JavaScript holds it.
type ApiPointer<'a> = *mut Option<&'a mut dyn ScriptApi>;

#[cfg(target_arch = "wasm32")]
#[link(wasm_import_module = "host")]
unsafe extern "C" {
    /// Hands a request to the sandbox, which leaves its reply in the inbox.
    fn sandbox(request: *const u8, api: *mut u8);
}

/// Lets the crate build on other targets, for its tests and lints.
#[cfg(not(target_arch = "wasm32"))]
unsafe fn sandbox(_: *const u8, _: *mut u8) {
    INBOX.take();
}

/// Asks the sandbox, whose scripts reach `api` in the meantime.
pub(crate) fn ask_sandbox<T: DeserializeOwned>(
    request: &Value,
    mut api: Option<&mut dyn ScriptApi>,
) -> Result<T, String> {
    let api: ApiPointer<'_> = &raw mut api;
    // SAFETY: the request ends in a zero byte, and JavaScript keeps neither pointer past the call.
    unsafe { sandbox(send(request), api.cast()) };
    receive()
}

fn receive<T: DeserializeOwned>() -> Result<T, String> {
    let bytes = INBOX.take();
    // A JavaScript string may hold half of a surrogate pair.
    let text = mend_surrogates(str::from_utf8(&bytes).map_err(|error| error.to_string())?.into());
    let value: Value = serde_json::from_str(&text).map_err(|error| error.to_string())?;
    T::deserialize(value).map_err(|error| error.to_string())
}

fn send(message: &Value) -> *const u8 {
    OUTBOX.with_borrow_mut(|outbox| {
        *outbox = message.to_string().into_bytes();
        outbox.push(0);
        outbox.as_ptr()
    })
}

fn reply(result: Result<Value, String>) -> *const u8 {
    send(&result.unwrap_or_else(|error| json!({ "error": error })))
}

/// Makes room for a message of `length` bytes.
#[unsafe(no_mangle)]
extern "C" fn inbox(length: usize) -> *mut u8 {
    INBOX.with_borrow_mut(|inbox| {
        *inbox = vec![0; length];
        inbox.as_mut_ptr()
    })
}

/// Keeps the inbox as the file that the next load reads.
#[unsafe(no_mangle)]
extern "C" fn keep_document() {
    DOCUMENT.set(INBOX.take());
}

/// Makes a player of the kept document, and replies with its manifest.
#[unsafe(no_mangle)]
extern "C" fn open_player() -> *const u8 {
    let player = Player::new(&DOCUMENT.take()).map_err(|error| error.to_string());
    reply(player.map(|player| PLAYER.with_borrow_mut(|place| place.insert(player).manifest())))
}

/// Answers one of the player's requests.
#[unsafe(no_mangle)]
extern "C" fn ask_player() -> *const u8 {
    reply(PLAYER.with_borrow_mut(|player| {
        let player = player.as_mut().ok_or("no document is loaded")?;
        player.answer(&receive()?).map_err(|error| error.to_string())
    }))
}

/// Answers a request of the port protocol.
#[unsafe(no_mangle)]
extern "C" fn ask_port() -> *const u8 {
    reply(PORT.with_borrow_mut(|port| port.answer(receive()?, &DOCUMENT.take())))
}

/// Calls a method of `ob` for the running script. The inbox holds its name and the JSON of its arguments.
///
/// # Safety
///
/// `api` is what the present call of the import was given.
#[unsafe(no_mangle)]
unsafe extern "C" fn ask_api(api: *mut u8) -> *const u8 {
    let api: ApiPointer<'_> = api.cast();
    // SAFETY: `ask_sandbox` is further down the stack, and does not touch its exclusive borrow until we return.
    let api = unsafe { &mut *api };
    reply(receive().and_then(|(method, args): (String, String)| {
        let api = api.as_mut().ok_or("no script is running")?;
        let json = api.call(&method, &args).map_err(|error| error.to_string())?;
        Ok(json!({ "json": json }))
    }))
}
