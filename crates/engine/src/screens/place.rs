//! Reading a path: `/app/Module/Object`, then a page or a record, then an action's form.

use docent_model::app::{ID, Page};
use docent_model::names::{self, Named, Notes};
use docent_model::text::{list, quote};
use docent_model::{App, Code, Error, Object, ObjectId, Result};
use heck::ToUpperCamelCase;
use percent_encoding::percent_decode_str;

use super::links;
use super::tasks::{self, Task};
use crate::access::{Access, Caller};

const MOST_BYTES: usize = 2000;

#[derive(Clone)]
pub enum Place {
    /// With whether the caller may create apps.
    Root(bool),
    In(Access, Spot),
}

#[derive(Clone, PartialEq)]
pub enum Spot {
    App,
    /// Where an admin changes the app itself.
    Design,
    /// Where an admin says who may do what.
    Access,
    Inbox,
    /// A native app's jobs, workflows and watchers, and one of them.
    Jobs,
    Job(String),
    Module(usize),
    List(ObjectId),
    Page(usize),
    Record(ObjectId, String),
}

/// A screen that one more segment can name.
#[derive(Clone)]
struct Child<'a> {
    name: String,
    about: &'a docent_model::app::About,
    spot: Spot,
}

impl Named for Child<'_> {
    fn name(&self) -> &str {
        &self.name
    }

    fn aliases(&self) -> impl Iterator<Item = &str> {
        self.about.aliases.iter().chain([&self.about.title]).map(String::as_str)
    }
}

impl Spot {
    fn of_module(app: &App, module: usize) -> Self {
        let head = app.objects.iter().find(|object| object.module == Some(module) && links::heads_module(app, object));
        head.map_or(Spot::Module(module), |object| Spot::List(object.id))
    }

    /// What one segment can name from here: first the screens directly below, then those that skip a level.
    fn children<'a>(&self, app: &'a App) -> [Vec<Child<'a>>; 2] {
        let objects = app.objects.iter().map(|object| {
            (
                object.module,
                Child { name: object.name.to_upper_camel_case(), about: object, spot: Spot::List(object.id) },
            )
        });
        let pages = app
            .pages
            .iter()
            .enumerate()
            .map(|(index, page)| (page, Child { name: page.name.clone(), about: page, spot: Spot::Page(index) }));
        let below = |module: Option<usize>, head: Option<ObjectId>| {
            let is_near = |of: Option<usize>| module.is_none() || of == module;
            let objects = objects.clone().filter(|(of, _)| is_near(*of)).map(|(of, child)| (of == module, child));
            let pages = pages.clone().filter(|(page, _)| is_near(page.module));
            let is_under_list =
                |page: &Page| page.object.is_some_and(|own| Some(own) != head && app.objects[own].module == module);
            let pages = pages.map(|(page, child)| (page.module == module && !is_under_list(page), child));
            let modules =
                app.modules.iter().enumerate().filter(|(_, inner)| is_near(inner.parent)).map(|(index, inner)| {
                    (
                        inner.parent == module,
                        Child { name: inner.name.clone(), about: inner, spot: Spot::of_module(app, index) },
                    )
                });
            let (direct, deeper): (Vec<_>, Vec<_>) =
                modules.chain(objects).chain(pages).partition(|(is_direct, _)| *is_direct);
            [direct, deeper].map(|children| children.into_iter().map(|(_, child)| child).collect::<Vec<_>>())
        };
        match *self {
            Spot::App => below(None, None),
            Spot::Module(module) => below(Some(module), None),
            Spot::List(id) if links::heads_module(app, &app.objects[id]) => below(app.objects[id].module, Some(id)),
            Spot::List(id) => {
                [pages.filter(|(page, _)| page.object == Some(id)).map(|(_, child)| child).collect(), Vec::new()]
            }
            Spot::Design | Spot::Access | Spot::Page(_) | Spot::Record(..) => Default::default(),
            Spot::Inbox | Spot::Jobs | Spot::Job(_) => Default::default(),
        }
    }

    fn child(&self, app: &App, segment: &str) -> Result<Option<Spot>> {
        let [direct, deeper] = self.children(app);
        // A name that is spelt right wins over a loose reading of a nearer one.
        let spelt = direct.iter().chain(&deeper).find(|child| names::key(&child.name) == names::key(segment));
        let found = match spelt {
            Some(child) => Some(child),
            None => names::find(segment, direct.iter())?
                .map_or_else(|| names::find(segment, deeper.iter()), |child| Ok(Some(child)))?,
        };
        Ok(found.map(|child| child.spot.clone()))
    }

    /// Whether a segment after the object's list would be read as something other than an id.
    pub fn is_name_under(app: &App, object: &Object, segment: &str) -> bool {
        // Generated ids are settled without a search.
        let could_be = segment.starts_with(char::is_alphabetic) && object.id_format.number(segment).is_none();
        could_be
            && (!matches!(Spot::List(object.id).child(app, segment), Ok(None)) || tasks::is_task_name(object, segment))
    }
}

