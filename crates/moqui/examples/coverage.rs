//! Says how much of some components' XML Docent understands: `coverage FOLDER [COMPONENT…]`.

use docent_moqui::Coverage;

fn main() -> docent_model::Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let (folder, names) = arguments.split_first().ok_or_else(|| docent_model::Error::invalid("Name a folder."))?;
    let coverage = Coverage::of(folder.as_ref(), names)?;
    coverage.undescribed.iter().for_each(|screen| println!("Not described: {screen}"));
    coverage.untyped.iter().flatten().for_each(|transition| println!("Not typed: {transition}"));
    println!("{coverage}");
    Ok(())
}
