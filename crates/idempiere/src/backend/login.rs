//! Getting a token: as it was given, by a login in one step or two, or by a refresh.

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use docent_model::text::{bare, list, quote};
use docent_model::{Code, Error, Json, Result};
use docent_remote::{Method, Sent};
use serde::Deserialize;
use serde_json::json;

use super::session::{Session, complete};
use super::{Record, refusal};

pub struct Login {
    pub token: String,
    refresh_token: Option<String>,
    pub context: Context,
}

/// What a token says of itself. The server is the one that checks it.
#[derive(Clone, Copy, Deserialize)]
pub struct Context {
    #[serde(rename = "AD_Client_ID")]
    pub tenant: i64,
    #[serde(rename = "AD_User_ID")]
    pub user: i64,
    #[serde(rename = "AD_Role_ID")]
    pub role: i64,
    #[serde(rename = "AD_Org_ID")]
    pub organization: i64,
    #[serde(rename = "M_Warehouse_ID")]
    pub warehouse: Option<i64>,
}

impl Login {
    fn new(token: &str, refresh_token: Option<&str>) -> Result<Self> {
        let claims = token.split('.').nth(1).and_then(|claims| BASE64_URL_SAFE_NO_PAD.decode(claims).ok());
        let context = claims.and_then(|claims| serde_json::from_slice(&claims).ok());
        let foreign = || Error::new(Code::Forbidden, "The token is not one of iDempiere's, with a tenant and a role.");
        Ok(Self {
            token: token.to_owned(),
            refresh_token: refresh_token.map(str::to_owned),
            context: context.ok_or_else(foreign)?,
        })
    }

    fn of(answer: &Json) -> Result<Self> {
        Self::new(answer["token"].as_str().unwrap_or_default(), answer["refresh_token"].as_str())
    }
}

impl Session {
    pub(super) fn log_in(&self) -> Result<Login> {
        if !self.account.token.is_empty() {
            return Login::new((self.reveal)(&self.account.token)?.trim(), None);
        }
        let given = |name: &str| self.account.context.get(name);
        let credentials = json!({"userName": self.account.user, "password": (self.reveal)(&self.account.password)?});
        let in_one_step = |parameters: Json| {
            let mut body = credentials.clone();
            body["parameters"] = parameters;
            Login::of(&self.authenticate(Method::POST, "/auth/tokens", "", Some(&body))?)
        };
        let parameters = |[tenant, role, organization]: [i64; 3], warehouse: Option<Json>| {
            let mut parameters = json!({"clientId": tenant, "roleId": role, "organizationId": organization});
            if let Some(warehouse) = warehouse {
                parameters["warehouseId"] = warehouse;
            }
            parameters
        };
        let warehouse = given("warehouse").map(|name| name.parse::<i64>().map_or_else(|_| json!(name), Json::from));
        if let [Some(tenant), Some(role), Some(organization)] =
            ["tenant", "role", "organization"].map(|name| given(name)?.parse().ok())
        {
            return in_one_step(parameters([tenant, role, organization], warehouse));
        }
        let first = self.authenticate(Method::POST, "/auth/tokens", "", Some(&credentials))?;
        let (token, is_complete) = (first["token"].as_str().unwrap_or_default(), first.get("refresh_token").is_some());
        if is_complete && self.account.context.is_empty() {
            return Login::of(&first);
        }
        let offered = |what: &str, query: &str| {
            self.authenticate(Method::GET, &format!("/auth/{what}?{query}"), token, None).map(|json| json[what].clone())
        };
        let tenant = choose("tenant", given("tenant"), &first["clients"])?;
        let role = choose("role", given("role"), &offered("roles", &format!("client={tenant}"))?)?;
        let query = format!("client={tenant}&role={role}");
        let organization = choose("organization", given("organization"), &offered("organizations", &query)?)?;
        let only =
            || choose("", None, &offered("warehouses", &format!("{query}&organization={organization}")).ok()?).ok();
        let parameters = parameters([tenant, role, organization], warehouse.or_else(|| only().map(Json::from)));
        if is_complete {
            return in_one_step(parameters);
        }
        Login::of(&self.authenticate(Method::PUT, "/auth/tokens", token, Some(&parameters))?)
    }

    fn authenticate(&self, method: Method, path: &str, token: &str, body: Option<&Json>) -> Result<Json> {
        let response = self.server.read(method, path, |request| complete(request, token, body))?;
        let mut error = match response.json() {
            json @ Json::Object(_) if response.is_success() => return Ok(json),
            _ => refusal(&response, false),
        };
        error.message = match response.status {
            400..=403 => format!("The login of {} failed. {}", quote(&self.account.user), error.message),
            500.. => return Err(error),
            _ => return Err(Error::new(Code::Unavailable, "No REST plugin of iDempiere answers at that address.")),
        };
        Err(error.with_code(Code::Forbidden))
    }

    /// A refresh token that is sent twice revokes its whole chain, so this is never tried again.
    pub(super) fn refresh(&self, Login { refresh_token, context, .. }: &Login) -> Option<Login> {
        let body =
            json!({"refresh_token": refresh_token.as_ref()?, "clientId": context.tenant, "userId": context.user});
        match self.server.write(Method::POST, "/auth/refresh", |request| complete(request, "", Some(&body))) {
            Ok(Sent::Answered(response)) if response.is_success() => Login::of(&response.json()).ok(),
            _ => None,
        }
    }
}

/// The one that is named by its id or its name or, with none named, the only one.
fn choose(what: &str, given: Option<&String>, offered: &Json) -> Result<i64> {
    let offered = Record::each_of(offered);
    let is_meant = |one: &&Record| {
        given.is_none_or(|given| {
            ["id", "name"].iter().filter_map(|key| one.get(key)).any(|own| bare(own).eq_ignore_ascii_case(given))
        })
    };
    if let [one] = offered.iter().filter(is_meant).collect::<Vec<_>>()[..] {
        return Ok(one.number("id").unwrap_or_default());
    }
    let named =
        offered.iter().map(|one| format!("{} {}", one.number("id").unwrap_or_default(), quote(one.text("name"))));
    Err(Error::new(Code::Forbidden, format!("Choose the account's {what} with --{what}: {}.", list(named))))
}
