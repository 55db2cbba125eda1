//! The time that compiled code spends in the runtime.

use std::time::Duration;

use terrace_ir::{Location, Name};
use terrace_runtime::native::Service;

use crate::Executable;

/// What one op took while a profile was taken: a kernel, a parallel loop, a copy or an allocation.
#[derive(Clone, Debug)]
pub struct ProfileEntry {
    /// The op's name.
    pub op: Name,
    /// Its location.
    pub location: Location,
    /// How often it ran.
    pub runs: u64,
    /// The time of all runs.
    pub time: Duration,
    /// For a kernel, the operations and the bytes of one run.
    pub work: Option<(u64, u64)>,
}

impl Executable {
    /// Starts to time its ops.
    #[doc(hidden)]
    pub fn start_profile(&mut self) {
        self.instance.start_profile();
    }

    /// Stops timing, and gives an entry for each op that was timed.
    #[doc(hidden)]
    pub fn take_profile(&mut self) -> Vec<ProfileEntry> {
        let counts = self.instance.take_profile();
        let services = self.instance.image().services.iter().zip(&self.surroundings.sites).zip(counts);
        let entries = services.map(|((service, site), (runs, time))| {
            let work =
                if let Service::Launch(launch) = service { Some((launch.operations, launch.traffic)) } else { None };
            ProfileEntry { op: site.name, location: site.location, runs, time, work }
        });
        entries.filter(|entry| entry.runs > 0).collect()
    }
}
