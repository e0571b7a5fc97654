//! A process and its descendants, which are killed when this is dropped.
//!
//! `process-wrap` can't end the whole group once this program has been killed: its signal on a parent's death is for
//! Linux only, and misses grandchildren. That takes a watchdog, which leads the group. Nor can it manage a process
//! that joins the watchdog's group, since it takes the process's own id for the group's, and would signal nobody.

use std::{
    io,
    process::Stdio,
    sync::atomic::{AtomicBool, Ordering},
};

use tokio::process::{Child, Command};

pub(super) struct Group {
    id: u32,
    /// Once its members are gone, the system may give the number to someone else.
    killed: AtomicBool,
    _watchdog: Option<Child>,
}

impl Group {
    pub(super) fn spawn(command: &mut Command) -> io::Result<(Self, Child)> {
        let watchdog = system::lead(command);
        let process = command.spawn()?;
        let id = watchdog
            .as_ref()
            .unwrap_or(&process)
            .id()
            .ok_or_else(|| io::Error::other("it ended at once"))?;
        Ok((
            Self {
                id,
                killed: AtomicBool::new(false),
                _watchdog: watchdog,
            },
            process,
        ))
    }

    pub(super) fn terminate(&self) {
        if !self.killed.load(Ordering::Relaxed) {
            system::signal(self.id, false);
        }
    }

    pub(super) fn kill(&self) {
        if !self.killed.swap(true, Ordering::Relaxed) {
            system::signal(self.id, true);
        }
    }
}

impl Drop for Group {
    fn drop(&mut self) {
        self.kill();
    }
}

#[cfg(unix)]
mod system {
    use rustix::process::{Pid, Signal, kill_process_group};

    use super::{Child, Command, Stdio};

    /// Waits for the pipe from this program to close, which it does however the program ends, even by `SIGKILL`.
    const WATCHDOG: &str = "trap '' TERM HUP; read -r _; kill -s TERM 0; sleep 2; kill -s KILL 0";

    /// Puts the command in a new process group, which a watchdog leads where there is a shell to run one.
    pub(super) fn lead(command: &mut Command) -> Option<Child> {
        let mut watchdog = Command::new("/bin/sh");
        watchdog
            .args(["-c", WATCHDOG])
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null());
        let watchdog = watchdog.process_group(0).kill_on_drop(true).spawn().ok();
        command.process_group(
            watchdog
                .as_ref()
                .and_then(Child::id)
                .map_or(0, u32::cast_signed),
        );
        watchdog
    }

    pub(super) fn signal(group: u32, kill: bool) {
        if let Some(group) = Pid::from_raw(group.cast_signed()) {
            // The one failure to expect is that nobody is left.
            let _ = kill_process_group(group, if kill { Signal::KILL } else { Signal::TERM });
        }
    }
}

#[cfg(not(unix))]
mod system {
    use super::{Child, Command, Stdio};

    pub(super) fn lead(_: &mut Command) -> Option<Child> {
        None
    }

    pub(super) fn signal(process: u32, kill: bool) {
        let mut taskkill = std::process::Command::new("taskkill");
        taskkill
            .args(["/T", "/PID", &process.to_string()])
            .args(kill.then_some("/F"));
        let _ = taskkill
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .status();
    }
}
