//! Finding what separates the cells of a text file.

use std::io::Read;

use docent_model::Result;

use super::delimited::{Delimited, decoded};

/// Where two fit equally, the later wins, since text seldom holds it by chance.
const SEPARATORS: [(u8, &str); 4] = [(b',', "commas"), (b'|', "bars"), (b';', "semicolons"), (b'\t', "tabs")];
/// Some programs export a web page and call it xls.
const DOCUMENTS: [&str; 6] = ["<!doctype", "<html", "<table", "<meta", "<?xml", "%PDF-"];
const SAMPLE_ROWS: usize = 200;

pub fn name(separator: u8) -> &'static str {
    SEPARATORS.iter().find(|(known, _)| *known == separator).map_or("its own separator", |(_, name)| name)
}

/// How the first rows look when they are split at one separator.
struct Trial {
    text: Delimited,
    /// The rows that it splits.
    split: usize,
    /// Those of them that have the usual width.
    even: usize,
    /// No other separator stands in what would be the header.
    is_clean: bool,
}

pub fn detect(text: Delimited) -> Result<Delimited> {
    let mut start = Vec::new();
    let mut file = decoded(&text.input, text.encoding)?.take(1 << 20);
    file.read_to_end(&mut start).map_err(|cause| text.input.unreadable(cause))?;
    let is_at_start = |sign: &str| {
        start.trim_ascii_start().get(..sign.len()).is_some_and(|s| s.eq_ignore_ascii_case(sign.as_bytes()))
    };
    if DOCUMENTS.into_iter().any(is_at_start) {
        return Err(text.input.fault("is HTML, XML or PDF, whatever its name. Save its table as xlsx or CSV"));
    }
    let with = |separator: u8| {
        let has = |bytes: [u8; 3]| start.windows(3).any(|window| window == bytes);
        let is_padded = has([separator, b' ', b'"']);
        Delimited { separator: Some(separator), is_padded, ..text.clone() }
    };
    if let [b's' | b'S', b'e' | b'E', b'p' | b'P', b'=', separator, b'\r' | b'\n', ..] = start[..] {
        return Ok(Delimited { has_hint: true, ..with(separator) });
    }
    let trials = SEPARATORS.iter().filter_map(|(separator, _)| try_out(with(*separator)).transpose());
    let trials: Vec<Trial> = trials.collect::<Result<_>>()?;
    let most = trials.iter().map(|trial| trial.split).max().unwrap_or_default();
    let likely = trials.into_iter().filter(|trial| trial.split * 2 >= most);
    Ok(likely.max_by_key(|trial| (trial.is_clean, trial.split + trial.even)).map_or(text, |trial| trial.text))
}

fn try_out(text: Delimited) -> Result<Option<Trial>> {
    let holds_other = |cell: &str| SEPARATORS.iter().any(|(separator, _)| cell.as_bytes().contains(separator));
    let mut rows = Vec::new();
    let outcome = text.each(&mut |line| {
        if line.filled().next().is_some() {
            rows.push((line.width(), line.filled().any(|(_, cell)| holds_other(cell.text))));
        }
        Ok(rows.len() < SAMPLE_ROWS)
    });
    // Any other fault is met again, and reported, when the rows are read in earnest.
    if rows.is_empty() && outcome.as_ref().is_err_and(|error| error.is_fatal()) {
        outcome?;
    }
    let widths = || rows.iter().map(|(width, _)| *width).filter(|width| *width > 1);
    let Some((even, usual)) = widths().map(|width| (widths().filter(|other| *other == width).count(), width)).max()
    else {
        return Ok(None);
    };
    let is_clean = rows.iter().find(|(width, _)| *width >= usual).is_some_and(|(_, holds_other)| !holds_other);
    let split = widths().count();
    Ok((rows[0].0 > 1 || split > 1 && split * 3 >= rows.len()).then_some(Trial { text, split, even, is_clean }))
}
