// Starts the console's script, and looks after the frame: menus, panels, keys and the count of approvals.

import "./locale.js";
import "./board.js";
import "./copilot.js";
import { all, embed, on, one, prepare, request, whenShown } from "./dom.js";
import { visit } from "./navigation.js";
import { openPalette } from "./pickers.js";

const POLL_MILLISECONDS = 2000;

/** @type {(name: string) => boolean} */
const isOpen = (name) => (name === "sidebar" ? one("#sidebar").matches(".open") : !one(`#${name}`).hidden);

function showPanels() {
  for (const button of all(".top [data-panel]")) button.ariaExpanded = String(isOpen(button.dataset.panel ?? ""));
  if (isOpen("model")) embed(one("#model .body"), one("#main").dataset.model ?? "");
}

/** @param {string} name */
function toggle(name) {
  const opens = !isOpen(name);
  one("#sidebar").classList.toggle("open", opens && name === "sidebar");
  for (const panel of all(".panel")) panel.hidden = !opens || panel.id !== name;
  showPanels();
  (opens
    ? (one(`#${name} .ask textarea`) ?? one(`#${name} :is(summary, button)`))
    : one(`.top [data-panel=${name}]`)
  ).focus();
}

on("click", "[data-panel]", (button) => toggle(button.dataset.panel ?? ""));
whenShown("#main", showPanels);

document.addEventListener("click", (event) => {
  const isInside = (/** @type {HTMLElement} */ menu) => event.composedPath().includes(menu);
  for (const menu of all(".menu[open]")) if (!isInside(menu)) menu.removeAttribute("open");
});
on("click", ".menu > div > :is(a, button)", (entry) => entry.closest(".menu")?.removeAttribute("open"));

document.addEventListener("keydown", (event) => {
  const isTyping = event.target instanceof Element && event.target.matches("input, textarea, select");
  const [menu, panel] = [one(".menu[open]"), one(".panel:focus-within, #sidebar.open")];
  if (one("dialog[open]")) return;
  if (event.key === "k" && (event.ctrlKey || event.metaKey)) openPalette();
  else if (event.key === "/" && !isTyping && one("#search")) one("#search").focus();
  else if (event.key === "Escape" && menu) one("summary", menu).focus() ?? menu.removeAttribute("open");
  else if (event.key === "Escape" && panel) toggle(panel.id);
  else return;
  event.preventDefault();
});

/** The changes that wait for this person, as last heard. @type {string[]} */
let waiting = [];

function showCount() {
  Object.assign(one("#inbox .count"), { textContent: String(waiting.length), hidden: !waiting.length });
  one("#inbox").ariaLabel = waiting.length ? `Approvals: ${waiting.length} waiting` : "Approvals";
}

async function poll() {
  try {
    if (!document.hidden) waiting = await (await request("/console/waiting")).json();
    showCount();
    const listed = all("#main a.item").map((item) => item.getAttribute("href")?.split("/").at(-1));
    const isIdle = !document.hidden && !one("body.loading");
    if (location.pathname === "/approvals" && isIdle && String(listed) !== String(waiting)) await visit();
  } catch {
    // The next turn tries again.
  }
  setTimeout(poll, POLL_MILLISECONDS);
}

whenShown("#inbox", showCount);
prepare(document);
poll();
