//! Tokens, which are signed and say whose they are, and codes, which are random and stored as hashes.

use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};
use critroom_engine::{Name, Seq};
use jsonwebtoken::{Algorithm, DecodingKey, EncodingKey, Header, Validation};
use serde::{Deserialize, Serialize};
use uuid::Uuid;

use crate::{
    refused::{Refused, Result},
    store::StartError,
};

pub(crate) const KEY_BYTES: usize = 32;

/// What a token says. Neither kind expires: a seat's ends by the record, and an account's with its session.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(untagged)]
pub(crate) enum Claims {
    Seat {
        room: Uuid,
        #[serde(rename = "sub")]
        name: Name,
        /// The entry that issued this token.
        seq: Seq,
    },
    Account {
        #[serde(rename = "sub")]
        account: String,
        session: Uuid,
    },
}

pub(crate) struct Signer {
    encoding: EncodingKey,
    decoding: DecodingKey,
    validation: Validation,
}

impl Signer {
    pub(crate) fn new(secret: &[u8]) -> Result<Self, StartError> {
        if secret.len() < KEY_BYTES {
            return Err(StartError::ShortKey);
        }
        let mut validation = Validation::new(Algorithm::HS256);
        validation.required_spec_claims.clear();
        let encoding = EncodingKey::from_secret(secret).map_err(|_| StartError::ShortKey)?;
        let decoding = DecodingKey::from_secret(secret).map_err(|_| StartError::ShortKey)?;
        Ok(Self { encoding, decoding, validation })
    }

    pub(crate) fn sign(&self, claims: &Claims) -> String {
        jsonwebtoken::encode(&Header::new(Algorithm::HS256), claims, &self.encoding).expect("claims are plain data")
    }

    /// What the token says, if this server signed it. Whether that still holds is for the caller to find out.
    pub(crate) fn read(&self, token: &str) -> Result<Claims> {
        let read = jsonwebtoken::decode(token, &self.decoding, &self.validation);
        read.map(|token| token.claims).map_err(|_| Refused::bad_token())
    }
}

/// A code for an invite or a sign-in link: 144 random bits. It starts with a letter, so that it cannot pass for a flag.
pub(crate) fn new_code() -> String {
    format!("c{}", BASE64_URL_SAFE_NO_PAD.encode(rand::random::<[u8; 18]>()))
}
