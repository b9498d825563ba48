//! The port that a server listens on.

use std::{
    io::{self, ErrorKind},
    net::{Ipv4Addr, Ipv6Addr, SocketAddr},
};

use anyhow::anyhow;
use critroom_server::Server;
use tokio::net::{TcpListener, TcpSocket};
use url::Url;

/// Room for thousands of clients that all come back at once after a restart. The system may allow less.
const BACKLOG: u32 = 8192;

pub(crate) struct Listener {
    socket: TcpListener,
    pub(crate) address: SocketAddr,
    /// Where this machine reaches it.
    pub(crate) url: Url,
}

impl Listener {
    pub(crate) fn bind(wanted: SocketAddr) -> anyhow::Result<Self> {
        let socket = listen(wanted).map_err(|error| match error.kind() {
            ErrorKind::AddrInUse => {
                anyhow!(
                    "{wanted} is already in use. Stop what is listening there, or choose another port with --listen."
                )
            }
            _ => anyhow!("Cannot listen on {wanted}: {error}. Choose another address with --listen."),
        })?;
        let address = socket.local_addr()?;
        let mut own = address;
        if own.ip().is_unspecified() {
            own.set_ip(if own.is_ipv4() { Ipv4Addr::LOCALHOST.into() } else { Ipv6Addr::LOCALHOST.into() });
        }
        Ok(Self { socket, address, url: format!("http://{own}").parse()? })
    }

    /// Runs `server`, with MCP beside it, until `shutdown`.
    pub(crate) async fn serve(self, server: Server, shutdown: impl Future<Output = ()>) {
        let mcp = critroom_client::mcp::http_router(self.url, server.public_url().cloned());
        server.run(self.socket, mcp, shutdown).await;
    }
}

fn listen(address: SocketAddr) -> io::Result<TcpListener> {
    let socket = if address.is_ipv4() { TcpSocket::new_v4() } else { TcpSocket::new_v6() }?;
    // The address is reused, or the connections of the server before this one would keep the port for a minute.
    socket.set_reuseaddr(true)?;
    socket.bind(address)?;
    socket.listen(BACKLOG)
}
