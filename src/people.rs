//! `docent token`, `docent user` and `docent login`.

use docent_engine::access::{Limits, NewToken};
use docent_engine::signin::UserEdit;
use docent_engine::{Engine, Interface};
use docent_model::{Code, Error, Result};

use crate::cli::{TokenCommand, UserCommand};
use crate::terminal::print;

pub async fn token(engine: &Engine, command: TokenCommand) -> Result<()> {
    let owner = engine.person_at_shell()?.caller;
    match command {
        TokenCommand::Create { user, role, app, writes, label, expires, limits } => {
            if let Some(user) = user.as_ref().filter(|user| *user != owner.user() && role.is_none()) {
                eprintln!("No --role was given, so {user} keeps only the roles that they have already.");
            }
            let limits = Limits {
                rate: limits.rate,
                rows: limits.rows,
                batch: limits.batch,
                script_millis: limits.script_millis,
            };
            let new = NewToken { user, label, role, app, policy: writes.policy, limits, lifetime: expires.0 };
            let (id, secret) = engine.create_token(&engine.person_at_shell()?, new).await?;
            eprintln!("Its id, for lists and for revoking, is {id}.");
            print(&secret);
        }
        TokenCommand::List => {
            for token in engine.tokens(&owner)? {
                let limits: serde_json::Map<_, _> = serde_json::from_str(&token.limits).map_err(Error::internal)?;
                let limits = limits
                    .iter()
                    .filter(|(_, most)| !most.is_null())
                    .map(|(name, most)| (name.as_str(), Some(most.to_string())));
                let details = [
                    ("app", token.apps.map(|apps| apps.join(","))),
                    ("role", token.role),
                    ("user-is", Some(engine.roles_of(&token.user)?.join(", "))),
                    match token.audience {
                        Some(_) => ("expires", Some("once unused for 90 days".to_owned())),
                        None => ("expires", token.expires.map(|time| format!("{time:.0}"))),
                    },
                    ("label", Some(token.label).filter(|label| !label.is_empty())),
                ];
                let details: String = details
                    .into_iter()
                    .chain(limits)
                    .filter_map(|(what, it)| Some(format!("\t{what}={}", it?)))
                    .collect();
                print(&format!("{}\t{}\twrites={}{details}", token.id, token.user, token.writes));
            }
        }
        TokenCommand::Revoke { token } => {
            print(&format!("Revoked {}.", engine.revoke_token(&owner, Interface::Cli, &token).await?))
        }
    }
    Ok(())
}

pub async fn user(engine: &Engine, command: UserCommand) -> Result<()> {
    let owner = engine.person_at_shell()?;
    let put = |user: crate::cli::UserOptions| {
        let edit =
            UserEdit { name: user.name, email: user.email, is_owner: user.owner, role: user.role, app: user.app };
        engine.put_user(&owner.caller, Interface::Cli, edit)
    };
    match command {
        UserCommand::Set(user) => print(&format!("Saved {}.", put(user).await?)),
        UserCommand::Invite(user) => {
            let address = address(engine)?;
            print(&format!("{address}/invitations/{}", engine.invite(&owner, put(user).await?).await?));
        }
        UserCommand::List => {
            for account in engine.accounts(&owner.caller)? {
                let roles = if account.roles.is_empty() { "no role".to_owned() } else { account.roles.join(", ") };
                let details =
                    account.email.into_iter().chain(account.has_password.then(|| "has a password".to_owned()));
                print(&[account.name, roles].into_iter().chain(details).collect::<Vec<_>>().join("\t"));
            }
        }
        UserCommand::Remove { name } => {
            engine.remove_user(&owner.caller, Interface::Cli, name.clone()).await?;
            print(&format!("Removed {name}."));
        }
    }
    Ok(())
}

pub async fn login(engine: &Engine, user: Option<String>) -> Result<()> {
    let address = address(engine)?;
    print(&format!("{address}/sign-in/link/{}", engine.create_link(user).await?));
    Ok(())
}

fn address(engine: &Engine) -> Result<String> {
    let absent = || {
        Error::new(
            Code::Unavailable,
            "No server is running on this store. Start `docent serve` first, or wait until it has started.",
        )
    };
    engine.address()?.ok_or_else(absent)
}
