//! The module's exports and its imports.
//!
//! JavaScript asks [`inbox`] for room, writes there, and calls an export. An export returns the address of its reply,
//! which ends in a zero byte and lasts until the next call.

#![allow(unsafe_code, reason = "the boundary to JavaScript")]

use std::cell::{Cell, RefCell};
use std::ptr;

use openbone_runtime::mend_surrogates;
use openbone_runtime::sandbox::{Failure, Mailbox, Services};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::player::Player;

thread_local! {
    static INBOX: RefCell<Vec<u8>> = RefCell::default();
    static OUTBOX: RefCell<Vec<u8>> = RefCell::default();
    static MAILBOX: Cell<Mailbox> = Cell::default();
    static DOCUMENT: RefCell<Vec<u8>> = RefCell::default();
    static PLAYER: RefCell<Option<Player>> = RefCell::default();
}

#[cfg(target_arch = "wasm32")]
#[link(wasm_import_module = "host")]
unsafe extern "C" {
    /// Hands a request to the sandbox, which leaves its reply in the inbox.
    fn sandbox(request: *const u8, services: *mut u8);
    /// The same for a call, which every frame makes. `call` is the function's name and then the JSON of its arguments.
    /// The units and milliseconds go to `used`. Only a failure is left in the inbox, and then the result is true.
    fn call_script(
        realm: u32,
        call: *const u8,
        length: usize,
        units: f64,
        services: *mut u8,
        used: *mut [f64; 2],
    ) -> bool;
}

/// Lets the crate build on other targets, for its tests and lints.
#[cfg(not(target_arch = "wasm32"))]
unsafe fn sandbox(_: *const u8, _: *mut u8) {
    INBOX.take();
}

#[cfg(not(target_arch = "wasm32"))]
unsafe fn call_script(
    _: u32,
    _: *const u8,
    _: usize,
    _: f64,
    _: *mut u8,
    _: *mut [f64; 2],
) -> bool {
    INBOX.take();
    true
}

/// Asks the sandbox, whose scripts reach `services` in the meantime.
pub(crate) fn ask_sandbox<T: DeserializeOwned>(
    request: &Value,
    services: Option<&mut Services<'_>>,
) -> Result<T, String> {
    let services = services.map_or(ptr::null_mut(), ptr::from_mut);
    // SAFETY: the request ends in a zero byte, and JavaScript keeps neither pointer past the call.
    unsafe { sandbox(send(request), services.cast()) };
    receive()
}

/// Has the sandbox call a function. Gives the units and the milliseconds that it took, and how it failed.
pub(crate) fn call_in_sandbox(
    realm: u32,
    name: &str,
    args: &str,
    units: f64,
    services: &mut Services<'_>,
) -> ([f64; 2], Result<Option<Failure>, String>) {
    let (call, services, mut used) = ([name, args].concat(), ptr::from_mut(services), [0.0; 2]);
    // SAFETY: JavaScript reads `length` bytes, writes two numbers, and keeps no pointer past the call.
    let has_failed = unsafe {
        call_script(realm, call.as_ptr(), call.len(), units, services.cast(), &raw mut used)
    };
    (used, if has_failed { receive() } else { Ok(None) })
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

// What every frame calls takes no request, and has a null reply when there is nothing to tell.

/// Takes a step, and replies with the limit that it ran into.
#[unsafe(no_mangle)]
extern "C" fn advance_player(dt: f64) -> *const u8 {
    let limit = with_player(|player| player.advance(dt).err());
    limit.map_or(ptr::null(), |limit| send(&limit.to_string().into()))
}

/// Replies with the `News` of `js/types.d.ts`.
#[unsafe(no_mangle)]
extern "C" fn drain_player() -> *const u8 {
    with_player(Player::drain).map_or(ptr::null(), |news| send(&news))
}

/// Returns the address of the scene's [`Table`](crate::scene::Table).
#[unsafe(no_mangle)]
extern "C" fn draw_player() -> *const u32 {
    with_player(|player| Some(player.draw().as_ptr())).unwrap_or(ptr::null())
}

fn with_player<T>(work: impl FnOnce(&mut Player) -> Option<T>) -> Option<T> {
    PLAYER.with_borrow_mut(|player| work(player.as_mut()?))
}

/// Answers a request of the port protocol.
#[cfg(feature = "port")]
#[unsafe(no_mangle)]
extern "C" fn ask_port() -> *const u8 {
    thread_local! {
        static PORT: RefCell<crate::port::Port> = RefCell::default();
    }
    reply(PORT.with_borrow_mut(|port| port.answer(receive()?, &DOCUMENT.take())))
}

/// The prelude's `host.ask`. The inbox holds the name of a method and the JSON of its arguments.
///
/// # Safety
///
/// `services` is what the present call of the import was given.
#[unsafe(no_mangle)]
unsafe extern "C" fn ask_services(services: *mut u8) -> *const u8 {
    // SAFETY: `ask_sandbox` is further down the stack, and does not touch its exclusive borrow until we return.
    let services = unsafe { services.cast::<Services<'_>>().as_mut() };
    reply(receive().and_then(|(method, args): (String, String)| {
        let json = services.ok_or("no script is running")?.ask(&method, &args);
        Ok(json!({ "json": json.map_err(|error| error.to_string())? }))
    }))
}

/// The address of the [`Mailbox`] that [`post_to_services`] answers.
#[unsafe(no_mangle)]
extern "C" fn mailbox() -> *mut Mailbox {
    MAILBOX.with(Cell::as_ptr)
}

/// The prelude's `host.post`.
///
/// # Safety
///
/// As for [`ask_services`].
#[unsafe(no_mangle)]
unsafe extern "C" fn post_to_services(services: *mut u8) {
    let mut mail = MAILBOX.get();
    // SAFETY: as in `ask_services`.
    if let Some(services) = unsafe { services.cast::<Services<'_>>().as_mut() } {
        services.post(&mut mail);
    }
    MAILBOX.set(mail);
}
