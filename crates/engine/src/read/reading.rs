//! A tool's read of one object, which the executor runs for it.

use docent_model::names::Notes;
use docent_model::{Object, ObjectId, Result};

use super::Desk;
use crate::access::Access;
use crate::answer::Answer;
use crate::catalog::Arguments;
use crate::tools::records::with_description;

pub type Answering = fn(&Desk, &Object, &Arguments, &mut Notes) -> Result<Answer>;

pub struct Reading {
    pub access: Access,
    pub object: ObjectId,
    pub arguments: Arguments,
    pub answer: Answering,
    /// Whether it is likely to need only one query.
    pub is_brief: bool,
}

impl Reading {
    pub async fn run(self, notes: &mut Notes) -> Result<Answer> {
        let Self { access, object, arguments, answer, is_brief } = self;
        let (object, mut own) = (&access.app().objects[object], Notes::default());
        // A run may be abandoned, and its notes with it.
        let mut work = |desk: &Desk| {
            own = Notes::default();
            answer(desk, object, &arguments, &mut own)
        };
        let outcome = match access.source()? {
            source if is_brief => source.read_briefly(|reader| work(&Desk::new(access.clone(), reader.clone()))).await,
            _ => access.read(work),
        };
        notes.append(own);
        outcome.map_err(|error| with_description(error, &access, object))
    }
}
