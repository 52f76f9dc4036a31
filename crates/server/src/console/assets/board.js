// Dragging a card to another column. Its record's own page does the same from the keyboard.

import { on } from "./dom.js";
import { openFormFor } from "./lists.js";
import { carryOut } from "./orders.js";

const OPEN_LANES = ".lane:is([data-drop], [data-drop-form])";
/** @type {HTMLElement | undefined} */
let dragged;

on("dragstart", ".lane .card", (card) => {
  dragged = card;
});

on("dragover", OPEN_LANES, (lane, event) => {
  if (!dragged?.isConnected || lane.contains(dragged)) return;
  event.preventDefault();
  lane.classList.add("over");
});

on("dragleave", OPEN_LANES, (lane) => lane.classList.remove("over"));

on("drop", OPEN_LANES, (lane, event) => {
  event.preventDefault();
  lane.classList.remove("over");
  const [{ drop, dropForm = "" }, ids] = [lane.dataset, [dragged?.dataset.id]];
  if (drop) carryOut({ ...JSON.parse(drop), ids });
  else openFormFor(dropForm, ids);
});
