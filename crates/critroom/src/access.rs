//! Whom a client command acts as: a seat by its link, a saved login, or the local operator.

use std::path::{Path, PathBuf};

use anyhow::{Context, bail};
use critroom_client::{Api, SeatApi};
use serde::{Deserialize, Serialize};
use url::Url;

use crate::local::{Credential, DataDir, read_secret, write_secret};

const LOGIN: &str = "login.json";

/// What `login` keeps in the data directory.
#[derive(Serialize, Deserialize)]
pub(crate) struct Login {
    pub(crate) url: Url,
    pub(crate) token: String,
}

impl Login {
    pub(crate) fn path(data_dir: &Path) -> PathBuf {
        data_dir.join(LOGIN)
    }

    pub(crate) fn read(data_dir: &Path) -> anyhow::Result<Option<Self>> {
        read_secret(&Self::path(data_dir), "critroom login")
    }

    pub(crate) fn write(&self, data_dir: &Path) -> anyhow::Result<()> {
        write_secret(data_dir, LOGIN, self)
    }
}

/// The saved login if there is one, and otherwise the local operator.
pub(crate) fn account(data_dir: &DataDir) -> anyhow::Result<Api> {
    let dir = data_dir.path()?;
    if let Some(Login { url, token }) = Login::read(&dir)? {
        return Ok(Api::new(url, Some(token)));
    }
    match Credential::read(&dir)? {
        Some(Credential { url, token, .. }) => Ok(Api::new(url, Some(token))),
        None => bail!(
            "this needs an account, and {} holds none. Run `critroom serve` or `critroom login URL`.",
            dir.display()
        ),
    }
}

#[derive(clap::Args)]
#[command(next_help_heading = "Seat")]
pub(crate) struct SeatArgs {
    /// The seat's link, in quotes. Prefer the variable, since other users can see a command line
    #[arg(long, env = "CRITROOM_SEAT", value_name = "LINK", hide_env_values = true)]
    seat: Option<String>,
    /// Act instead as the member that your account holds in this room
    #[arg(long, value_name = "ID")]
    room: Option<String>,
    #[command(flatten)]
    pub(crate) data_dir: DataDir,
}

impl SeatArgs {
    pub(crate) fn given(&self) -> anyhow::Result<Option<SeatApi>> {
        Ok(match (&self.room, self.seat.as_deref()) {
            (Some(room), _) => Some(SeatApi { api: account(&self.data_dir)?, room: room.clone() }),
            (None, None | Some("")) => None,
            (None, Some(link)) => Some(SeatApi::from_link(link)?),
        })
    }

    pub(crate) fn seat(&self) -> anyhow::Result<SeatApi> {
        self.given()?.context("no seat is named. Put its link in CRITROOM_SEAT or --seat, or give --room ID.")
    }
}
