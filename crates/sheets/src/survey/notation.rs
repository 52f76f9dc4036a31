//! How a column writes its numbers and dates. What the file does not show is asked, never guessed.

use docent_model::text::{counted, quote};
use docent_model::{Code, Error, Result, Type};

use crate::cell::{Mark, Order, Reader};
use crate::options::Settings;
use crate::survey::Survey;
use crate::survey::profile::{Profile, Readings};

/// One of the two things that can be written in two ways.
struct Question {
    option: &'static str,
    answers: [&'static str; 2],
    /// Each answer, as a plan says it.
    wording: [&'static str; 2],
    readings: fn(&Profile) -> &Readings,
}

const DATES: Question = Question {
    option: "dates",
    answers: ["day-first", "month-first"],
    wording: ["day first", "month first"],
    readings: |profile| &profile.dates,
};
const DECIMAL: Question = Question {
    option: "decimal",
    answers: ["point", "comma"],
    wording: ["like 1,234.5", "like 1.234,5"],
    readings: |profile| &profile.numbers,
};

impl Survey {
    /// The column's reader for that type, and why it reads as it does, where there was a choice.
    pub fn reader(&self, column: usize, kind: Type, settings: &Settings) -> Result<(Reader, Option<String>)> {
        let (mut reader, mut why) = (Reader::new(kind), None);
        if reader.kind.is_number() {
            let implied = self.table.parts.iter().all(|part| part.sheet.implies_points()).then_some(0);
            let way;
            (way, why) = self.settle(&DECIMAL, column, settings.mark.map(|mark| mark as usize), implied)?;
            (reader.mark, reader.unit) = (Mark::BOTH[way], self.profiles[column].unit);
            // Plain decimal points need no explaining.
            why = why.filter(|_| way == 1 || self.profiles[column].numbers.either.count > 0);
        } else if reader.kind.is_time() {
            let way;
            (way, why) = self.settle(&DATES, column, settings.order.map(|order| order as usize), None)?;
            reader.order = Order::BOTH[way];
        }
        Ok((reader, why))
    }

    /// Goes by the option, the column's own cells, the other columns' if they agree, and then the format.
    fn settle(
        &self,
        question: &Question,
        column: usize,
        given: Option<usize>,
        implied: Option<usize>,
    ) -> Result<(usize, Option<String>)> {
        let readings = |column: usize| (question.readings)(&self.profiles[column]);
        let own = readings(column);
        if own.either.count + own.only[0].count + own.only[1].count == 0 {
            return Ok((given.unwrap_or_default(), None));
        }
        let witnesses =
            self.columns.iter().filter(|other| self.profiles[**other].is_nearly_all(readings(**other).count()));
        let others: Vec<(usize, usize)> = witnesses.filter_map(|&c| Some((c, readings(c).leaning()?))).collect();
        let agreed = others.first().filter(|first| others.iter().all(|other| other.1 == first.1));
        let (way, reason) = if let Some(way) = given {
            (way, "as asked".to_owned())
        } else if let Some(way) = own.leaning() {
            (way, format!("as {} shows", quote(&own.only[way].text)))
        } else if let Some(&(other, way)) = agreed {
            (way, format!("as {} in {} shows", quote(&readings(other).only[way].text), quote(self.name(other))))
        } else if let Some(way) = implied {
            (way, "as is usual in this format".to_owned())
        } else {
            return Err(self.ask(question, column));
        };
        Ok((way, Some(format!("written {}, {reason}", question.wording[way]))))
    }

    fn ask(&self, question: &Question, column: usize) -> Error {
        let Question { option, answers: [a, b], wording: [first, second], readings } = question;
        let Readings { either, only, .. } = readings(&self.profiles[column]);
        let (seen, doubt) = match either.count {
            0 => (&only[0], format!("is written {first}, but {} {second}", quote(&only[1].text))),
            _ => (either, format!("could be written {first} or {second}, and no other cell settles it")),
        };
        let place = self.table.place(seen.row, Some(column));
        let message = format!("In {place}, {} {doubt}. Set {option} to {a} or {b}.", quote(&seen.text));
        Error::new(Code::Ambiguous, message).at(option)
    }

    /// Reports the cells that the reader takes for empty, and what else it does to them.
    pub fn note_reading(&mut self, column: usize, reader: &Reader) {
        let profile = &self.profiles[column];
        let is_choice = |text: &String| matches!(&reader.kind, Type::Choice(choices) if choices.contains(text));
        let placeholders = &profile.placeholders;
        let placeholders = (reader.drops_placeholders && !is_choice(&placeholders.text)).then_some(placeholders);
        let empties = [(Some(&profile.nulls), "cell"), (placeholders, "cell"), (Some(&profile.errors), "error cell")];
        let mut notes = Vec::new();
        for (seen, noun) in empties {
            notes.extend(seen.filter(|seen| seen.count > 0).map(|seen| {
                let (cells, row) = (counted(seen.count, noun), self.table.row(seen.row));
                format!("{cells} read as empty, such as {} in {row}", quote(&seen.text))
            }));
        }
        if self.rows > 0 && profile.longest == 0 && notes.is_empty() {
            notes.push("every cell is empty".to_owned());
        }
        if profile.shortened.count > 0 {
            notes.push(format!(
                "numbers such as {} may have lost digits before the file was saved",
                quote(&profile.shortened.text)
            ));
        }
        if let Some(unit) = reader.unit {
            notes.push(format!(
                "the {unit} of {} is dropped, and the digits kept",
                counted(profile.with_unit, "number")
            ));
        }
        if reader.kind.is_time() && profile.short_years.count > 0 {
            notes
                .push(format!("two-digit years, as in {}, are read as 1950 to 2049", quote(&profile.short_years.text)));
        }
        notes.iter().for_each(|note| self.note(column, note));
    }
}
