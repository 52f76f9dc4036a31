//! An ERP's address and account, as they are stored.

use std::io::IsTerminal;

use docent_model::{Error, Result};
use docent_source::{Account, Attachment};
use percent_encoding::percent_decode_str;
use url::Url;

use super::grammar::{ErpOptions, Login};
use crate::vault::Vault;

impl ErpOptions {
    pub fn attachment(&self, vault: &Vault, url: Option<Url>, attachment: Attachment) -> Result<Attachment> {
        let Some(url) = url else {
            let context = self.login.tenant.iter().map(|tenant| ("tenant".to_owned(), tenant.clone())).collect();
            return Ok(Attachment { account: Some(Account { context, ..Account::default() }), ..attachment });
        };
        if !matches!(url.scheme(), "http" | "https") || url.query().is_some() {
            return Err(Error::invalid("--url is the server's address, like https://erp.example.com."));
        }
        let target = format!("{}{}", url.origin().ascii_serialization(), url.path().trim_end_matches('/'));
        let account = Some(self.login.account(vault, Some(&url))?);
        Ok(Attachment { shown: target.clone(), target, account, is_linked_only: self.linked_only, ..attachment })
    }
}

impl Login {
    /// The name and the password may stand in the URL too.
    pub fn account(&self, vault: &Vault, url: Option<&Url>) -> Result<Account> {
        let decoded = |text: &str| {
            Some(percent_decode_str(text).decode_utf8_lossy().into_owned()).filter(|text| !text.is_empty())
        };
        let user = self.user.clone().or_else(|| decoded(url?.username()));
        let password = match (&user, self.password.clone().or_else(|| decoded(url?.password()?))) {
            _ if self.token.is_some() => String::new(),
            (Some(_), Some(password)) => password,
            (Some(user), None) if std::io::stdin().is_terminal() => {
                rpassword::prompt_password(format!("Password of {user}: ")).map_err(Error::internal)?
            }
            _ => return Err(Error::invalid("Give the ERP's account: --user and --password, or --token.")),
        };
        let context = [
            ("tenant", &self.tenant),
            ("role", &self.role),
            ("organization", &self.organization),
            ("warehouse", &self.warehouse),
        ];
        Ok(Account {
            user: user.unwrap_or_default(),
            password: vault.seal(&password)?,
            token: vault.seal(self.token.as_deref().unwrap_or_default())?,
            context: context.into_iter().filter_map(|(key, value)| Some((key.to_owned(), value.clone()?))).collect(),
        })
    }
}
