//! What a person's browser does with Docent's pages: it keeps cookies, follows redirects and sends forms.

use std::cell::RefCell;
use std::collections::HashMap;

use url::Url;

use super::client::Reply;
use super::{Client, Docent};

pub struct Browser {
    http: Client,
    pub cookies: RefCell<HashMap<String, String>>,
}

pub struct Page {
    /// Where the last redirect led, even if that is outside Docent.
    pub url: Url,
    pub reply: Reply,
}

impl Browser {
    pub fn new(docent: &Docent) -> Self {
        Self { http: Client::new(&docent.url, ""), cookies: RefCell::default() }
    }

    pub fn signed_in(docent: &Docent, user: &str) -> Self {
        let browser = Self::new(docent);
        assert_eq!(browser.open(&docent.store.run(&["login", "--user", user])).url.path(), "/ui");
        browser
    }

    pub fn open(&self, link: &str) -> Page {
        self.visit("GET", link, "")
    }

    pub fn post(&self, link: &str, fields: &[(&str, &str)]) -> Page {
        self.visit("POST", link, &encoded(fields))
    }

    /// Sends the page's hidden fields, and these.
    pub fn submit(&self, page: &Page, link: &str, fields: &[(&str, &str)]) -> Page {
        let hidden = page.reply.body.split("<input type=\"hidden\" name=\"").skip(1).map(|rest| {
            let parts: Vec<&str> = rest.split('"').collect();
            (parts[0], parts[2])
        });
        self.post(link, &fields.iter().copied().chain(hidden).collect::<Vec<_>>())
    }

    fn visit(&self, method: &str, link: &str, body: &str) -> Page {
        let url = Url::parse(&self.http.url).unwrap().join(link).unwrap();
        let cookies: Vec<String> =
            self.cookies.borrow().iter().map(|(name, value)| format!("{name}={value}")).collect();
        let headers =
            [("cookie", cookies.join("; ")), ("content-type", "application/x-www-form-urlencoded".to_owned())];
        let headers = headers.each_ref().map(|(name, value)| (*name, value.as_str()));
        let reply = self.http.send(method, &url[url::Position::BeforePath..], &headers, body);
        for cookie in reply.headers.get_all("set-cookie") {
            let (name, value) = cookie.to_str().unwrap().split(';').next().unwrap().split_once('=').unwrap();
            self.cookies.borrow_mut().insert(name.to_owned(), value.to_owned());
        }
        match reply.headers.get("location").map(|next| next.to_str().unwrap().to_owned()) {
            Some(next) if next.starts_with('/') => self.open(&next),
            Some(elsewhere) => Page { url: elsewhere.parse().unwrap(), reply },
            None => Page { url, reply },
        }
    }
}

impl Page {
    pub fn parameter(&self, name: &str) -> Option<String> {
        self.url.query_pairs().find(|(given, _)| given == name).map(|(_, value)| value.into_owned())
    }
}

pub fn encoded(fields: &[(&str, &str)]) -> String {
    url::form_urlencoded::Serializer::new(String::new()).extend_pairs(fields).finish()
}
