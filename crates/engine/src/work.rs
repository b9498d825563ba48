//! The work under review: what a draft, or some parts of one, amount to.

use std::{borrow::Cow, sync::Arc};

use crate::Digest;

/// Inline texts in their declared order: one for a plain draft, one for each part, and none for a mere label.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Work(Vec<Arc<str>>);

impl Work {
    /// The parts with a blank line between each.
    pub fn text(&self) -> Option<Cow<'_, str>> {
        match &self.0[..] {
            [] => None,
            [whole] => Some(Cow::Borrowed(whole)),
            parts => Some(parts.join("\n\n").into()),
        }
    }

    /// The hash to which an approval is bound.
    pub fn sha256(&self) -> Option<Digest> {
        self.text().map(|text| Digest::of(text.as_bytes()))
    }
}

impl<T: Into<Arc<str>>> FromIterator<T> for Work {
    fn from_iter<I: IntoIterator<Item = T>>(parts: I) -> Self {
        Self(parts.into_iter().map(Into::into).collect())
    }
}
