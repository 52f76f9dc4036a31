//! Attaching from the console: each kind of system's form, and the attachment that its values stand for.

use std::path::Path;

use docent_model::{Error, Json, JsonMap, Result};
use docent_server::System;
use docent_source::Attachment;

use super::grammar::{AttachOptions, ErpOptions, Login};
use super::{of_kind, postgres, sqlite};
use crate::vault::{BY_NAME, Vault};

const SERVER: [&str; 3] = ["url", "Address", "Like https://erp.example.com"];
const USER: [&str; 3] = ["user", "User", ""];
const PASSWORD: [&str; 3] = ["password", "Password", "It is stored encrypted"];
const ONLY_ONE: &str = "By id or name, where there are several";

pub const SYSTEMS: &[System] = &[
    System {
        kind: "postgres",
        title: "PostgreSQL",
        is_local: false,
        fields: &[["url", "URL", "Like postgres://reader:password@db.example/erp. It is stored encrypted"]],
    },
    System { kind: "sqlite", title: "SQLite", is_local: true, fields: &[["file", "File", "Its path on this machine"]] },
    System {
        kind: "idempiere",
        title: "iDempiere",
        is_local: false,
        fields: &[
            SERVER,
            USER,
            PASSWORD,
            ["tenant", "Tenant", ONLY_ONE],
            ["role", "Role", ONLY_ONE],
            ["organization", "Organization", ONLY_ONE],
            ["warehouse", "Warehouse", ""],
            [
                "dictionary",
                "URL of its database",
                "For its windows, processes and menu, which the REST plugin does not give",
            ],
        ],
    },
    System { kind: "moqui", title: "Moqui", is_local: false, fields: &[SERVER, USER, PASSWORD] },
];

pub fn attachment(vault: &Vault, kind: &str, values: &JsonMap) -> Result<Attachment> {
    let value = |name: &str| values.get(name).and_then(Json::as_str).map(str::to_owned);
    let needed = |name: &str| value(name).ok_or_else(|| Error::invalid("This is required.").at(name));
    // It would send one of the server's own secrets to an address of the form's choosing.
    if let Some(name) = ["url", "password", "dictionary"]
        .into_iter()
        .find(|name| value(name).is_some_and(|text| text.starts_with(BY_NAME)))
    {
        return Err(Error::invalid("A variable can be named only on the command line.").at(name));
    }
    if kind == "sqlite" {
        return sqlite(Path::new(&needed("file")?)).map_err(|error| error.at("file"));
    }
    let url = needed("url")?;
    if kind == "postgres" {
        return postgres(vault, &url);
    }
    let url = url
        .parse()
        .map_err(|_| Error::invalid("Give the server's address, like https://erp.example.com.").at("url"))?;
    let [tenant, role, organization, warehouse] = ["tenant", "role", "organization", "warehouse"].map(value);
    let (user, password) = (Some(needed("user")?), Some(needed("password")?));
    let login = Login { user, password, token: None, tenant, role, organization, warehouse };
    let dictionary = vault.seal(&value("dictionary").unwrap_or_default())?;
    let options = AttachOptions { writable: false, dry_run: false };
    ErpOptions { login, linked_only: false, options }.attachment(
        vault,
        Some(url),
        Attachment { dictionary, ..of_kind(kind) },
    )
}
