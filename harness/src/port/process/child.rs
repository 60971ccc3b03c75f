//! A child process that exchanges lines, and that can neither block the harness nor outlive it.

use std::collections::VecDeque;
use std::io::{self, BufRead, Cursor, Read, Write};
use std::process::{Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender, SyncSender};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use process_wrap::std::{ChildWrapper, CommandWrap};

/// The longest line that is read, in bytes. A sample of 3,000 bones with their attachments has about 2 MB.
pub(super) const MAX_LINE: usize = 64 << 20;
/// Output is read in chunks of up to this many bytes, and this many of them ahead of the line that is asked for.
const CHUNK_BYTES: usize = 1 << 16;
const CHUNKS_AHEAD: usize = 256;
const STDERR_BYTES: usize = 8192;
/// Enough for a stack trace and the message above it.
const STDERR_LINES: usize = 30;
/// How long a process gets to finish what it is about to: to exit, or to empty its pipes.
const GRACE: Duration = Duration::from_secs(1);
/// How often a silent process is checked for having exited while a child of its own keeps the pipe open.
const POLL: Duration = Duration::from_millis(200);

type Process = Mutex<Box<dyn ChildWrapper>>;

static RUNNING: Mutex<Vec<Weak<Process>>> = Mutex::new(Vec::new());

/// Kills every port and all that it started, and ends this process.
///
/// Ports run in process groups of their own, out of Ctrl-C's reach, so a program's signal handler should call this.
pub fn kill_ports_and_exit(code: i32) -> ! {
    // The lock stays taken, so that no port is started in place of those killed.
    let running = lock(&RUNNING);
    for process in running.iter().filter_map(Weak::upgrade) {
        let _ = lock(&process).start_kill();
    }
    std::process::exit(code)
}

/// Why no line came.
pub(super) enum Silence {
    /// The process exited with this status, or only closed its output.
    Ended(Option<ExitStatus>),
    TimedOut,
    TooLong,
}

pub(super) struct Child {
    process: Arc<Process>,
    /// `None` once the child's input is closed.
    requests: Option<Sender<String>>,
    chunks: Receiver<Vec<u8>>,
    /// The last of those, read as far as the lines that were returned.
    chunk: Cursor<Vec<u8>>,
    stderr: Arc<Mutex<VecDeque<u8>>>,
    stderr_reader: JoinHandle<()>,
    killed: bool,
}

impl Child {
    pub(super) fn spawn(mut command: Command) -> io::Result<Self> {
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut command = CommandWrap::from(command);
        #[cfg(unix)]
        command.wrap(process_wrap::std::ProcessGroup::leader());
        #[cfg(windows)]
        command.wrap(process_wrap::std::JobObject);

        let mut running = lock(&RUNNING);
        let mut process = command.spawn()?;
        let pipes = (process.stdin().take(), process.stdout().take(), process.stderr().take());
        let (Some(mut input), Some(output), Some(errors)) = pipes else {
            unreachable!("all three are piped")
        };
        let process = Arc::new(Mutex::new(process));
        running.retain(|process| process.strong_count() > 0);
        running.push(Arc::downgrade(&process));

        // A thread for each pipe, since any of them can block.
        let (requests, to_write) = mpsc::channel::<String>();
        thread::spawn(move || {
            to_write.iter().try_for_each(|line| input.write_all(line.as_bytes()))
        });
        let (chunk_sender, chunks) = mpsc::sync_channel(CHUNKS_AHEAD);
        thread::spawn(move || read_chunks(output, &chunk_sender));
        let stderr = Arc::new(Mutex::new(VecDeque::new()));
        let tail = Arc::clone(&stderr);
        let stderr_reader = thread::spawn(move || keep_tail(errors, &tail));
        let (requests, chunk) = (Some(requests), Cursor::default());
        Ok(Self { process, requests, chunks, chunk, stderr, stderr_reader, killed: false })
    }

    /// Sends whole lines. That the child no longer reads shows in [`Self::receive`].
    pub(super) fn send(&self, line: String) {
        if let Some(requests) = &self.requests {
            let _ = requests.send(line);
        }
    }