/// What separates a path's segments, and those.
pub fn split(path: &str) -> Result<(char, Vec<&str>)> {
    if path.len() > MOST_BYTES {
        return Err(Error::new(Code::TooLarge, format!("A path can be at most {MOST_BYTES} bytes long.")).at("path"));
    }
    let path = path.trim().trim_start_matches('/');
    let separator = if path.contains('/') { '/' } else { '.' };
    Ok((separator, path.split(separator).map(str::trim).filter(|segment| !segment.is_empty()).collect()))
}

impl Place {
    /// The screen, and the action whose form the path ends in, if it does.
    pub fn resolve(caller: &Caller, path: &str, notes: &mut Notes) -> Result<(Place, Option<Task>)> {
        let ((separator, segments), path) = (split(path)?, path.trim().trim_start_matches('/'));
        let (mut place, mut form) = (Place::Root(caller.can_create_apps()), None);
        for segment in segments {
            if form.is_some() {
                place.identify(notes)?;
                let message = format!("Nothing lies below a form, so {} leads nowhere.", quote(segment));
                return Err(place.stop(Error::invalid(message)));
            }
            if let Some(child) = place.child(caller, segment).map_err(|error| place.stop(error))? {
                place = child;
                continue;
            }
            form = place.task(segment, &mut Notes::default()).ok().filter(|_| !segment.contains('%'));
            let shown = place.object().map(|object| object.id);
            match &mut place {
                _ if form.is_some() => {}
                Place::In(_, spot @ Spot::Page(_))
                    if let Some(object) = shown
                        && segment.parse::<u64>().is_ok() =>
                {
                    *spot = Spot::Record(object, segment.to_owned());
                }
                Place::In(_, spot @ Spot::List(_)) => {
                    let Spot::List(object) = *spot else { continue };
                    *spot = Spot::Record(object, percent_decode_str(segment).decode_utf8_lossy().into_owned());
                }
                // With dots as separators, a dot in an id has split it.
                Place::In(_, Spot::Record(_, id)) if separator == '.' => *id = format!("{id}.{segment}"),
                _ => {
                    place.identify(notes)?;
                    return Err(place.stop(place.dead_end(caller, segment)));
                }
            }
        }
        place.identify(notes)?;
        let canonical = form.as_ref().map_or_else(|| place.path(), |task| links::form(&place.path(), &task.name));
        let is_record = matches!(place, Place::In(_, Spot::Record(..)));
        if !is_record && !canonical[1..].eq_ignore_ascii_case(path.trim_end_matches('/')) {
            notes.add(format!("Read the path as {canonical}."));
        }
        Ok((place, form))
    }

    /// An error about a path that was good as far as here.
    fn stop(&self, error: Error) -> Error {
        error.or_not_found().at("path").then(links::open(self.path()))
    }

    /// Makes sure that a record's screen has a record, and puts its id in place of whatever named it.
    fn identify(&mut self, notes: &mut Notes) -> Result<()> {
        let Place::In(access, Spot::Record(object, given)) = self else { return Ok(()) };
        let (app, object) = (access.app(), &access.app().objects[*object]);
        let row = access.read(|desk| desk.find(object, given, notes)).map_err(|mut error| {
            let screens = Self::names_below_spot(app, &Spot::List(object.id));
            if error.code == Code::NotFound && !screens.is_empty() {
                let near = names::nearest(given, &screens).first().map(|name| format!(" Did you mean {name}?"));
                let (parent, near) = (links::list(app, object), near.unwrap_or_default());
                error.message =
                    format!("{} Nor is it a screen under {parent}: {}.{near}", error.message, list(&screens));
            }
            error.at("path")
        })?;
        *given = row[ID].text().to_owned();
        Ok(())
    }

