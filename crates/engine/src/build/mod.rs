//! Creating, reshaping and deleting apps. Each is a change from one definition to the next, where either may be none.

mod archive;
mod convert;
pub mod editing;
mod impact;
mod migrate;

use std::sync::Arc;

pub use archive::Archive;
use docent_model::definition::Event;
use docent_model::evolve::{self, Edit, Evolution, Lineage};
use docent_model::names::{self, Notes};
use docent_model::text::list;
use docent_model::{App, Code, Error, Json, Object, ObjectId, Problems, Result};
use docent_source::{Attachment, Survey};
pub use impact::Impact;
use indexmap::IndexMap;
use serde_json::json;
use sha2::{Digest, Sha256};

use crate::access::Access;
use crate::access::members::Move;
use crate::change::Effect;
use crate::context::Context;
use crate::directory::Installed;
use crate::import::Import;

/// A definition that has been checked whole, and how it follows from the one before.
pub struct Blueprint {
    pub installed: Arc<Installed>,
    objects: Vec<Lineage>,
    edits: Vec<Edit>,
    seed: IndexMap<String, Vec<Json>>,
    /// What fills its new objects.
    pub import: Option<Arc<Import>>,
    may_drop: MayDrop,
    /// For an undo, what its change replaced, and the memberships that it ended.
    undoing: Option<Archive>,
    returning: Vec<Move>,
}

/// Which stored data the call has agreed to lose.
pub enum MayDrop {
    Anything,
    /// Objects and fields, such as `lead` and `lead.value`.
    These(Vec<String>),
}

impl Blueprint {
    /// `document` is null to delete the app.
    pub fn new(context: &mut Context, access: &Access, document: Json, may_drop: MayDrop) -> Result<Self> {
        Self::planned(context, access, (document, access.installed.attachment.clone()), may_drop, Evolution::plan)
    }

    /// For an app whose system has been looked at afresh.
    pub fn attaching(context: &mut Context, access: &Access, survey: Survey) -> Result<Self> {
        Self::planned(context, access, (survey.document, Some(survey.attachment)), MayDrop::Anything, Evolution::plan)
    }

    /// Takes back the change that the archive is of. Later changes stay, where they touched other items.
    pub fn restoring(context: &mut Context, access: &Access, archive: Archive, returning: Vec<Move>) -> Result<Self> {
        let restored = if archive.version == access.app().version {
            let before = (archive.before.clone(), access.installed.attachment.clone());
            Self::planned(context, access, before, MayDrop::Anything, Evolution::restore)
        } else {
            // An app that has grown since the change that made it stays, with what is newer.
            let before = Some(archive.before.clone())
                .filter(Json::is_object)
                .unwrap_or_else(|| json!({"name": access.app().name}));
            let document = evolve::reverse(&archive.after, &before, &access.installed.document()?)?;
            Self::new(context, access, document, MayDrop::Anything)
        };
        Ok(Self { undoing: Some(archive), returning, ..restored? })
    }

