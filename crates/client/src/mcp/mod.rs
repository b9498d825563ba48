//! The MCP server: a seat's tools on stdio, and over streamable HTTP.

mod tools;

use std::sync::Arc;

use axum::{
    Json, Router,
    extract::{Request, State},
    http::{StatusCode, header},
    middleware::{self, Next},
    response::{IntoResponse, Response},
};
use critroom_engine::{Code, Refusal, limits, wire::ErrorBody};
use rmcp::{
    ServiceExt,
    transport::streamable_http_server::{
        StreamableHttpServerConfig, StreamableHttpService, session::never::NeverSessionManager,
    },
};
use tools::{Caller, Tools};
use url::Url;

use crate::{Api, SeatApi};

/// Serves until stdin closes. `account` is for `convene`, and `seat` can come later from `join`.
pub async fn serve_stdio(seat: Option<SeatApi>, account: Option<Api>) -> std::io::Result<()> {
    let tools = Tools::new(Caller { seat, account, only_server: None });
    match tools.serve(rmcp::transport::stdio()).await {
        Ok(service) => service.waiting().await.map(drop).map_err(std::io::Error::other),
        Err(rmcp::service::ServerInitializeError::ConnectionClosed(_)) => Ok(()),
        Err(error) => Err(std::io::Error::other(error)),
    }
}

/// The route `/mcp`, as a client of the API at `own_url`. It keeps no sessions, so any node can answer any call.
pub fn http_router(own_url: Url) -> Router {
    // The check of the Host header guards servers that trust whoever can reach them. Here every request needs a
    // token, and a proxy may give the server any name.
    let config = StreamableHttpServerConfig::default()
        .disable_allowed_hosts()
        .with_legacy_session_mode(false)
        .with_json_response(true)
        .with_max_request_body_bytes(6 * limits::BODY_BYTES + limits::MESSAGE_BYTES);
    let tools = || Ok(Tools::new(Caller::default()));
    let service = StreamableHttpService::new(tools, Arc::new(NeverSessionManager::default()), config);
    let token_check = middleware::from_fn_with_state(Api::new(own_url, None), require_token);
    Router::new().route_service("/mcp", service).route_layer(token_check)
}

async fn require_token(State(server): State<Api>, mut request: Request, next: Next) -> Response {
    let header = request.headers().get(header::AUTHORIZATION).and_then(|value| value.to_str().ok());
    let bearer = header.and_then(|value| value.split_once(' ')).filter(|(word, _)| word.eq_ignore_ascii_case("bearer"));
    let Some(api) = bearer.map(|(_, token)| server.with_token(token.trim())) else { return unauthorized() };
    let mut caller = Caller { only_server: Some(server), ..Caller::default() };
    match api.me().await {
        Ok(me) => match me.room {
            Some(room) => caller.seat = Some(SeatApi { api, room }),
            None => caller.account = Some(api),
        },
        Err(error) if matches!(error.code(), Some(Code::Unauthorized | Code::NotFound)) => return unauthorized(),
        Err(error) => {
            let error = Refusal::new(Code::Unavailable, error.to_string()).hint("Try again in a moment.");
            return (StatusCode::SERVICE_UNAVAILABLE, Json(ErrorBody { error })).into_response();
        }
    }
    request.extensions_mut().insert(caller);
    next.run(request).await
}

fn unauthorized() -> Response {
    let error = Refusal::new(Code::Unauthorized, "MCP needs a token that works.")
        .hint("Send `Authorization: Bearer TOKEN`, with what follows `seat=` in your link.");
    (StatusCode::UNAUTHORIZED, [(header::WWW_AUTHENTICATE, "Bearer")], Json(ErrorBody { error })).into_response()
}
