//! The type of a new object's column.

use docent_model::text::quote;
use docent_model::{Error, Result, Type, names};
use jiff::tz::TimeZone;

use crate::cell::{Cell, Kind, Reader};
use crate::naming::Heading;
use crate::options::Settings;
use crate::survey::Survey;
use crate::survey::profile::{Extent, Profile};

const MOST_SCALE: i32 = 12;
const MOST_DIGITS: i32 = 18;
/// The digits that a float always keeps.
const FLOAT_DIGITS: i32 = 15;
const CLOSED_SETS: &str = "status stage type kind priority severity level tier class grade rating gender sex size \
                           method channel segment";
const OPEN_SETS: &str = "name nom city town ville stadt country state region province county district area \
                         location address title description comment note notes source company customer client vendor \
                         supplier product item brand owner manager rep person employee user author agent by to";

/// The column's reader, and why it reads as it does.
pub fn reader(survey: &mut Survey, column: usize, settings: &Settings) -> Result<(Reader, Option<String>)> {
    let (heading, profile) = (Heading::new(survey.name(column)), &survey.profiles[column]);
    let asked = settings.type_of(survey.name(column));
    let (kind, note) = match asked {
        Some(name) => (named(name, profile).map_err(|error| error.at("types"))?, None),
        None => infer(&heading, profile),
    };
    // A number's size is known only once its decimal mark is.
    let (mut reader, why) = survey.reader(column, kind, settings)?;
    let extent = profile.extents[reader.mark as usize];
    let (kind, note) = match reader.kind {
        Type::Decimal(None) if asked.is_some() => {
            (Type::Decimal(Some(scale(extent).unwrap_or(MOST_SCALE as u32))), None)
        }
        Type::Decimal(None) if heading.ends("date day datum") && extent.whole == 5 && extent.needed == 0 => {
            (Type::Integer, Some("read as numbers; if these are Excel's day numbers, format them as dates".to_owned()))
        }
        Type::Decimal(None) => sized(extent),
        kind => (kind, note),
    };
    note.iter().for_each(|note| survey.note(column, note));
    reader.kind = kind;
    Ok(if reader.kind == Type::Text { (Reader::new(Type::Text), None) } else { (reader, why) })
}

/// Whether the profile shows that the reader takes every cell, where its type was inferred.
pub fn is_sound(profile: &Profile, reader: &Reader, zone: &TimeZone) -> bool {
    let fitting = match reader.kind {
        Type::Integer | Type::Decimal(_) | Type::Float => profile.numbers.fits[reader.mark as usize],
        Type::DateTime if zone.to_fixed_offset().is_err() || profile.has_last_year => return false,
        Type::Date | Type::DateTime => profile.dates.fits[reader.order as usize],
        Type::Json => return false,
        _ => return !profile.has_nul && profile.longest <= 1 << 20,
    };
    fitting == profile.values
}

fn named(name: &str, profile: &Profile) -> Result<Type> {
    let plain = [Type::Integer, Type::Decimal(None), Type::Float, Type::Boolean, Type::Date, Type::DateTime];
    let mut kinds = plain.into_iter().chain([Type::Email, Type::Url, Type::Json]);
    match name {
        "choice" => choice(profile).ok_or_else(|| {
            Error::invalid("A choice needs from 1 to 200 short values, which differ by more than case or spaces.")
        }),
        _ => Ok(kinds.find(|kind| kind.name() == name).unwrap_or(Type::Text)),
    }
}

