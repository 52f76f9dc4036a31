//! The caller that a run has.

use std::sync::Arc;

use super::{Caller, Identity, Policy};
use crate::Engine;
use crate::automation::Cause;

impl Engine {
    /// The user with the role that they have now, in that one app alone.
    pub(crate) fn unattended(
        &self,
        user: &str,
        app: &str,
        policy: Policy,
        cause: Cause,
    ) -> docent_model::Result<Caller> {
        let caller = self.acting_as(user, None)?;
        let (only_apps, cause) = (Some(vec![app.to_owned()]), Some(cause));
        let identity = Identity { policy, only_apps, cause, ..Arc::unwrap_or_clone(caller.identity) };
        Ok(Caller { identity: Arc::new(identity), ..caller })
    }
}
