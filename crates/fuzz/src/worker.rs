//! Runs inputs until its time is up, or until one takes too long or too much memory.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::{Seek, Write};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::process::ExitStatus;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use fastrand::Rng;
use terrace::driver::{Stop, print_to_stdout};
use terrace_passes::panic_message;

use crate::Options;
use crate::corpus::Corpus;
use crate::targets::{Fault, Subject};

const EXIT_HANG: i32 = 70;
const EXIT_MEMORY: i32 = 71;
const MEMORY_LIMIT: u64 = 2 << 30;
/// Interned values and dialects are never freed, so a worker makes way for a new one at this size.
const RETIRING_SIZE: u64 = 1 << 30;
const BATCH: u64 = 100;

static INPUTS_STARTED: AtomicU64 = AtomicU64::new(0);
/// The last panic, which the pass manager may have caught.
static PANIC: Mutex<Option<Fault>> = Mutex::new(None);

/// A line from a worker to its supervisor.
pub enum Message {
    Progress { inputs: u64, accepted: u64 },
    Fault { kind: String, detail: String, input: Vec<u8> },
}

impl Message {
    fn send(&self) -> Result<(), Stop> {
        let plain = |text: &str| text.replace(['\t', '\n'], " ");
        print_to_stdout(&match self {
            Self::Progress { inputs, accepted } => format!("progress\t{inputs}\t{accepted}\n"),
            Self::Fault { kind, detail, input } => {
                let hex: String = input.iter().map(|byte| format!("{byte:02x}")).collect();
                format!("fault\t{}\t{}\t{hex}\n", plain(kind), plain(detail))
            }
        })
    }

    pub fn parse(line: &str) -> Option<Self> {
        match line.split('\t').collect::<Vec<_>>()[..] {
            ["progress", inputs, accepted] => {
                Some(Self::Progress { inputs: inputs.parse().ok()?, accepted: accepted.parse().ok()? })
            }
            ["fault", kind, detail, hex] => {
                let byte = |start| u8::from_str_radix(hex.get(start..start + 2)?, 16).ok();
                let input = (0..hex.len()).step_by(2).map(byte).collect::<Option<_>>()?;
                Some(Self::Fault { kind: kind.into(), detail: detail.into(), input })
            }
            _ => None,
        }
    }
}

/// Where the worker with the process number `id` keeps the input that it is running.
pub fn current_input(options: &Options, id: u32) -> PathBuf {
    options.faults.join(format!("current-{id}"))
}

/// Why a worker died.
pub fn explain(status: ExitStatus) -> String {
    match status.code() {
        Some(EXIT_HANG) => "hang".into(),
        Some(EXIT_MEMORY) => "over 2 GiB of memory".into(),
        _ => format!("crash ({status})"),
    }
}

pub fn run(options: &Options) -> Result<(), Stop> {
    let (start, path) = (Instant::now(), current_input(options, std::process::id()));
    let unwritable = |error| Stop::io("write", &path.to_string_lossy(), &error);
    let mut current = File::create(&path).map_err(unwritable)?;
    let subject = Subject::new();
    let mut corpus = Corpus::read(&options.folders, &subject)?;
    note_panics();
    let patience = Duration::from_secs(options.patience);
    std::thread::spawn(move || watch(patience));

    let (mut rng, mut kinds, mut left) = (Rng::with_seed(options.seed), BTreeSet::new(), options.inputs);
    while left > 0 && start.elapsed().as_secs() < options.seconds && resident_bytes() < RETIRING_SIZE {
        let (inputs, mut accepted) = (left.min(BATCH), 0);
        for _ in 0..inputs {
            INPUTS_STARTED.fetch_add(1, Ordering::Relaxed);
            let input = options.target.generate(&corpus, &subject, &mut rng);
            current.rewind().and_then(|()| current.write_all(&input)).map_err(unwritable)?;
            current.set_len(input.len() as u64).map_err(unwritable)?;
            let outcome = catch_unwind(AssertUnwindSafe(|| options.target.run(&subject, &input)));
            let panic = PANIC.lock().unwrap_or_else(PoisonError::into_inner).take();
            match panic.map_or(outcome.unwrap_or(Ok(false)), Err) {
                Ok(false) => {}
                Ok(true) => {
                    accepted += 1;
                    options.target.keep(&mut corpus, input, &mut rng);
                }
                Err(Fault { kind, detail }) if kinds.insert(kind.clone()) => {
                    Message::Fault { kind, detail, input }.send()?
                }
                Err(_) => {}
            }
        }
        Message::Progress { inputs, accepted }.send()?;
        left -= inputs;
    }
    Ok(())
}

fn note_panics() {
    std::panic::set_hook(Box::new(|panic| {
        let place = panic.location().map(|place| format!("{}:{}", place.file(), place.line())).unwrap_or_default();
        let fault = Fault { kind: format!("panic at {place}"), detail: panic_message(panic.payload()).into() };
        PANIC.lock().unwrap_or_else(PoisonError::into_inner).get_or_insert(fault);
    }));
}

fn watch(patience: Duration) {
    let (mut input, mut since) = (0, Instant::now());
    loop {
        std::thread::sleep(Duration::from_millis(50));
        let started = INPUTS_STARTED.load(Ordering::Relaxed);
        if started != input {
            (input, since) = (started, Instant::now());
        }
        if resident_bytes() > MEMORY_LIMIT {
            std::process::exit(EXIT_MEMORY);
        }
        if since.elapsed() > patience {
            std::process::exit(EXIT_HANG);
        }
    }
}

/// Zero on a system that does not tell.
fn resident_bytes() -> u64 {
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let kilobytes =
        status.lines().find_map(|line| line.strip_prefix("VmRSS:")?.split_whitespace().next()?.parse().ok());
    kilobytes.unwrap_or(0u64) << 10
}
