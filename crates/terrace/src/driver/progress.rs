//! Showing on a terminal that long work goes on.

use std::io::{self, IsTerminal, Write};
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use super::print_to_stderr;

const QUIET_TIME: Duration = Duration::from_secs(1);
const INTERVAL: Duration = Duration::from_millis(100);
const CLEAR_LINE: &str = "\r\x1b[K";

/// A line on standard error, if that is a terminal, with an activity and its time. It appears after a second, and is
/// removed when this is dropped.
pub struct Progress(Option<(Sender<()>, JoinHandle<()>)>);

impl Progress {
    /// Starts the clock for `activity`, such as `compiling`.
    pub fn new(activity: &'static str) -> Self {
        let ((sender, receiver), start) = (mpsc::channel(), Instant::now());
        let show = move || {
            let mut wait = QUIET_TIME;
            while receiver.recv_timeout(wait) == Err(RecvTimeoutError::Timeout) {
                print_to_stderr(&format!("{CLEAR_LINE}{activity}… {:.1} s", start.elapsed().as_secs_f64()));
                wait = INTERVAL;
            }
            if wait == INTERVAL {
                print_to_stderr(CLEAR_LINE);
            }
        };
        let is_shown = io::stderr().is_terminal() && std::env::var_os("TERM").is_none_or(|kind| kind != "dumb");
        Self(is_shown.then(|| thread::Builder::new().spawn(show).ok()).flatten().map(|thread| (sender, thread)))
    }

    /// Shows `activity` while `work` is done.
    pub fn during<T>(activity: &'static str, work: impl FnOnce() -> T) -> T {
        let _progress = Self::new(activity);
        work()
    }

    /// A writer to `out` that ends this as soon as it is used, so that the two never share a line.
    pub fn until_written<'a>(self, out: &'a mut (dyn Write + Send)) -> impl Write + Send + 'a {
        Interrupting { progress: Some(self), out }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        if let Some((sender, thread)) = self.0.take() {
            drop(sender);
            _ = thread.join();
        }
    }
}

struct Interrupting<'a> {
    progress: Option<Progress>,
    out: &'a mut (dyn Write + Send),
}

impl Write for Interrupting<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.progress = None;
        self.out.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.progress = None;
        self.out.flush()
    }
}
