//! Who is in a room: kinds, roles, and how a seat was got.

use std::fmt;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::Name;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    #[default]
    Human,
    Agent,
}

/// A member with no role observes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    Convener,
    Creator,
    Critic,
    /// Posts a loop's evidence.
    Checker,
}

impl Role {
    pub const ALL: [Self; 4] = [Self::Convener, Self::Creator, Self::Critic, Self::Checker];

    pub fn as_str(self) -> &'static str {
        match self {
            Self::Convener => "convener",
            Self::Creator => "creator",
            Self::Critic => "critic",
            Self::Checker => "checker",
        }
    }
}

impl fmt::Display for Role {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.as_str())
    }
}

/// How a member came by their seat, which tells an audit whom the convener could have spoken for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Via {
    /// The convener was handed the token.
    Issued,
    /// Only whoever redeemed the invite saw the token.
    Invite,
    /// The seat of the account that made the room.
    Account,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Member {
    pub name: Name,
    pub kind: Kind,
    pub roles: Vec<Role>,
    pub via: Via,
    /// The account whose token acts as this member.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    pub account: Option<String>,
}

impl Member {
    pub fn is(&self, role: Role) -> bool {
        self.roles.contains(&role)
    }
}