    fn planned(
        context: &mut Context,
        access: &Access,
        (document, attachment): (Json, Option<Attachment>),
        may_drop: MayDrop,
        evolve: fn(&App, &Json, Json, &mut Problems) -> Evolution,
    ) -> Result<Self> {
        let (old, old_document) = (access.app(), access.installed.document()?);
        let is_deleted = document.is_null();
        let mut problems = Problems::default();
        let document = if is_deleted { json!({"name": old.name}) } else { document };
        let mut evolution = evolve(old, &old_document, document, &mut problems);
        if old.version != 0 && evolution.app.name != old.name {
            problems.add(
                "name",
                format!("An app keeps its name, {}, which is in every call and path. Change its title.", old.name),
            );
        }
        check_scripts(old, &evolution, &mut problems);
        evolution.seed.retain(|name, _| {
            let is_new = evolution
                .app
                .object(name, &mut Notes::default())
                .is_ok_and(|object| evolution.objects[object.id].from.is_none());
            if !is_new {
                context.notes.add(format!("The seed for {name} was passed over: only a new object is seeded."));
            }
            is_new
        });

        let Evolution { mut app, document, seed, objects, mut edits, .. } = evolution;
        let definition = if is_deleted { Json::Null } else { document }.to_string();
        let attachment = attachment.filter(|_| !is_deleted);
        if attachment.is_some() && !seed.is_empty() {
            problems.add("seed", "An attached app takes no seed.");
        }
        let digest = attachment
            .iter()
            .fold(Sha256::new_with_prefix(&definition), |hash, own| hash.chain_update(json!(own).to_string()))
            .finalize();
        app.version = digest.iter().take(7).fold(1, |version, byte| version << 8 | i64::from(*byte));
        if is_deleted {
            app = App::absent(&old.name);
            edits = evolve::edits_between(&old_document, &mut Json::Null);
        }
        let installed = Installed::new(context.engine, app, definition, attachment, &mut problems)?;
        let lead_on = |error: Error| {
            let is_routine =
                |path: &str| docent_model::routine::Kind::ALL.iter().any(|kind| path.starts_with(kind.list()));
            let topic = if error.problems.iter().any(|own| is_routine(&own.field)) { "automation" } else { "apps" };
            error.with_code(Code::Invalid).then(docent_model::Call::new("read_docs", json!({"topic": topic})))
        };
        problems.check().map_err(lead_on)?;
        Ok(Self { installed, objects, edits, seed, import: None, may_drop, undoing: None, returning: Vec::new() })
    }

    pub fn effects(&self) -> Vec<Effect> {
        let effect = |edit: &Edit| Effect {
            op: edit.op,
            object: edit.kind.to_owned(),
            id: edit.id.clone(),
            before: edit.before.clone(),
            after: edit.after.clone(),
            is_schema: true,
            ..Effect::default()
        };
        // A built-in role enters the definition with its first permission, but is not new for that.
        let is_built_in = |edit: &&Edit| {
            edit.kind == "role" && edit.op != Event::Update && self.installed.app.is_built_in_role(&edit.id)
        };
        self.edits.iter().filter(|edit| !is_built_in(edit)).map(effect).collect()
    }
}

impl MayDrop {
    pub const NOTHING: Self = Self::These(Vec::new());

    fn allows(&self, name: &str) -> bool {
        match self {
            MayDrop::Anything => true,
            MayDrop::These(names) => names.iter().any(|named| names::key(named) == names::key(name)),
        }
    }
}

/// A rename cannot be carried into a script safely, so a script that may use a retired name must be sent anew.
fn check_scripts(old: &App, evolution: &Evolution, problems: &mut Problems) {
    for (script, owner, _) in
        evolution.app.scripts().filter(|(script, ..)| old.scripts().any(|(was, ..)| was.source == script.source))
    {
        let words: Vec<&str> = script.source.split(|c: char| !c.is_alphanumeric() && c != '_').collect();
        let is_named = |object: &Object| script.source.contains(&format!("\"{}\"", object.name));
        let owner = owner.and_then(|owner| evolution.objects[owner.id].from);
        let reaches = |object: ObjectId| {
            let owner_of = |object: &&Object| old.objects.get(object.fields[object.owner?].kind.target()?);
            std::iter::successors(Some(&old.objects[object]), owner_of)
                .any(|object| owner == Some(object.id) || is_named(object))
        };
        let used = evolution.retired.iter().filter_map(|(object, member)| match (&old.objects[*object], member) {
            (object, None) => is_named(object).then(|| object.name.clone()),
            (object, Some(member)) => {
                (words.contains(&member.as_str()) && reaches(object.id)).then(|| format!("{}.{member}", object.name))
            }
        });
        if let used @ [_, ..] = &used.collect::<Vec<_>>()[..] {
            let way_on = "Send the script again, changed, in the same upsert_object or update_app.";
            problems.add(
                &script.place,
                format!("This script mentions {}, which would be renamed or deleted. {way_on}", list(used)),
            );
        }
    }
}
