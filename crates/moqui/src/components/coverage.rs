//! How much of the components' XML is understood.

use std::fmt;
use std::path::Path;

use docent_model::Result;

use super::Components;
use super::screens::transition;
use crate::atlas::Transition;

#[derive(Default)]
pub struct Coverage {
    pub screens: usize,
    pub transitions: usize,
    /// The transitions that do nothing but call one service.
    pub direct: usize,
    /// Those that call services among other steps.
    pub indirect: usize,
    /// The screens of which nothing but a title can be told.
    pub undescribed: Vec<String>,
    /// The direct and the indirect transitions with a service whose parameters are not known, each with that.
    pub untyped: [Vec<String>; 2],
}

impl Coverage {
    /// Of the components in a folder that have one of those names or, with no names, of all.
    pub fn of(folder: &Path, names: &[String]) -> Result<Self> {
        let is_counted = |location: &str| {
            names.is_empty() || names.iter().any(|name| location.starts_with(&format!("component://{name}/")))
        };
        Ok(Components::read(folder)?.coverage_of(&is_counted))
    }
}

impl fmt::Display for Coverage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { screens, transitions, direct, indirect, undescribed, untyped } = self;
        write!(f, "The components describe {} of {screens} screens. ", screens - undescribed.len())?;
        write!(
            f,
            "Of {transitions} transitions, they type {} of the {direct} that call one service, ",
            direct - untyped[0].len()
        )?;
        write!(f, "and {} of the {indirect} that call services among other steps.", indirect - untyped[1].len())
    }
}

impl Components {
    pub fn coverage(&self) -> Coverage {
        self.coverage_of(&|_| true)
    }

    fn coverage_of(&self, is_counted: &dyn Fn(&str) -> bool) -> Coverage {
        let mut coverage = Coverage::default();
        for (location, screen) in
            self.files.iter().filter(|(location, file)| file.name == "screen" && is_counted(location))
        {
            coverage.screens += 1;
            coverage.undescribed.extend(self.describe(location, screen).is_empty().then(|| location.clone()));
            for element in screen.named("transition") {
                let Transition { calls, is_direct, .. } = transition(element);
                coverage.transitions += 1;
                *(if is_direct { &mut coverage.direct } else { &mut coverage.indirect }) +=
                    usize::from(!calls.is_empty());
                let unknown = calls.iter().find(|call| self.parameters(&call.service).is_none());
                let told = unknown.map(|call| format!("{location}#{}: {}", element.attribute("name"), call.service));
                coverage.untyped[usize::from(!is_direct)].extend(told);
            }
        }
        coverage
    }
}
