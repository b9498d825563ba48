//! A private Postgres under a data directory: found or fetched, started with fsync on, and kept running.

mod cluster;
mod durable;
mod error;
#[cfg(feature = "fetch")]
mod fetch;
mod owner;
mod postmaster;
mod programs;
mod socket;

use std::path::{Path, PathBuf};
use std::sync::mpsc;
use std::thread::JoinHandle;

use cluster::Cluster;
pub use cluster::{create_data_dir, exists};
pub use error::Error;
use postmaster::Postmaster;
pub use programs::Programs;
pub use socket::Socket;

/// A running private Postgres. It is started again if it dies, and stops when this is dropped or the process ends.
#[derive(Debug)]
pub struct Postgres {
    socket: Socket,
    pgdata: PathBuf,
    supervisor: Option<(mpsc::Sender<()>, JoinHandle<()>)>,
}

impl Postgres {
    /// Starts the Postgres of `data_dir`, making it if need be, and returns once it takes connections.
    ///
    /// `bin` is the folder of the Postgres programs. Without it they are looked for, and failing that fetched.
    pub async fn start(data_dir: &Path, bin: Option<&Path>) -> Result<Self, Error> {
        let data_dir = data_dir.to_owned();
        let cluster = blocking(move || Cluster::lock(&data_dir)).await?;
        let programs = Programs::for_server(bin, cluster.major()?).await?;
        blocking(move || {
            cluster.prepare(&programs)?;
            let pgdata = cluster.pgdata();
            let socket = Socket::at(&pgdata)?;
            let postmaster = Postmaster::start(&cluster, &programs)?;
            let (stop, stopped) = mpsc::channel();
            // A thread and not a task, so that it outlives the runtime that started it.
            let thread = std::thread::spawn(move || postmaster.supervise(&cluster, &programs, &stopped));
            Ok(Self { socket, pgdata, supervisor: Some((stop, thread)) })
        })
        .await
    }

    /// The database's URL, which works on this machine for this user.
    pub fn url(&self) -> String {
        self.socket.url()
    }

    /// The unix socket that it listens on.
    pub fn socket_path(&self) -> PathBuf {
        self.socket.path()
    }

    /// The id of its main process, which changes when it is started again.
    pub fn pid(&self) -> Option<i32> {
        postmaster::PidFile::read(&self.pgdata).map(|file| file.pid)
    }

    /// Shuts it down cleanly, as dropping does, without blocking the runtime.
    pub async fn stop(self) {
        blocking(move || drop(self)).await;
    }
}

impl Drop for Postgres {
    fn drop(&mut self) {
        if let Some((stop, thread)) = self.supervisor.take() {
            drop(stop);
            let _ = thread.join();
        }
    }
}

async fn blocking<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> T {
    tokio::task::spawn_blocking(work).await.unwrap_or_else(|error| std::panic::resume_unwind(error.into_panic()))
}
