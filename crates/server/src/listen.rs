//! Accepts connections and speaks HTTP/1.1 on them.

use std::{pin::pin, sync::Arc, time::Duration};

use axum::{Router, extract::ConnectInfo};
use futures_util::future::BoxFuture;
use hyper::{
    server::conn::http1,
    service::{Service, service_fn},
};
use hyper_util::{
    rt::{TokioIo, TokioTimer},
    service::TowerToHyperService,
};
use tokio::net::TcpListener;

use crate::{limits, node::Node};

/// The box makes this crate compile the loop. A bare future would be compiled by the binary, which is optimised less.
pub(crate) fn accept(node: &Arc<Node>, listener: TcpListener, router: Router) -> BoxFuture<'_, ()> {
    Box::pin(accept_forever(node, listener, router))
}

/// The loop is ours, not axum's, for a timeout on headers, and so that a websocket gets the bare TCP stream back and
/// holds none of HTTP's buffers.
async fn accept_forever(node: &Arc<Node>, listener: TcpListener, router: Router) {
    let router = TowerToHyperService::new(router.with_state(()));
    loop {
        let (stream, peer) = match listener.accept().await {
            Ok(accepted) => accepted,
            Err(error) => {
                // Most often there are no file descriptors left, and only time frees one.
                tracing::warn!(%error, "a connection could not be accepted");
                tokio::time::sleep(Duration::from_millis(100)).await;
                continue;
            }
        };
        let _ = stream.set_nodelay(true);
        let (router, stopping) = (router.clone(), node.stopping.clone());
        let service = service_fn(move |mut request: hyper::Request<hyper::body::Incoming>| {
            request.extensions_mut().insert(ConnectInfo(peer));
            router.call(request)
        });
        node.guests.spawn(async move {
            let mut http = http1::Builder::new();
            http.timer(TokioTimer::new()).header_read_timeout(limits::HEADERS_WITHIN);
            let mut connection = pin!(http.serve_connection(TokioIo::new(stream), service).with_upgrades());
            if stopping.run_until_cancelled(connection.as_mut()).await.is_none() {
                connection.as_mut().graceful_shutdown();
                let _ = connection.await;
            }
        });
    }
}
