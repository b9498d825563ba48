//! A seat: a token that has been found to be one member of one room.

use std::{sync::Arc, time::Duration};

use critroom_engine::{
    Code, Decision, Entry, Name, Refusal, Room, Seq, Timestamp,
    wire::{Turn, View},
};
use parking_lot::RwLockReadGuard;
use uuid::Uuid;

use super::{LiveRoom, Retired, State};
use crate::{
    node::Node,
    refused::{Refused, Result},
    tokens::Claims,
};

#[derive(Clone)]
pub(crate) struct Seat {
    pub(crate) node: Arc<Node>,
    pub(crate) live: Arc<LiveRoom>,
    pub(crate) holder: Holder,
}

/// A member, and by what right somebody acts as them.
#[derive(Clone)]
pub(crate) struct Holder {
    pub(crate) name: Name,
    right: Right,
}

#[derive(Clone, Copy)]
enum Right {
    /// The seat's token, which this entry issued.
    Token(Seq),
    Session(Uuid),
}

/// Why a seat is no longer held.
#[derive(Clone, Copy)]
pub(crate) enum Lapse {
    Removed,
    Reissued,
    Retired(Retired),
}

impl From<Lapse> for Refused {
    fn from(lapse: Lapse) -> Self {
        let ended = |message| Self::new(Code::Unauthorized, message, "Ask the convener for a new link.");
        match lapse {
            Lapse::Removed => ended("This member has been removed from the room."),
            Lapse::Reissued => ended("This seat's link has been reissued, which ended this one."),
            Lapse::Retired(Retired::Deleted) => Self::no_room(),
            Lapse::Retired(Retired::Rewound) => Self::for_now("The room is being loaded again."),
            Lapse::Retired(Retired::Panicked) => Self::fault("the task that keeps this room panicked"),
            Lapse::Retired(Retired::Unreadable) => Self::cannot_read("the latest entry of this room's record"),
        }
    }
}

impl Holder {
    pub(crate) fn stands(&self, state: &State) -> Result<(), Lapse> {
        if let Some(why) = state.retired {
            return Err(Lapse::Retired(why));
        }
        match (state.room.seat_issued(&self.name), self.right) {
            (None, _) => Err(Lapse::Removed),
            (Some(issued), Right::Token(held)) if issued != held => Err(Lapse::Reissued),
            _ => Ok(()),
        }
    }
}

impl Seat {
    /// The seat, in a room that has all that any node had committed when this was called.
    pub(crate) async fn fresh(node: &Arc<Node>, room: &str, claims: &Claims) -> Result<Self> {
        let live = own_room(node, room, claims).await?;
        live.refresh(node).await?;
        Self::within(node, live, claims)
    }

    /// The seat as far as this node knows. That will do for a post, whose commit fails if the node is behind.
    pub(crate) async fn for_posting(node: &Arc<Node>, room: &str, claims: &Claims) -> Result<Self> {
        let live = own_room(node, room, claims).await?;
        if let Ok(seat) = Self::within(node, live.clone(), claims) {
            return Ok(seat);
        }
        live.refresh(node).await?;
        Self::within(node, live, claims)
    }

    /// An account's seat in a room that it made, unless the seat or the room is gone. A room that this node cannot read
    /// counts as gone, so that it does not keep the account from its others.
    pub(crate) async fn of_maker(node: &Arc<Node>, room: Uuid, claims: &Claims) -> Result<Option<Self>> {
        let seat = async {
            let live = node.rooms.get(node, room).await?;
            live.refresh(node).await?;
            Self::within(node, live, claims)
        };
        match seat.await {
            Err(refused) if refused.code() != Code::Unavailable => Ok(None),
            seat => seat.map(Some),
        }
    }

    /// The seat that these claims hold in a room that is known to be theirs.
    fn within(node: &Arc<Node>, live: Arc<LiveRoom>, claims: &Claims) -> Result<Self> {
        let holder = match claims {
            Claims::Seat { name, seq, .. } => Holder { name: name.clone(), right: Right::Token(*seq) },
            Claims::Account { account, session } => {
                let name = live.state().room.member_of_account(account).ok_or(Lapse::Removed)?.name.clone();
                Holder { name, right: Right::Session(*session) }
            }
        };
        holder.stands(&live.state())?;
        Ok(Self { node: node.clone(), live, holder })
    }

    pub(crate) fn name(&self) -> &Name {
        &self.holder.name
    }

    /// The room's state, as long as the seat is held. Whatever is read for a member is read through this.
    pub(crate) fn state(&self) -> Result<RwLockReadGuard<'_, State>, Lapse> {
        let state = self.live.state();
        self.holder.stands(&state).map(|()| state)
    }

    pub(crate) fn view_of(&self, state: &State) -> Result<View, Lapse> {
        let mut view = state.room.view(self.name(), self.node.store.health.awake_since()).ok_or(Lapse::Removed)?;
        state.presence.fill_in(&mut view);
        Ok(view)
    }

    pub(crate) fn view(&self) -> Result<View, Lapse> {
        self.view_of(&*self.state()?)
    }

    pub(crate) fn turn_of(&self, state: &State) -> Turn {
        state.room.turn(self.name(), self.node.store.health.awake_since())
    }

    /// Makes a change in this member's name, if the seat is still held when its time comes.
    pub(crate) async fn change(
        &self,
        decide: impl Fn(&Room, Timestamp) -> Result<Decision, Refusal> + Send + Sync + 'static,
    ) -> Result<Entry> {
        self.live.change(Some(self.holder.clone()), None, decide).await
    }

    /// Waits until `has_come`, for no longer than `patience`, or until the server stops.
    pub(crate) async fn wait(&self, patience: Duration, has_come: impl Fn(&State) -> bool) -> Result<()> {
        let mut changed = self.live.subscribe();
        if patience.is_zero() || has_come(&*self.state()?) {
            return Ok(());
        }
        let waiting =
            async { while changed.changed().await.is_ok() && self.state().is_ok_and(|state| !has_come(&state)) {} };
        let _ = tokio::time::timeout(patience, self.node.stopping.run_until_cancelled(waiting)).await;
        if self.is_signed_out().await { Err(Refused::bad_token()) } else { Ok(()) }
    }

    /// Whether the seat is held through an account that has since signed out.
    pub(crate) async fn is_signed_out(&self) -> bool {
        let Right::Session(session) = self.holder.right else { return false };
        matches!(Box::pin(self.node.store.session(session, None)).await, Ok(None))
    }
}

/// Nothing is loaded for a token that has no business in the room.
async fn own_room(node: &Arc<Node>, room: &str, claims: &Claims) -> Result<Arc<LiveRoom>> {
    let asked = Uuid::try_parse(room).ok();
    let is_own = match claims {
        Claims::Seat { room, .. } => asked == Some(*room),
        Claims::Account { session, .. } => node.store.session(*session, asked).await?.ok_or_else(Refused::bad_token)?,
    };
    node.rooms.get(node, asked.filter(|_| is_own).ok_or_else(Refused::no_room)?).await
}
