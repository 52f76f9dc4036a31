// Goes from page to page in place, so that an open panel, and an answer that is under way, stay.

import { all, control, embed, on, one, prepare, whenShown } from "./dom.js";

const OWN_PAGES = /^\/(ui|console|approvals|account)(\/|$)/;
let latest = 0;
let shown = location.pathname + location.search;

const hasUnsaved = () => all("form[data-guarded].edited").length > 0;
export const discard = () => void all("form.edited").map((form) => form.classList.remove("edited"));

/**
 * With no address, it draws the page afresh.
 * @param {string | URL} address
 * @param {"push" | "replace"} step
 */
export async function visit(address = "", step = address ? "push" : "replace") {
  if (hasUnsaved() && !confirm("Leave without saving?")) return;
  const [url, turn] = [new URL(address, location.href), ++latest];
  document.body.classList.add("loading");
  const response = await fetch(url).catch(() => undefined);
  const page = new DOMParser().parseFromString((await response?.text()) ?? "", "text/html");
  if (turn !== latest) return;
  document.body.classList.remove("loading");
  discard();
  if (!response || !one("#frame", page)) return location.assign(url);

  const [isSamePage, scrolled] = [new URL(response.url).pathname === shown.split("?")[0], one(".places").scrollTop];
  const search = document.activeElement?.id === "search" && isSamePage && control("#search");
  const caret = search ? search.selectionStart : 0;
  history[`${step}State`](null, "", response.url);
  shown = location.pathname + location.search;
  document.title = page.title;
  document.documentElement.dataset.theme = page.documentElement.dataset.theme ?? "";
  one("#frame").replaceWith(one("#frame", page));
  one(".places").scrollTop = scrolled;
  prepare(one("#frame"));
  if (search && control("#search")) {
    // More may have been typed since this page was asked for.
    Object.assign(control("#search"), { value: search.value, selectionStart: caret, selectionEnd: caret }).focus();
  } else if (step === "push") {
    scrollTo(0, 0);
    one("#main").focus({ preventScroll: true });
  }
}

/**
 * The list's first page, with these parameters changed. An empty one is left out.
 * @param {Record<string, unknown>} changes
 * @param {"push" | "replace"} step
 */
export function narrow(changes, step = "push") {
  const url = new URL(location.href);
  for (const [name, value] of Object.entries({ ...changes, cursor: "", _before: "" })) {
    const text = typeof value === "string" ? value : JSON.stringify(value);
    if (["", "null", "[]"].includes(text)) url.searchParams.delete(name);
    else url.searchParams.set(name, text);
  }
  return visit(url, step);
}

on("click", "a[href]:not([download], [target], .skip)", (link, event) => {
  const url = new URL(link.getAttribute("href") ?? "", location.href);
  const isPlain = !(event.ctrlKey || event.metaKey || event.shiftKey || event.altKey);
  if (!isPlain || url.origin !== location.origin || !OWN_PAGES.test(url.pathname)) return;
  event.preventDefault();
  if (link.matches("[data-discard]")) discard();
  link.closest("dialog")?.close();
  visit(url);
});

// A whole row opens its record, unless its text is being selected.
on("click", ".grid tr, .lane .card", (row, { target }) => {
  const isOwn = target instanceof Element && target.closest("a, button, .tick");
  if (!isOwn && getSelection()?.isCollapsed) one(".opener", row)?.click();
});

on("input", "form[data-guarded]", (form) => form.classList.add("edited"));
addEventListener("beforeunload", (event) => hasUnsaved() && event.preventDefault());
addEventListener("popstate", () => shown === location.pathname + location.search || visit(location.href, "replace"));

const load = (/** @type {HTMLElement} */ element) => embed(element, element.dataset.load ?? "");
whenShown("[data-load]", (element) => {
  const folded = element.closest("details:not([open])");
  if (folded) folded.addEventListener("toggle", () => load(element), { once: true });
  else load(element);
});
