//! Making one step between two definitions in a third, which has changes of its own.

use super::edits::name_of;
use crate::{Error, Json, JsonMap, Result};

/// `current`, with the step from `left` to `restored` made in it. `restored` marks its renames with `renamedFrom`.
pub fn reverse(left: &Json, restored: &Json, current: &Json) -> Result<Json> {
    merge(left, restored, current, Some(""))
}

/// `current`, with what its source has changed from `old` to `new`. What both have changed stays as it is, unless it is gone.
pub fn follow(old: &Json, new: &Json, current: &Json) -> Result<Json> {
    merge(old, new, current, None)
}

/// With a place, what both have changed is an error there.
fn merge(left: &Json, restored: &Json, current: &Json, place: Option<&str>) -> Result<Json> {
    let sides = [left, restored, current];
    let are_items = |side: &&Json| side.is_null() || items(side).iter().any(|item| !name_of(item).is_empty());
    match (left, restored, current) {
        _ if left == restored => Ok(current.clone()),
        _ if left == current => Ok(restored.clone()),
        (Json::Object(_), Json::Object(wanted), Json::Object(own)) => {
            let mut merged = JsonMap::new();
            for key in own.keys().chain(wanted.keys().filter(|key| !own.contains_key(*key))) {
                let value = merge(&left[key], &restored[key], &current[key], below(place, key).as_deref())?;
                merged.extend((!value.is_null()).then(|| (key.clone(), value)));
            }
            Ok(merged.into())
        }
        _ if sides.iter().all(are_items) => merge_items(sides.map(items), place),
        _ => clash(place).map(|()| current.clone()),
    }
}

fn items(list: &Json) -> &[Json] {
    list.as_array().map_or(&[], Vec::as_slice)
}

fn merge_items([left, restored, current]: [&[Json]; 3], place: Option<&str>) -> Result<Json> {
    let named = |list: &[Json], name: &str| list.iter().position(|item| name_of(item) == name);
    let restored_from = |name: &str| {
        let renamed = restored.iter().position(|item| item["renamedFrom"] == name);
        renamed.or_else(|| named(restored, name).filter(|&index| restored[index].get("renamedFrom").is_none()))
    };
    let mut merged: Vec<Option<Json>> = current.iter().cloned().map(Some).collect();
    for was in left {
        let (place, wanted) = (below(place, name_of(was)), restored_from(name_of(was)));
        match (named(current, name_of(was)), wanted.map(|index| &restored[index])) {
            (Some(index), Some(wanted)) => merged[index] = Some(merge(was, wanted, &current[index], place.as_deref())?),
            (Some(index), None) if current[index] == *was || place.is_none() => merged[index] = None,
            (None, Some(wanted)) if wanted == was => {}
            _ => clash(place.as_deref())?,
        }
    }
    let kept: Vec<usize> = left.iter().filter_map(|was| restored_from(name_of(was))).collect();
    let mut merged: Vec<Json> = merged.into_iter().flatten().collect();
    for (index, item) in restored.iter().enumerate().filter(|(index, _)| !kept.contains(index)) {
        match named(&merged, name_of(item)) {
            Some(_) => clash(below(place, name_of(item)).as_deref())?,
            None => merged.insert(index.min(merged.len()), item.clone()),
        }
    }
    Ok(merged.into())
}

fn below(place: Option<&str>, name: &str) -> Option<String> {
    place.map(|place| format!("{place}.{name}"))
}

fn clash(place: Option<&str>) -> Result<()> {
    let Some(what) = place.map(|place| place.strip_prefix('.').unwrap_or("The app")) else { return Ok(()) };
    Err(Error::new(crate::Code::Conflict, format!("{what} has been changed since. Undo the later change first.")))
}