    /// The next line, if it comes within `timeout` of `since`.
    pub(super) fn receive(
        &mut self,
        since: Instant,
        timeout: Duration,
    ) -> Result<Vec<u8>, Silence> {
        let mut line = Vec::new();
        loop {
            self.chunk.read_until(b'\n', &mut line).expect("reading memory cannot fail");
            if line.len() >= MAX_LINE {
                return Err(Silence::TooLong);
            }
            if line.ends_with(b"\n") {
                return Ok(line);
            }
            match self.next_chunk(since, timeout) {
                Ok(chunk) => self.chunk = Cursor::new(chunk),
                // The last line needs no line feed.
                Err(Silence::Ended(_)) if !line.is_empty() => return Ok(line),
                Err(silence) => return Err(silence),
            }
        }
    }

    fn next_chunk(&self, since: Instant, timeout: Duration) -> Result<Vec<u8>, Silence> {
        let mut exited = None;
        loop {
            let left = timeout.checked_sub(since.elapsed()).ok_or(Silence::TimedOut)?;
            match self.chunks.recv_timeout(left.min(POLL)) {
                Ok(chunk) => return Ok(chunk),
                Err(RecvTimeoutError::Disconnected) => {
                    return Err(Silence::Ended(within_grace(|| self.status())));
                }
                Err(RecvTimeoutError::Timeout) => match exited {
                    Some((status, at)) if Instant::now() > at + GRACE => {
                        return Err(Silence::Ended(Some(status)));
                    }
                    Some(_) => {}
                    None => exited = self.status().map(|status| (status, Instant::now())),
                },
            }
        }
    }

    /// Kills the process, and returns the last lines of its standard error.
    pub(super) fn abandon(mut self) -> Vec<String> {
        self.kill();
        within_grace(|| self.stderr_reader.is_finished().then_some(()));
        let text =
            String::from_utf8_lossy(lock(&self.stderr).make_contiguous()).replace('\t', "    ");
        let lines: Vec<&str> = text.lines().filter(|line| !line.trim().is_empty()).collect();
        lines[lines.len().saturating_sub(STDERR_LINES)..]
            .iter()
            .map(|line| openbone_words::excerpt(line, 300))
            .collect()
    }

    fn status(&self) -> Option<ExitStatus> {
        let mut process = lock(&self.process);
        // A job has no status until the children that the port left behind have ended too.
        let port = if cfg!(windows) { process.inner_mut() } else { process.as_mut() };
        port.try_wait().ok().flatten()
    }

    fn kill(&mut self) {
        let mut process = lock(&self.process);
        // Either fails only when nothing is left to kill or to wait for.
        let _ = process.start_kill();
        let _ = process.wait();
        self.killed = true;
    }
}

impl Drop for Child {
    fn drop(&mut self) {
        if !self.killed {
            // A port that exits by itself can write its coverage or its profile.
            self.requests = None;
            within_grace(|| self.status());
            self.kill();
        }
    }
}

fn read_chunks(mut output: impl Read, chunks: &SyncSender<Vec<u8>>) {
    let mut buffer = vec![0; CHUNK_BYTES];
    loop {
        match output.read(&mut buffer) {
            Ok(length @ 1..) if chunks.send(buffer[..length].to_vec()).is_ok() => {}
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            _ => return,
        }
    }
}

fn keep_tail(mut errors: impl Read, tail: &Mutex<VecDeque<u8>>) {
    let mut chunk = [0; 1 << 14];
    while let Ok(length @ 1..) = errors.read(&mut chunk) {
        let mut tail = lock(tail);
        tail.extend(&chunk[..length]);
        let excess = tail.len().saturating_sub(STDERR_BYTES);
        tail.drain(..excess);
    }
}

fn within_grace<T>(mut poll: impl FnMut() -> Option<T>) -> Option<T> {
    let start = Instant::now();
    loop {
        match poll() {
            None if start.elapsed() < GRACE => thread::sleep(Duration::from_millis(2)),
            result => return result,
        }
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
