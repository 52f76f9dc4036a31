//! What may hold a secret, beside the columns that the dictionary marks. Its marks miss most of them.

use docent_model::{Type, naming};

use super::Kind;

/// Credentials and settings, and logs in which any column's values may stand.
const TABLES: [&str; 15] = [
    "AD_Password_History",
    "AD_PasswordResetToken",
    "AD_AuthorizationAccount",
    "AD_AuthorizationCredential",
    "MFA_Registration",
    "MFA_RegisteredDevice",
    "SSO_PrincipalConfig",
    "REST_AuthToken",
    "REST_RefreshToken",
    "AD_SysConfig",
    "AD_ChangeLog",
    "AD_ChangeLog_v",
    "AD_Session",
    "AD_PInstance_Para",
    "AD_Scheduler_Para",
];

pub fn is_secret_table(name: &str) -> bool {
    TABLES.iter().any(|table| table.eq_ignore_ascii_case(name))
}

pub fn is_secret_column(name: &str, kind: &Kind) -> bool {
    match kind {
        Kind::Text(_) | Kind::Other => name.ends_with("PW") || naming::is_secret(name, &Type::Text),
        Kind::Integer => naming::is_secret(name, &Type::Integer),
        _ => false,
    }
}
