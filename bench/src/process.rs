//! A server's process, and what Linux says that a process has used.

use std::{
    fs::{self, File},
    net::{Ipv4Addr, SocketAddr, TcpListener, TcpStream},
    path::{Path, PathBuf},
    process::{Child, Command, Stdio},
    time::{Duration, Instant},
};

use anyhow::{Context, Result, bail, ensure};
use nix::{
    sys::signal::{Signal, kill},
    unistd::Pid,
};

/// The unit of the times in `/proc/<pid>/stat`, which Linux fixes at 100 a second.
const TICK: Duration = Duration::from_millis(10);
const START_LIMIT: Duration = Duration::from_secs(60);

/// A child that listens on loopback. It is killed when dropped.
pub(crate) struct Process {
    child: Child,
    log: PathBuf,
}

impl Process {
    /// Starts the command, and returns once `address` takes connections.
    pub(crate) async fn start(mut command: Command, address: SocketAddr, folder: &Path) -> Result<Self> {
        let log = folder.join("log");
        let output = File::create(&log)?;
        let child = command.stdin(Stdio::null()).stdout(output.try_clone()?).stderr(output).spawn();
        let program = command.get_program().display();
        let mut process = Self { child: child.with_context(|| format!("cannot start {program}"))?, log };
        let began = Instant::now();
        while TcpStream::connect(address).is_err() {
            if process.child.try_wait()?.is_some() || began.elapsed() > START_LIMIT {
                bail!("{program} did not start:\n{}", fs::read_to_string(&process.log)?);
            }
            tokio::time::sleep(Duration::from_millis(10)).await;
        }
        Ok(process)
    }

    /// Stops it as an operator would.
    pub(crate) fn terminate(&mut self) -> Result<()> {
        kill(Pid::from_raw(self.id().try_into()?), Signal::SIGTERM)?;
        self.child.wait()?;
        Ok(())
    }

    pub(crate) fn id(&self) -> u32 {
        self.child.id()
    }

    pub(crate) fn resident_kib(&self) -> Result<f64> {
        let status = fs::read_to_string(format!("/proc/{}/status", self.id()))?;
        let line = status.lines().find_map(|line| line.strip_prefix("VmRSS:")).context("the server has exited")?;
        Ok(line.trim_end_matches("kB").trim().parse()?)
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

pub(crate) fn free_address() -> Result<SocketAddr> {
    Ok(TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?.local_addr()?)
}

/// What a command that ends by itself printed.
pub(crate) fn output_of(command: &mut Command) -> Result<String> {
    let program = command.get_program().display().to_string();
    let output = command.output().with_context(|| format!("cannot start {program}"))?;
    ensure!(output.status.success(), "{program} failed: {}", String::from_utf8_lossy(&output.stderr));
    Ok(String::from_utf8(output.stdout)?)
}

struct Stat {
    parent: u32,
    own: Duration,
    of_ended_children: Duration,
}

fn stat(pid: u32) -> Option<Stat> {
    let text = fs::read_to_string(format!("/proc/{pid}/stat")).ok()?;
    // The second field is the program's name, which may hold anything.
    let fields: Vec<_> = text.rsplit_once(')')?.1.split_whitespace().collect();
    let field = |number: usize| fields.get(number - 3)?.parse::<u32>().ok();
    Some(Stat {
        parent: field(4)?,
        own: TICK * (field(14)? + field(15)?),
        of_ended_children: TICK * (field(16)? + field(17)?),
    })
}

/// User and system time of one process.
pub(crate) fn cpu_time(pid: u32) -> Result<Duration> {
    Ok(stat(pid).with_context(|| format!("process {pid} has exited"))?.own)
}

/// User and system time of a process and its children, past and present.
pub(crate) fn cpu_time_with_children(pid: u32) -> Result<Duration> {
    let parent = stat(pid).with_context(|| format!("process {pid} has exited"))?;
    let processes = fs::read_dir("/proc")?.filter_map(|entry| stat(entry.ok()?.file_name().to_str()?.parse().ok()?));
    let children: Duration = processes.filter(|process| process.parent == pid).map(|child| child.own).sum();
    Ok(parent.own + parent.of_ended_children + children)
}
