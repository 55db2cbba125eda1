//! Starts one worker after another, so that a crash or a hang costs one input, and keeps an input of each kind of fault.

use std::collections::BTreeSet;
use std::fs;
use std::io::{self, BufRead, BufReader};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use terrace::driver::{Stop, print_to_stdout};

use crate::Options;
use crate::worker::{Message, current_input};

#[derive(Default)]
struct Tally {
    inputs: u64,
    accepted: u64,
    kinds: BTreeSet<String>,
}

pub fn run(options: &Options) -> Result<(), Stop> {
    let mut tally = Tally::default();
    supervise(options, &mut tally).map_err(|error| Stop::io("fuzz in", &options.faults.to_string_lossy(), &error))?;
    let Tally { inputs, accepted, kinds } = tally;
    let (target, faults) = (options.target.name(), kinds.len());
    print_to_stdout(&format!("{target}: {inputs} inputs, {accepted} accepted, {faults} kinds of fault\n"))?;
    if faults == 0 { Ok(()) } else { Err(Stop::Reported) }
}

fn supervise(options: &Options, tally: &mut Tally) -> io::Result<()> {
    fs::create_dir_all(&options.faults)?;
    let (start, allowed) = (Instant::now(), Duration::from_secs(options.seconds));
    for round in 0.. {
        let Some(time_left) = allowed.checked_sub(start.elapsed()).filter(|_| tally.inputs < options.inputs) else {
            break;
        };
        let (seed, inputs_before) = (options.seed.wrapping_shl(20).wrapping_add(round), tally.inputs);
        let mut worker = Command::new(std::env::current_exe()?)
            .args(std::env::args_os().skip(1))
            .args(["--worker", &format!("--seed={seed}"), &format!("--seconds={}", time_left.as_secs() + 1)])
            .arg(format!("--inputs={}", options.inputs - tally.inputs))
            .stdout(Stdio::piped())
            .spawn()?;
        for line in worker.stdout.take().into_iter().flat_map(|out| BufReader::new(out).lines()) {
            match Message::parse(&line?) {
                Some(Message::Progress { inputs, accepted }) => {
                    tally.inputs += inputs;
                    tally.accepted += accepted;
                }
                Some(Message::Fault { kind, detail, input }) => record(options, tally, kind, &detail, &input)?,
                None => {}
            }
        }
        let (status, current) = (worker.wait()?, current_input(options, worker.id()));
        let input = fs::read(&current).and_then(|input| fs::remove_file(current).map(|()| input));
        if status.code() == Some(1) {
            return Err(io::Error::other("the worker could not start"));
        }
        if !status.success() {
            tally.inputs = tally.inputs.max(inputs_before + 1);
            let kind = format!("{} in round {round}", crate::worker::explain(status));
            record(options, tally, kind, "", &input?)?;
        }
    }
    Ok(())
}

fn record(options: &Options, tally: &mut Tally, kind: String, detail: &str, input: &[u8]) -> io::Result<()> {
    if tally.kinds.contains(&kind) {
        return Ok(());
    }
    let name = format!("{}-{}-{}.{}", options.target.name(), options.seed, tally.kinds.len(), options.target.suffix());
    let path = options.faults.join(name);
    fs::write(&path, input)?;
    _ = print_to_stdout(&format!("{}: {kind}: {detail}\n", path.display()));
    tally.kinds.insert(kind);
    Ok(())
}
