//! A Python controller in a process of its own, which is shown ticks and answers them through pipes.
//!
//! Each frame is a 32-bit length and its bytes. A reply begins with 0, and then has the answer's CDR; or with 1, and then
//! says what went wrong. The first reply comes unasked, once the class is loaded. Frames that begin with 2 may come before a
//! reply: each has the 32-bit checksum of a file that the controller has read, and its name. `python/lodestone/pipe.py` is the other end.

use lodestone_input::InputError;
use lodestone_messages::Message;
use lodestone_messages::lodestone_msgs::{GuestAnswer, GuestTick};
use lodestone_physics::checkpoint::checkpoint;
use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
use std::collections::BTreeMap;
use std::io::{self, BufReader, Read, Write};
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdin, Command, Stdio};
use std::time::{Duration, Instant};

const PYTHON_VARIABLE: &str = "LODESTONE_PYTHON";
const MAX_REPLY_BYTES: u32 = 64 << 20;
/// While a reply is awaited, the time between checkpoints.
const REPLY_POLL: Duration = Duration::from_millis(20);
/// A controller that is stopped in the middle of a step has this long to close its files.
const EXIT_PATIENCE: Duration = Duration::from_millis(400);

/// `FILE.py:CLASS`.
#[derive(Clone, Debug)]
pub struct Controller(pub String);

pub struct ControllerProcess {
    child: Child,
    ticks: ChildStdin,
    replies: BufReader<Replies>,
    /// It has ended, or its last tick was abandoned before the reply came. Either way it cannot be asked again.
    has_ended: bool,
    files_read: BTreeMap<String, u32>,
}

/// The controller's standard output. It is a socket, since a read from that can time out and reach a checkpoint.
struct Replies(UnixStream);

impl Replies {
    /// With the end that the controller writes to.
    fn pair() -> io::Result<(Self, OwnedFd)> {
        let (ours, theirs) = UnixStream::pair()?;
        ours.set_read_timeout(Some(REPLY_POLL))?;
        Ok((Self(ours), theirs.into()))
    }
}

impl Read for Replies {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            match self.0.read(buffer) {
                Err(error) if error.kind() == io::ErrorKind::WouldBlock => checkpoint(),
                read => return read,
            }
        }
    }
}

impl Controller {
    pub fn source(&self) -> Result<Vec<u8>, InputError> {
        let file = self
            .0
            .rsplit_once(':')
            .ok_or_else(|| self.error("expected FILE.py:CLASS"))?
            .0;
        std::fs::read(file).map_err(|cause| self.error(format!("cannot read {file}: {cause}")))
    }

    /// The one that holds its file, with links resolved.
    pub fn folder(&self) -> Option<PathBuf> {
        Some(
            Path::new(self.0.rsplit_once(':')?.0)
                .canonicalize()
                .ok()?
                .parent()?
                .into(),
        )
    }

    pub fn start(&self) -> Result<ControllerProcess, InputError> {
        self.source()?;
        let python = std::env::var_os(PYTHON_VARIABLE).unwrap_or("python3".into());
        let advice = |cause: String| {
            let python = python.display();
            self.error(format!("{cause}; {python} needs the module `lodestone`, or {PYTHON_VARIABLE} may name another"))
        };
        let (replies, output) = Replies::pair().map_err(|cause| self.error(cause))?;
        let mut child = Command::new(&python)
            .args(["-m", "lodestone.pipe", &self.0])
            .stdin(Stdio::piped())
            .stdout(output)
            .spawn()
            .map_err(|cause| advice(format!("cannot start Python: {cause}")))?;
        let ticks = child
            .stdin
            .take()
            .ok_or_else(|| self.error("its process has no pipe"))?;
        let replies = BufReader::new(replies);
        let mut process = ControllerProcess {
            child,
            ticks,
            replies,
            has_ended: true,
            files_read: BTreeMap::new(),
        };
        process
            .reply()
            .map_err(|_| advice("its process ended at once".into()))?
            .map_err(|cause| self.error(cause))?;
        process.has_ended = false;
        Ok(process)
    }

    fn error(&self, cause: impl ToString) -> InputError {
        InputError::new(format!("--controller {}", self.0), cause)
    }
}

impl ControllerProcess {
    /// At tick 0 it makes a new instance of its class, so it can serve one run after another.
    pub fn ask(&mut self, tick: &GuestTick) -> Result<GuestAnswer, String> {
        let message = tick.encode();
        let frame = [&(message.len() as u32).to_le_bytes()[..], &message].concat();
        self.has_ended = true;
        let reply = self.ticks.write_all(&frame).and_then(|()| self.reply());
        self.has_ended = reply.is_err();
        GuestAnswer::decode(&reply.map_err(|_| "its process has ended")??)
            .map_err(|cause| cause.to_string())
    }

    pub fn has_ended(&self) -> bool {
        self.has_ended
    }

    /// The user's modules and data that it has opened so far, each with its CRC-32 at the time.
    ///
    /// A name is absolute, or from the controller's folder.
    pub fn files_read(&self) -> &BTreeMap<String, u32> {
        &self.files_read
    }

    fn reply(&mut self) -> io::Result<Result<Vec<u8>, String>> {
        loop {
            let mut bytes = self.frame()?;
            match bytes.remove(0) {
                0 => return Ok(Ok(bytes)),
                2 => {
                    let (checksum, name) = bytes
                        .split_first_chunk()
                        .ok_or(io::ErrorKind::InvalidData)?;
                    self.files_read.insert(
                        String::from_utf8_lossy(name).into(),
                        u32::from_le_bytes(*checksum),
                    );
                }
                _ => return Ok(Err(String::from_utf8_lossy(&bytes).into())),
            }
        }
    }

    /// It is never empty.
    fn frame(&mut self) -> io::Result<Vec<u8>> {
        let mut length = [0; 4];
        self.replies.read_exact(&mut length)?;
        let length =
            Some(u32::from_le_bytes(length)).filter(|own| (1..=MAX_REPLY_BYTES).contains(own));
        let mut bytes = vec![0; length.ok_or(io::ErrorKind::InvalidData)? as usize];
        self.replies.read_exact(&mut bytes)?;
        Ok(bytes)
    }
}

impl Drop for ControllerProcess {
    fn drop(&mut self) {
        // An empty frame asks it to end, which lets it close its files. One that has ended already is what was wanted.
        if self.has_ended || self.ticks.write_all(&[0; 4]).is_err() {
            let _ = kill(Pid::from_raw(self.child.id() as i32), Signal::SIGTERM);
            let since = Instant::now();
            while matches!(self.child.try_wait(), Ok(None)) && since.elapsed() < EXIT_PATIENCE {
                std::thread::sleep(REPLY_POLL);
            }
            let _ = self.child.kill();
        }
        let _ = self.child.wait();
    }
}
