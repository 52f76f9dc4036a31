//! Taking one change of a definition back, while keeping the changes that came after it.

use super::edits::name_of;
use crate::{Error, Json, JsonMap, Result};

/// `current`, with the step from `left` to `restored` made in it. `restored` marks its renames with `renamedFrom`.
pub fn reverse(left: &Json, restored: &Json, current: &Json) -> Result<Json> {
    merge(left, restored, current, "")
}

fn merge(left: &Json, restored: &Json, current: &Json, place: &str) -> Result<Json> {
    let sides = [left, restored, current];
    let are_items = |side: &&Json| side.is_null() || items(side).iter().any(|item| !name_of(item).is_empty());
    match (left, restored, current) {
        _ if left == restored => Ok(current.clone()),
        _ if left == current => Ok(restored.clone()),
        (Json::Object(_), Json::Object(wanted), Json::Object(own)) => {
            let mut merged = JsonMap::new();
            for key in own.keys().chain(wanted.keys().filter(|key| !own.contains_key(*key))) {
                let value = merge(&left[key], &restored[key], &current[key], &format!("{place}.{key}"))?;
                merged.extend((!value.is_null()).then(|| (key.clone(), value)));
            }
            Ok(merged.into())
        }
        _ if sides.iter().all(are_items) => merge_items(sides.map(items), place),
        _ => Err(changed(place)),
    }
}

fn items(list: &Json) -> &[Json] {
    list.as_array().map_or(&[], Vec::as_slice)
}

fn merge_items([left, restored, current]: [&[Json]; 3], place: &str) -> Result<Json> {
    let named = |list: &[Json], name: &str| list.iter().position(|item| name_of(item) == name);
    let restored_from = |name: &str| {
        let renamed = restored.iter().position(|item| item["renamedFrom"] == name);
        renamed.or_else(|| named(restored, name).filter(|&index| restored[index].get("renamedFrom").is_none()))
    };
    let mut merged: Vec<Option<Json>> = current.iter().cloned().map(Some).collect();
    for was in left {
        let (place, wanted) = (format!("{place}.{}", name_of(was)), restored_from(name_of(was)));
        match (named(current, name_of(was)), wanted.map(|index| &restored[index])) {
            (Some(index), Some(wanted)) => merged[index] = Some(merge(was, wanted, &current[index], &place)?),
            (Some(index), None) if current[index] == *was => merged[index] = None,
            (None, Some(wanted)) if wanted == was => {}
            _ => return Err(changed(&place)),
        }
    }
    let kept: Vec<usize> = left.iter().filter_map(|was| restored_from(name_of(was))).collect();
    let mut merged: Vec<Json> = merged.into_iter().flatten().collect();
    for (index, item) in restored.iter().enumerate().filter(|(index, _)| !kept.contains(index)) {
        if named(&merged, name_of(item)).is_some() {
            return Err(changed(&format!("{place}.{}", name_of(item))));
        }
        merged.insert(index.min(merged.len()), item.clone());
    }
    Ok(merged.into())
}

fn changed(place: &str) -> Error {
    let what = place.strip_prefix('.').unwrap_or("The app");
    Error::new(crate::Code::Conflict, format!("{what} has been changed since. Undo the later change first."))
}