/// A number is a decimal without a scale as yet. With the type comes what should be reported.
fn infer(heading: &Heading, profile: &Profile) -> (Type, Option<String>) {
    let as_text = |why: String| (Type::Text, Some(format!("kept as text, {why}")));
    let (numbers, dates, values) = (profile.numbers.count(), profile.dates.count(), profile.values);
    let is_id = heading.ends("id code key no nr ref");
    match () {
        () if values == 0 => (Type::Text, None),
        () if profile.has_nested => (Type::Json, None),
        () if is_boolean(heading, profile) => (Type::Boolean, None),
        () if heading.is_code() || is_id && numbers > 0 && numbers < values => (Type::Text, None),
        () if profile.is_nearly_all(numbers) => match profile.codes.count {
            0 if profile.has_other_unit => as_text("since its amounts are in different units".to_owned()),
            0 => (Type::Decimal(None), None),
            _ => as_text(format!("so that values like {} stay as they are", quote(&profile.codes.text))),
        },
        () if profile.is_nearly_all(dates) => match (profile.has_time, profile.has_nanoseconds) {
            (_, true) => as_text("since its times are finer than a microsecond".to_owned()),
            (true, _) => (Type::DateTime, None),
            _ => (Type::Date, None),
        },
        () if numbers.max(dates) * 2 >= values => {
            let what = if numbers > dates { "numbers" } else { "dates" };
            as_text(format!("since only {} of its {values} values are {what}", numbers.max(dates)))
        }
        () if profile.emails == values => (Type::Email, None),
        () if profile.urls == values => (Type::Url, None),
        () => (choice(profile).filter(|_| is_closed_set(heading, profile)).unwrap_or(Type::Text), None),
    }
}

fn sized(extent: Extent) -> (Type, Option<String>) {
    let too_long = "since its numbers need over 12 decimal places or 18 digits";
    match scale(extent) {
        // `12.0` is how some programs write any number, but `12.00` is money.
        Some(_) if extent.needed == 0 && extent.written <= 1 => (Type::Integer, None),
        Some(scale) => (Type::Decimal(Some(scale)), None),
        None if extent.significant <= FLOAT_DIGITS && extent.needed > 0 && extent.needed.max(extent.whole) < 290 => {
            (Type::Float, Some(format!("a float, which keeps all their digits, {too_long}")))
        }
        None => (Type::Text, Some(format!("kept as text, {too_long}"))),
    }
}

/// The places as written, and two at least, as far as there is room.
fn scale(extent: Extent) -> Option<u32> {
    let room = MOST_SCALE.min(MOST_DIGITS - extent.whole);
    (extent.needed <= room).then(|| extent.written.max(2).min(room) as u32)
}

fn is_boolean(heading: &Heading, profile: &Profile) -> bool {
    let cells = profile.sample.keys().map(|text| Cell::new(text, Kind::Literal)).filter(|cell| !cell.is_placeholder());
    let has = |value| cells.clone().any(|cell| cell.boolean() == Some(value));
    let is_flag = heading.starts("is has can")
        || heading.ends("active flag")
        || matches!(heading.words(), [word] if word.len() > 5 && word.ends_with("ed"));
    // Alone, NO may be Norway and F female; 0 and 1 may be counts.
    let is_clear = match profile.numbers.count() {
        0 => has(true) && has(false) || cells.clone().all(|cell| cell.text.len() > 2),
        _ => false,
    };
    !profile.has_unsampled && cells.clone().all(|cell| cell.boolean().is_some()) && (is_flag || is_clear)
}

fn choice(profile: &Profile) -> Option<Type> {
    let choices: Vec<String> = profile.sample.keys().filter(|text| !text.trim().is_empty()).cloned().collect();
    let keys: std::collections::HashSet<String> = choices.iter().map(|choice| names::key(choice)).collect();
    let is_usable = !profile.has_unsampled && !profile.has_nul && !choices.is_empty() && keys.len() == choices.len();
    is_usable.then(|| Type::Choice(choices.into()))
}

/// A choice refuses every new value, so there must be good reason to think that none will come.
fn is_closed_set(heading: &Heading, profile: &Profile) -> bool {
    let (distinct, rarest) = (profile.sample.len() as u64, profile.sample.values().copied().min().unwrap_or_default());
    let is_proper_name =
        |text: &String| text.split(' ').filter(|word| word.starts_with(char::is_uppercase)).count() > 1;
    let is_small = (2..=12).contains(&distinct) && profile.longest <= 30 && !profile.has_control;
    match heading.ends(CLOSED_SETS) {
        true => is_small && profile.values >= (distinct * 3).max(10),
        false if heading.has(OPEN_SETS) || heading.identified().is_some() => false,
        false => {
            is_small
                && distinct <= 6
                && profile.values >= 50
                && rarest >= 5
                && !profile.sample.keys().any(is_proper_name)
        }
    }
}