    fn child(&self, caller: &Caller, segment: &str) -> Result<Option<Place>> {
        Ok(match self {
            Place::Root(_) => {
                caller.access(segment, &mut Notes::default()).ok().map(|access| Place::In(access, Spot::App))
            }
            Place::In(access, Spot::App) if segment.eq_ignore_ascii_case(links::DESIGN) => {
                Some(Place::In(access.clone(), Spot::Design))
            }
            Place::In(access, Spot::App) if segment.eq_ignore_ascii_case(links::ACCESS) => {
                Some(Place::In(access.clone(), Spot::Access))
            }
            Place::In(access, Spot::App) if segment.eq_ignore_ascii_case(links::INBOX) => {
                Some(Place::In(access.clone(), Spot::Inbox))
            }
            Place::In(access, Spot::App) if segment.eq_ignore_ascii_case(links::JOBS) => {
                access.installed.attachment.is_none().then(|| Place::In(access.clone(), Spot::Jobs))
            }
            Place::In(access, Spot::Jobs) if access.rights.is_admin() => {
                let routine =
                    access.installed.app.routines.iter().find(|own| names::key(&own.name) == names::key(segment));
                routine.map(|routine| Place::In(access.clone(), Spot::Job(routine.name.clone())))
            }
            Place::In(..) if segment.contains('%') => None,
            Place::In(access, spot) => spot.child(access.app(), segment)?.map(|spot| Place::In(access.clone(), spot)),
        })
    }

    /// The names of the screens directly below.
    fn names_below(&self, caller: &Caller) -> Vec<String> {
        match self {
            Place::Root(_) => caller.apps().map(|access| access.app().name.clone()).collect(),
            Place::In(access, spot) => Self::names_below_spot(access.app(), spot),
        }
    }

    fn names_below_spot(app: &App, spot: &Spot) -> Vec<String> {
        let [direct, _] = spot.children(app);
        direct.into_iter().filter(|child| child.spot != *spot).map(|child| child.name).collect()
    }

    fn dead_end(&self, caller: &Caller, segment: &str) -> Error {
        let mut names = self.names_below(caller);
        if let Place::In(access, spot) = self {
            let [_, deeper] = spot.children(access.app());
            names.extend(names::nearest(segment, &deeper).into_iter().map(str::to_owned));
            if names.is_empty() {
                names.extend(self.tasks().into_iter().filter(|task| task.is_permitted).map(|task| task.name));
            }
        }
        names::unknown(&format!("screen under {}", self.path()), segment, names.iter())
    }

    pub fn path(&self) -> String {
        let Place::In(access, spot) = self else { return "/".to_owned() };
        let app = access.app();
        match spot {
            Spot::App => links::app(app),
            Spot::Design => links::design(app),
            Spot::Access => links::access(app),
            Spot::Inbox => links::inbox(app),
            Spot::Jobs => links::jobs(app),
            Spot::Job(name) => links::job(app, name),
            Spot::Module(module) => links::module(app, Some(*module)),
            Spot::List(object) => links::list(app, &app.objects[*object]),
            Spot::Page(page) => links::page(app, &app.pages[*page]),
            Spot::Record(object, id) => links::record(app, &app.objects[*object], id),
        }
    }

    pub fn access(&self) -> Option<&Access> {
        if let Place::In(access, _) = self { Some(access) } else { None }
    }

    /// The object whose records the screen shows.
    pub fn object(&self) -> Option<&Object> {
        let Place::In(access, spot) = self else { return None };
        let object = match spot {
            Spot::List(object) | Spot::Record(object, _) => *object,
            Spot::Page(page) => access.app().pages[*page].object?,
            Spot::App | Spot::Design | Spot::Access | Spot::Module(_) => return None,
            Spot::Inbox | Spot::Jobs | Spot::Job(_) => return None,
        };
        Some(&access.app().objects[object])
    }

    pub fn page(&self) -> Option<&Page> {
        if let Place::In(access, Spot::Page(page)) = self { Some(&access.app().pages[*page]) } else { None }
    }
}
