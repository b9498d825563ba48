//! `critroom restore`: fills a new database from a backup.

use std::{path::PathBuf, process::ExitCode};

use anyhow::{Context, ensure};

use crate::{
    archive::{self, Archivist},
    database::DatabaseArgs,
    terminal,
};

/// Fill a new data directory, or an empty database, from a backup. It never overwrites
#[derive(clap::Args)]
pub(crate) struct Args {
    /// A file made by `critroom backup`
    file: PathBuf,
    #[command(flatten)]
    database: DatabaseArgs,
}

pub(crate) async fn run(Args { file, database: args }: Args) -> anyhow::Result<ExitCode> {
    ensure!(
        archive::is_backup(&file).with_context(|| format!("Cannot read {}", file.display()))?,
        "{} is no backup. Give a file that `critroom backup` made.",
        file.display()
    );
    let database = args.exclusive().await?;
    let arrived = Archivist::of(database.url(), args.postgres_bin).await?.restore(&file).await?;
    database.close().await;
    terminal::out(format_args!(
        "Restored {}. It holds {arrived}. Start `critroom serve` on it; old links and passwords work.",
        file.display()
    ));
    Ok(ExitCode::SUCCESS)
}
