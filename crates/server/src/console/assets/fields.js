// Reads a form's fields, as `controls.rs` draws them, and puts each problem beside its field.

import { all, around, control, controls, key, make, on, one, prepare, warning, whenShown } from "./dom.js";
import { plainNumber, UNCLEAR_NUMBER } from "./locale.js";

/** @typedef {{field: string, message: string}} Problem */
/** @typedef {{message: string, problems?: Problem[]}} Refusal */
/** @typedef {Map<string, HTMLElement>} Places Each field, by the name that a problem would give it. */

/** What each field with a stored value held when it was drawn. @type {WeakMap<HTMLElement, string>} */
const stored = new WeakMap();
let lastId = 0;

const inputOf = (/** @type {HTMLElement} */ field) => control("input, select, textarea", field);
const nameOf = (/** @type {HTMLElement} */ field) => field.dataset.name ?? "";

/** Those of a form or a line, but not those of the lines in it. @param {HTMLElement} holder */
const fieldsOf = (holder) => all(".field", holder).filter((field) => field.closest(".line, form") === holder);

/** @type {(field: HTMLElement) => unknown} */
function read(field) {
  const input = inputOf(field);
  switch (field.dataset.kind) {
    case "boolean":
      return input.checked;
    case "checks":
      return controls(":checked", field).map((box) => box.value);
    case "record":
      return input.dataset.id ?? (input.value.trim() || null);
    case "records":
      return all(".chip", field).map((chip) => chip.dataset.id);
    case "list":
      return input.value.trim() ? input.value.trim().split(/\s*\n\s*/) : null;
    case "words":
      // One line is taken for a list with commas.
      return input.value.trim()
        ? input.value.trim().split(input.value.trim().includes("\n") ? /\s*\n\s*/ : /\s*,\s*/)
        : null;
    case "number":
      return (plainNumber(input.value) ?? input.value) || null;
    case "instant":
      return input.value ? new Date(input.value).toISOString() : null;
    case "file": {
      const ids = JSON.parse(input.dataset.uploaded ?? "[]");
      return ids.length && input.multiple ? ids : (ids[0] ?? (one("[type=checkbox]:checked", field) ? "kept" : null));
    }
    case "json":
      return input.value.trim() ? parseExactly(input.value) : null;
    default:
      return input.value || null;
  }
}

/** A number keeps its digits, where the browser can tell them. @param {string} text */
function parseExactly(text) {
  const exact = /** @type {{rawJSON?: (text: string) => unknown}} */ (JSON).rawJSON;
  /** @type {(key: string, value: unknown, context?: {source: string}) => unknown} */
  const keep = (_, value, context) => (exact && context && typeof value === "number" ? exact(context.source) : value);
  return JSON.parse(text, keep);
}

/** @type {(field: HTMLElement, value: unknown) => boolean} */
function isSent(field, value) {
  if (stored.has(field)) return stored.get(field) !== JSON.stringify(value);
  const isEmpty = value === false || (Array.isArray(value) && value.length === 0);
  return value !== null && (!isEmpty || field.matches("[data-required]"));
}

/**
 * What has been typed or changed.
 * @param {HTMLElement} holder
 * @param {Places} places
 * @param {Problem[]} problems What the browser itself cannot read.
 * @returns {Record<string, unknown>}
 */
export function collect(holder, places, problems, prefix = "") {
  /** @type {Record<string, unknown>} */
  const values = {};
  for (const field of fieldsOf(holder)) {
    const place = prefix + nameOf(field);
    places.set(place, field);
    try {
      if (field.dataset.kind === "lines") {
        const lines = collectLines(field, places, problems, place);
        if (lines.length) values[nameOf(field)] = lines;
      } else if (inputOf(field).validity.badInput) {
        problems.push({ field: place, message: inputOf(field).validationMessage });
      } else if (field.dataset.kind === "number" && plainNumber(inputOf(field).value) === undefined) {
        problems.push({ field: place, message: UNCLEAR_NUMBER });
      } else if (isSent(field, read(field))) {
        values[nameOf(field)] = read(field);
      }
    } catch {
      problems.push({ field: place, message: "This is not valid JSON." });
    }
  }
  return values;
}

/** @type {(field: HTMLElement, places: Places, problems: Problem[], place: string) => object[]} */
function collectLines(field, places, problems, place) {
  /** @type {object[]} */
  const lines = [];
  for (const line of all(":scope > fieldset > .line", field)) {
    const values = line.hidden ? { _delete: true } : collect(line, places, problems, `${place}[${lines.length}].`);
    // A new line in which nothing was typed is none, whatever its empty boxes say.
    if (Object.values(values).some((value) => line.dataset.id || value !== false))
      lines.push({ id: line.dataset.id, ...values });
  }
  return lines;
}

