//! An app's objects and relations as a picture. An arrow leads from a record to the one that it refers to.

use docent_model::{App, Field, Object, ObjectId};
use maud::{Markup, html};

use super::builder::place_of;

/// Of a larger app, only an object and its neighbours are drawn.
const MOST_DRAWN: usize = 24;
const BOX: (usize, usize) = (160, 44);
const STEP: (usize, usize) = (250, 64);
const MARGIN: usize = 8;

fn relations(object: &Object) -> impl Iterator<Item = (&Field, ObjectId)> {
    object.fields.iter().filter_map(|field| Some((field, field.kind.target().filter(|target| *target != object.id)?)))
}

pub fn draw(app: &App, chosen: &Object) -> Markup {
    let refers = |from: &Object, to: &Object| relations(from).any(|(_, target)| target == to.id);
    let is_near =
        |object: &&Object| app.objects.len() <= MOST_DRAWN || refers(object, chosen) || refers(chosen, object);
    let others = app.objects.iter().filter(|object| object.id != chosen.id).filter(is_near).take(MOST_DRAWN - 1);
    let mut drawn: Vec<&Object> = others.chain([chosen]).collect();
    drawn.sort_by_key(|object| object.id);
    let places = lay_out(&drawn);
    let place = |id: ObjectId| drawn.iter().position(|object| object.id == id).map(|index| places[index]);
    let width = places.iter().map(|(x, _)| x + BOX.0 + MARGIN).max().unwrap_or_default();
    let height = places.iter().map(|(_, y)| y + BOX.1 + MARGIN).max().unwrap_or_default();
    html! {
        div.scroll role="region" aria-label="Diagram of relations" tabindex="0" {
            svg.diagram width=(width) height=(height) viewBox={ "0 0 " (width) " " (height) } {
                marker #arrow viewBox="0 0 8 8" refX="8" refY="4" markerWidth="6" markerHeight="6" orient="auto" { path d="M0 0l8 4-8 4z" {} }
                @for (object, from) in drawn.iter().zip(&places) {
                    @for (field, target, to) in relations(object).filter_map(|(field, target)| Some((field, target, place(target)?))) {
                        @let ((x, y), (to_x, to_y)) = ((from.0, from.1 + BOX.1 / 2), (to.0 + BOX.0, to.1 + BOX.1 / 2));
                        path.link.chosen[object.id == chosen.id || target == chosen.id] marker-end="url(#arrow)"
                            d=(format!("M{x} {y}C{} {y} {} {to_y} {to_x} {to_y}", x.saturating_sub(50), to_x + 50)) {
                            title { (object.title) ": " (field.title) }
                        }
                    }
                }
                @for (object, (x, y)) in drawn.iter().zip(&places) {
                    a.chosen[object.id == chosen.id] href=(place_of(app, object)) {
                        rect x=(x) y=(y) width=(BOX.0) height=(BOX.1) rx="8" {}
                        text x=(x + 12) y=(y + 19) { (object.title.chars().take(20).collect::<String>()) }
                        text.quiet x=(x + 12) y=(y + 35) { (docent_model::text::counted(object.fields.len() as u64, "field")) }
                    }
                }
            }
        }
    }
}

/// Each object stands to the right of those that it refers to, but for a relation that closes a circle.
fn lay_out(drawn: &[&Object]) -> Vec<(usize, usize)> {
    fn depth(index: usize, drawn: &[&Object], depths: &mut [Option<usize>]) -> usize {
        if let Some(known) = depths[index] {
            return known;
        }
        depths[index] = Some(0);
        let targets =
            relations(drawn[index]).filter_map(|(_, target)| drawn.iter().position(|other| other.id == target));
        let deepest = targets.map(|target| depth(target, drawn, depths) + 1).max().unwrap_or_default();
        *depths[index].insert(deepest)
    }
    let mut known = vec![None; drawn.len()];
    let depths: Vec<usize> = (0..drawn.len()).map(|index| depth(index, drawn, &mut known)).collect();
    let among = |depths: &[usize], depth: usize| depths.iter().filter(|other| **other == depth).count();
    let tallest = depths.iter().map(|depth| among(&depths, *depth)).max().unwrap_or_default();
    let place = |(index, &depth): (usize, &usize)| {
        let top = (tallest - among(&depths, depth)) * STEP.1 / 2;
        (MARGIN + depth * STEP.0, MARGIN + top + among(&depths[..index], depth) * STEP.1)
    };
    depths.iter().enumerate().map(place).collect()
}
