//! Parsing a file in a process of its own, under limits on time and memory, because a parser may crash or never end.

use std::{
    io::{self, Read, Write},
    process::{Child, Command, Stdio},
    sync::mpsc,
    thread,
    time::Duration,
};

use serde::Deserialize;
use sufler_domain::{ErrorCode, Result, message};
use sufler_engine::Effort;
use sufler_ingest::{Outline, Scans};

use crate::tesseract;

/// Recognition gets this many times the usual limit on time.
const RECOGNITION_SLOWDOWN: u32 = 10;

/// This hidden first argument makes the binary the reader.
pub(crate) const READER_FLAG: &str = "--read-isolated";

/// The table `[files]` in `sufler.toml`.
#[derive(Debug, Clone, Copy, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct ReaderLimits {
    #[serde(rename = "timeout")]
    seconds: u32,
    #[serde(rename = "memory")]
    mebibytes: u32,
}

impl Default for ReaderLimits {
    fn default() -> Self {
        Self {
            seconds: 180,
            mebibytes: 4096,
        }
    }
}

impl ReaderLimits {
    pub(crate) fn read(mut self, name: &str, bytes: &[u8], effort: Effort) -> Result<Outline> {
        let scans = match (effort, tesseract::INSTALLED.is_some()) {
            (Effort::Quick, false) => "skip",
            (Effort::Quick, true) => "defer",
            (Effort::Full, true) => "recognise",
            (Effort::Full, false) => {
                let cause = message!("file_needs_recognition");
                return Err(ErrorCode::UnreadableFile.with(message!("file_refused", name, cause)));
            }
        };
        if effort == Effort::Full {
            self.seconds = self.seconds.saturating_mul(RECOGNITION_SLOWDOWN);
        }
        let cause = match self.exchange(name, bytes, scans) {
            Ok(Some(output)) => match serde_json::from_slice(&output) {
                Ok(outline_or_refusal) => return outline_or_refusal,
                Err(_) => message!("reader_crashed", mebibytes = self.mebibytes),
            },
            Ok(None) => message!("reader_timed_out", seconds = self.seconds),
            Err(error) => message!("reader_not_started", error = error.to_string()),
        };
        Err(ErrorCode::UnreadableFile.with(message!("file_refused", name, cause)))
    }

    /// Gives what the reader has written, or `None` if it ran out of time.
    fn exchange(self, name: &str, bytes: &[u8], scans: &str) -> io::Result<Option<Vec<u8>>> {
        let mut reader = self.spawn_reader(name, scans)?;
        let mut input = reader.stdin.take().ok_or(io::ErrorKind::BrokenPipe)?;
        let mut output = reader.stdout.take().ok_or(io::ErrorKind::BrokenPipe)?;
        thread::scope(|scope| {
            let (sender, receiver) = mpsc::channel();
            scope.spawn(move || {
                // A reader that has crashed leaves the reply short, and that is how the caller knows.
                let mut reply = Vec::new();
                input.write_all(bytes).ok();
                drop(input);
                output.read_to_end(&mut reply).ok();
                sender.send(reply)
            });
            let reply = receiver.recv_timeout(Duration::from_secs(self.seconds.into())).ok();
            reader.kill()?;
            reader.wait()?;
            Ok(reply)
        })
    }

    fn spawn_reader(self, name: &str, scans: &str) -> io::Result<Child> {
        // On Linux this path outlives an upgrade that replaces the binary.
        let program = if cfg!(target_os = "linux") {
            "/proc/self/exe".into()
        } else {
            std::env::current_exe()?
        };
        Command::new(program)
            .args([
                READER_FLAG,
                name,
                &self.mebibytes.to_string(),
                &self.seconds.to_string(),
                scans,
            ])
            .env_clear()
            .envs(
                std::env::vars_os()
                    .filter(|(name, _)| tesseract::VARIABLES.iter().any(|own| name.eq_ignore_ascii_case(own))),
            )
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
    }
}

/// This is the whole of the reader's process.
pub(crate) fn run_reader(arguments: &[String]) -> io::Result<()> {
    let [name, mebibytes, seconds, scans] = arguments else {
        return Err(io::ErrorKind::InvalidInput.into());
    };
    limit_self(
        mebibytes.parse().map_err(io::Error::other)?,
        seconds.parse().map_err(io::Error::other)?,
    );
    let mut bytes = Vec::new();
    io::stdin().read_to_end(&mut bytes)?;
    let scans = match scans.as_str() {
        "recognise" => tesseract::INSTALLED
            .as_ref()
            .map_or(Scans::Skip, |installed| Scans::Recognise(installed)),
        "defer" => Scans::Defer,
        _ => Scans::Skip,
    };
    io::stdout().write_all(&serde_json::to_vec(&sufler_ingest::read_with(name, &bytes, scans))?)
}

/// The limit on processor time ends the reader even if its parent has died.
#[cfg(unix)]
fn limit_self(mebibytes: u64, seconds: u64) {
    use rlimit::Resource;
    for (resource, limit) in [
        (Resource::AS, mebibytes << 20),
        (Resource::CPU, seconds + 5),
        (Resource::CORE, 0),
    ] {
        // Some systems don't allow a limit, and then the parent's clock still runs.
        resource.set(limit, limit).ok();
    }
}

#[cfg(not(unix))]
fn limit_self(_mebibytes: u64, _seconds: u64) {}