/** Every field's value, the empty ones too. @param {HTMLElement} form */
export const everyValue = (form) => Object.fromEntries(fieldsOf(form).map((field) => [nameOf(field), read(field)]));

/** @param {HTMLElement} form */
export function clearProblems(form) {
  for (const told of all(".problem, [role=alert]", form)) told.remove();
  for (const input of all("[aria-invalid]", form)) input.removeAttribute("aria-invalid");
}

/** @type {(form: HTMLElement, refusal: Refusal, places: Places) => void} */
export function showProblems(form, { message, problems = [] }, places) {
  const summary = warning(message);
  for (const problem of problems) {
    const field =
      places.get(problem.field) ?? places.get(problem.field.replace(/^.*?(data|parameters|definition)\./, ""));
    if (!field) {
      if (problem.message !== message)
        summary.append(make("p", {}, [problem.field, problem.message].filter(Boolean).join(": ")));
      continue;
    }
    const told = make("p", { class: "problem", id: `told-${++lastId}` }, problem.message);
    if (problem.message === message) summary.firstChild?.replaceWith("Nothing was saved. See the marked field.");
    field.append(told);
    field.closest("details")?.setAttribute("open", "");
    inputOf(field)?.setAttribute("aria-invalid", "true");
    inputOf(field)?.setAttribute("aria-describedby", told.id);
  }
  form.prepend(summary);
  summary.scrollIntoView({ block: "nearest" });
  one("[aria-invalid]", form)?.focus();
}

/**
 * Uploads the files that have been chosen, and notes their ids.
 * @type {(form: HTMLElement, progress: HTMLElement) => Promise<Refusal | undefined>}
 */
export async function upload(form, progress) {
  for (const input of controls("[type=file]", form)) {
    const ids = [];
    for (const file of input.files ?? []) {
      const app = input.dataset.app ?? control("[data-name=app] input", form).value;
      const query = new URLSearchParams({ name: file.name, type: file.type });
      const reply = await send(`/console/uploads/${encodeURIComponent(app || "_")}?${query}`, file, progress);
      if (reply.error) return { message: `${file.name}: ${reply.error.message}` };
      ids.push(reply.file.id);
    }
    input.dataset.uploaded = JSON.stringify(ids);
  }
  progress.removeAttribute("value");
}

/**
 * Only this older kind of request tells how far an upload has come.
 * @type {(address: string, file: File, progress: HTMLElement) => Promise<{file: {id: string}, error?: Refusal}>}
 */
function send(address, file, progress) {
  return new Promise((resolve, reject) => {
    const request = new XMLHttpRequest();
    request.open("POST", address);
    request.responseType = "json";
    request.setRequestHeader("docent-key", key["docent-key"]);
    request.upload.onprogress = ({ loaded, total }) => progress.setAttribute("value", String(loaded / total));
    request.onloadend = () =>
      request.response ? resolve(request.response) : reject(new Error(`${file.name} could not be sent.`));
    request.send(file);
  });
}

whenShown(".field[data-stored]:not([data-kind=lines])", (field) => stored.set(field, JSON.stringify(read(field))));
whenShown(".field > small", (about) => {
  about.id = `about-${++lastId}`;
  inputOf(around(about, ".field"))?.setAttribute("aria-describedby", about.id);
});

on("click", "[data-add-line]", (button) => {
  const template = /** @type {HTMLTemplateElement} */ (button.previousElementSibling);
  template.before(template.content.cloneNode(true));
  const line = /** @type {HTMLElement} */ (template.previousElementSibling);
  prepare(line);
  inputOf(line).focus();
});

on("click", "[data-remove-line]", (button) => {
  const line = around(button, ".line");
  line.dispatchEvent(new Event("input", { bubbles: true }));
  one(":scope > [data-add-line]", around(line, "fieldset")).focus();
  if (line.dataset.id) line.hidden = true;
  else line.remove();
});

on("dragover", ".drop", (zone, event) => {
  event.preventDefault();
  zone.classList.add("over");
});
on("dragleave", ".drop", (zone) => zone.classList.remove("over"));
on("drop", ".drop", (zone, event) => {
  event.preventDefault();
  zone.classList.remove("over");
  Object.assign(inputOf(zone), { files: event.dataTransfer?.files }).dispatchEvent(
    new Event("change", { bubbles: true }),
  );
});

// A new app is named after its first file.
on("change", ".drop", (zone) => {
  const [app, file] = [control("[data-name=app] input", around(zone, "form")), inputOf(zone).files?.[0]];
  if (app && file) app.value ||= file.name.toLowerCase().match(/[a-z][a-z0-9]*/)?.[0] ?? "data";
});
