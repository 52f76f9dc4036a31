//! CSV and its kin, streamed.

use std::io::{BufRead, BufReader, Read};

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use csv_core::{ReadRecordResult, ReaderBuilder};
use docent_model::{Error, Result};
use encoding_rs::{Encoding, UTF_8};
use encoding_rs_io::DecodeReaderBytesBuilder;

use super::grid::{Line, Span};
use super::{Input, MOST_CELLS_IN_ROW, Visit, separator};
use crate::cell::Kind;

const MOST_ROW_BYTES: usize = 16 << 20;
const BUFFER_BYTES: usize = 1 << 16;
/// What a file of one column is split at. UTF-8 never holds it.
const NO_SEPARATOR: u8 = 0xff;

#[derive(Clone)]
pub struct Delimited {
    pub input: Input,
    pub encoding: &'static Encoding,
    pub separator: Option<u8>,
    /// Its first line is `sep=;`, which Excel does not count as a row.
    pub has_hint: bool,
    /// Spaces stand between a separator and a quote.
    pub is_padded: bool,
}

/// The detector is slow and learns nothing from ASCII, so it is shown the first megabyte of the rest.
pub fn encoding(input: &Input) -> Result<&'static Encoding> {
    let mut file = BufReader::with_capacity(BUFFER_BYTES, input.open()?);
    let (mut detector, mut shown) = (EncodingDetector::new(Iso2022JpDetection::Deny), 0);
    if let Some((encoding, _)) = Encoding::for_bom(file.fill_buf().map_err(|cause| input.unreadable(cause))?) {
        return Ok(encoding);
    }
    while shown < 1 << 20 {
        let bytes = file.fill_buf().map_err(|cause| input.unreadable(cause))?;
        let size = bytes.len();
        if size == 0 {
            detector.feed(&[], true);
            break;
        }
        // The start of any part may finish a character of the one before.
        let part = if bytes.is_ascii() { &bytes[..size.min(4)] } else { bytes };
        detector.feed(part, false);
        shown += part.len();
        file.consume(size);
    }
    Ok(detector.guess(None, Utf8Detection::Allow))
}

/// The file as UTF-8. Bytes that are wrong in it stay wrong, to be refused with their row.
pub fn decoded(input: &Input, encoding: &'static Encoding) -> Result<impl Read + use<>> {
    let mut builder = DecodeReaderBytesBuilder::new();
    builder.encoding(Some(encoding).filter(|encoding| *encoding != UTF_8)).utf8_passthru(true).strip_bom(true);
    Ok(builder.build(input.open()?))
}

impl Delimited {
    pub fn new(input: &Input, encoding: &'static Encoding) -> Result<Self> {
        separator::detect(Self { input: input.clone(), encoding, separator: None, has_hint: false, is_padded: false })
    }

    pub fn dialect(&self) -> Option<String> {
        let separator = self.separator.filter(|separator| *separator != b',').map(separator::name);
        let parts = [Some(self.encoding.name()).filter(|_| self.encoding != UTF_8), separator];
        Some(parts.into_iter().flatten().collect::<Vec<_>>().join(", ")).filter(|text| !text.is_empty())
    }

    pub fn each(&self, visit: Visit) -> Result<()> {
        // With a last line end, a row that never ends can only be an open quote.
        let text = decoded(&self.input, self.encoding)?.chain(&b"\n"[..]);
        let mut text = BufReader::with_capacity(BUFFER_BYTES, text);
        let separator = self.separator.unwrap_or(NO_SEPARATOR);
        let mut parser = ReaderBuilder::new().delimiter(separator).build();
        let (mut bytes, mut ends, mut spans) = (vec![0; BUFFER_BYTES], vec![0; MOST_CELLS_IN_ROW + 1], Vec::new());
        let (mut size, mut cells, mut is_in_row, mut last) = (0, 0, false, 0);
        let mut number = u64::from(!self.has_hint);
        loop {
            let mut input = text.fill_buf().map_err(|cause| self.input.unreadable(cause))?;
            let Some(&next) = input.first() else {
                return if is_in_row { Err(self.open_quote(number)) } else { Ok(()) };
            };
            // The parser would pass over empty rows without counting them.
            if !is_in_row && matches!(next, b'\r' | b'\n') {
                number += u64::from((last, next) != (b'\r', b'\n'));
                last = next;
                text.consume(1);
                continue;
            }
            if self.is_padded {
                let is_at_cell = last == separator && size == ends[..cells].last().copied().unwrap_or_default();
                if is_at_cell && next == b' ' {
                    text.consume(1);
                    continue;
                }
                input = input.split_inclusive(|byte| *byte == separator).next().unwrap_or(input);
            }
            let (result, read, written, ended) = parser.read_record(input, &mut bytes[size..], &mut ends[cells..]);
            last = input[..read].last().copied().unwrap_or(last);
            (size, cells, is_in_row) = (size + written, cells + ended, true);
            text.consume(read);
            match result {
                ReadRecordResult::InputEmpty | ReadRecordResult::End => continue,
                ReadRecordResult::OutputFull if size >= MOST_ROW_BYTES => return Err(self.open_quote(number)),
                ReadRecordResult::OutputFull => {
                    bytes.resize(size * 2, 0);
                    continue;
                }
                ReadRecordResult::OutputEndsFull => return Err(self.input.too_large("has too many columns")),
                ReadRecordResult::Record => {}
            }
            let row = self.text(&bytes[..size], &ends[..cells], number)?;
            spans.clear();
            ends[..cells].iter().fold(0, |start, &end| {
                spans.push(Span { start, end: end as u32, kind: Kind::Written });
                end as u32
            });
            if number > 0 && !visit(Line { number, text: row, spans: &spans })? {
                return Ok(());
            }
            (number, size, cells, is_in_row) = (number + 1, 0, 0, false);
        }
    }

    fn text<'a>(&self, bytes: &'a [u8], ends: &[usize], row: u64) -> Result<&'a str> {
        let is_sound = |text: &&str| {
            ends.iter().all(|end| text.is_char_boundary(*end))
                && (row > 1 || !text.contains('\0'))
                && (self.encoding == UTF_8 || !text.contains(char::REPLACEMENT_CHARACTER))
        };
        str::from_utf8(bytes).ok().filter(is_sound).ok_or_else(|| {
            let advice = "If it is a text file, set encoding to its own, such as utf-16le or windows-1252";
            self.input.fault(&format!("row {row} is not {} text. {advice}", self.encoding.name())).at("encoding")
        })
    }

    fn open_quote(&self, row: u64) -> Error {
        self.input.fault(&format!("row {row} opens a quote that is never closed, or is longer than 16 MiB"))
    }
}
