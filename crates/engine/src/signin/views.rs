//! The views of lists that a person has saved. They are theirs alone, and end with their account.

use std::time::Duration;

use docent_model::{Code, Error, Result};
use docent_source::{Books, Ledger};
use serde::{Deserialize, Serialize};

use super::secrets::Kind;
use super::{Person, users};
use crate::Engine;

const VIEWS: Kind = Kind("views", Duration::from_secs(100 * 365 * 24 * 3600));
const MOST_VIEWS: usize = 200;
const MOST_BYTES: usize = 4000;

#[derive(Serialize, Deserialize)]
pub struct SavedView {
    pub name: String,
    /// Its list's screen.
    pub path: String,
    /// Its parameters, as a query string. With none, saving it removes it.
    pub query: Option<String>,
}

fn views_of(books: &dyn Books, user: &str) -> Result<Vec<SavedView>> {
    Ok(VIEWS.find(books, user)?.map(|(_, views)| views).unwrap_or_default())
}

impl Engine {
    pub fn saved_views(&self, person: &Person) -> Result<Vec<SavedView>> {
        self.store.read(|books| views_of(books, person.caller.user()))
    }

    /// It takes the place of that list's view of the same name.
    pub async fn save_view(&self, person: &Person, view: SavedView) -> Result<()> {
        let name = users::one_line("view's name", &view.name).map_err(|error| error.at("name"))?;
        if name.is_empty() {
            return Err(Error::invalid("A view needs a name.").at("name"));
        }
        let (view, user) = (SavedView { name, ..view }, person.caller.user().to_owned());
        let save = move |ledger: &dyn Ledger| {
            let mut views = views_of(ledger, &user)?;
            views.retain(|other| (&other.path, &other.name) != (&view.path, &view.name));
            if let Some(query) = &view.query {
                if views.len() >= MOST_VIEWS || view.path.len() + query.len() > MOST_BYTES {
                    let limits = format!("You can save {MOST_VIEWS} views, of {MOST_BYTES} bytes each.");
                    return Err(Error::new(Code::TooLarge, limits));
                }
                views.push(view);
            }
            VIEWS.put(ledger, &user, &user, &views)
        };
        self.store.write(save).await
    }
}
