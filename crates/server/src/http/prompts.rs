//! The route that gives an agent the prompt for its turn.

use axum::{
    Json,
    http::{HeaderMap, header},
    response::{IntoResponse, Response},
};
use critroom_engine::wire::{Action, Prompt};
use critroom_reports::prompt::{build, entries_needed};
use serde::Deserialize;
use utoipa::IntoParams;

use super::extract::{Query, RoomId, is_plain_text, patience};
use crate::{node::off_thread, refused::Result, room::Seat, store::Stored};

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub(super) struct Waiting {
    /// Seconds to hold the request until it is this member's turn or the run is over, 300 at most.
    wait: Option<f64>,
}

/// All that an agent needs for its turn
///
/// With `Accept: text/plain` the answer is the bare prompt, which is empty out of turn. The headers `Critroom-Action`
/// and `Critroom-About` then give the turn.
#[utoipa::path(
    get, path = "/rooms/{id}/prompt", params(RoomId, Waiting),
    responses((status = 200, content((Prompt = "application/json"), (String = "text/plain")))),
)]
pub(super) async fn prompt(seat: Seat, Query(waiting): Query<Waiting>, headers: HeaderMap) -> Result<Response> {
    seat.wait(patience(waiting.wait)?, |state| seat.turn_of(state).action != Action::Wait).await?;
    let view = seat.view()?;
    let turn = view.turn.clone();
    let mut prompt = None;
    if turn.action.is_awaited() {
        let entries = seat.entries(&entries_needed(&view)).await?;
        let building =
            move || entries.iter().map(Stored::entry).collect::<Result<Vec<_>>>().map(|read| build(&view, &read));
        prompt = off_thread(&seat.node.reporting, building).await??;
    }
    if !is_plain_text(&headers, header::ACCEPT) {
        return Ok(Json(Prompt { turn, prompt }).into_response());
    }
    let action = serde_json::json!(turn.action).as_str().unwrap_or_default().to_owned();
    let headers = [("critroom-action", action), ("critroom-about", turn.about.to_string())];
    Ok((headers, prompt.unwrap_or_default()).into_response())
}
