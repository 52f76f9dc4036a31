//! Spreadsheets to and from records.
//!
//! An import goes from files to sheets (`read`), from sheets with the same columns to a table (`table`), and through
//! one pass that learns what each column holds (`survey`). The table is then matched to an object (`existing`) or
//! becomes a new one (`infer`), and a [`Load`] streams it again as values.

mod cell;
mod check;
mod existing;
mod infer;
mod load;
mod naming;
mod options;
mod plan;
mod read;
mod route;
mod survey;
mod table;
mod write;

pub use check::BadCells;
pub use load::Load;
pub use options::Options;
pub use plan::Plan;
pub use read::{Content, Input};
pub use write::{Format, Writer};
