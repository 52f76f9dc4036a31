// A list's search, filter builder, columns and selection.

import { afterPause, all, around, control, controls, make, on, one, whenShown } from "./dom.js";
import { everyValue } from "./fields.js";
import { plainNumber } from "./locale.js";
import { narrow, visit } from "./navigation.js";

/** @typedef {[name: string, title: string, type: string, choices: string[]]} Field */

const EQUALITY = { eq: "is", ne: "is not" };
const EMPTINESS = { "eq null": "is empty", "ne null": "is not empty" };
const FOR_TEXT = { contains: "contains", ...EQUALITY, startswith: "starts with", ...EMPTINESS };
const FOR_NUMBERS = { ...EQUALITY, gt: "is over", ge: "is at least", lt: "is under", le: "is at most", ...EMPTINESS };
const FOR_TIMES = { ge: "is from", lt: "is before", ...EMPTINESS };
const NUMBERS = ["integer", "decimal", "float"];
const TIMES = ["date", "datetime", "localtime"];

/** @type {(label: string, options: [string, string][], chosen?: string) => HTMLElement} */
function select(label, options, chosen) {
  const option = (/** @type {string[]} */ [value, text]) => new Option(text, value, false, value === chosen);
  return make("select", { "aria-label": label }, ...options.map(option));
}

/** @type {(form: HTMLElement) => Field[]} */
const fieldsOf = (form) => JSON.parse(form.dataset.fields ?? "[]");

/** @type {(fields: Field[], name?: string, operator?: string, value?: string) => HTMLElement} */
function condition(fields, name, operator, value = "") {
  const [chosen, , type, own] = fields.find((field) => field[0] === name) ?? fields[1] ?? fields[0];
  const choices = type === "boolean" ? ["true", "false"] : own;
  const [operators, kind] = NUMBERS.includes(type)
    ? [FOR_NUMBERS, "text"]
    : TIMES.includes(type)
      ? [type === "date" ? { ...FOR_TIMES, ...EQUALITY } : FOR_TIMES, "date"]
      : [choices.length || type === "relation" ? { ...EQUALITY, ...EMPTINESS } : FOR_TEXT, "text"];
  return make(
    "div",
    { class: "condition", "data-type": type },
    select(
      "Field",
      fields.map(([name, title]) => [name, title]),
      chosen,
    ),
    select("Comparison", Object.entries(operators), operator),
    choices.length
      ? select(
          "Value",
          choices.map((choice) => [choice, choice]),
          value,
        )
      : make("input", { "aria-label": "Value", type: kind, value }),
    make("button", { type: "button", class: "plain", "aria-label": "Remove this condition" }, "×"),
  );
}

/** @param {HTMLElement} row */
function wording(row) {
  const [field, operator, value] = controls("select, input", row);
  value.disabled = operator.value in EMPTINESS;
  if (value.disabled) return `${field.value} ${operator.value}`;
  if (!value.value) return "";
  const isBare = [...NUMBERS, ...TIMES, "boolean"].includes(row.dataset.type ?? "");
  const bare = NUMBERS.includes(row.dataset.type ?? "") ? (plainNumber(value.value) ?? value.value) : value.value;
  const literal = isBare ? bare : `'${value.value.replaceAll("'", "''")}'`;
  return operator.value.length > 2
    ? `${operator.value}(${field.value},${literal})`
    : `${field.value} ${operator.value} ${literal}`;
}

/** @param {HTMLElement} form */
const filterOf = (form) =>
  all(".condition", form)
    .map(wording)
    .filter(Boolean)
    .join(` ${control(".row select", form).value} `);

/** @param {HTMLElement} form */
function reword(form) {
  control("input.code", form).value = filterOf(form);
}

// A filter is shown as conditions only where those say exactly the same. Any other is edited as text.
whenShown("form.filter", (form) => {
  const [fields, text] = [fieldsOf(form), control("input.code", form).value];
  const parts = text.matchAll(
    /(\w+)\(([\w.]+),'((?:[^']|'')*)'\)|([\w.]+) (\w\w(?: null)?)(?<!null) ('(?:[^']|'')*'|\S+)(?<!null)|([\w.]+) (\w\w null)/g,
  );
  const unquoted = (/** @type {string} */ value = "") => value.replace(/^'(.*)'$/s, "$1").replaceAll("''", "'");
  const rows = [...parts].map((part) =>
    condition(fields, part[2] ?? part[4] ?? part[7], part[1] ?? part[5] ?? part[8], unquoted(part[3] ?? part[6])),
  );
  one(".conditions", form).replaceChildren(...(text ? rows : [condition(fields)]));
  if (text && filterOf(form) !== text) control(".row select", form).value = "or";
  if (text && filterOf(form) !== text) {
    control(".row select", form).value = "and";
    one(".conditions", form).replaceChildren();
  }
});

on("click", "[data-add-condition]", (button) => {
  const row = condition(fieldsOf(around(button, "form")));
  one(".conditions", around(button, "form")).append(row);
  one("select", row).focus();
});

on("click", ".condition button", (button) => {
  const form = around(button, "form");
  around(button, ".condition").remove();
  one("[data-add-condition]", form).focus();
  reword(form);
});

on("input", "form.filter :is(select, .condition input)", (input) => {
  const form = around(input, "form");
  if (input.matches(".condition > :first-child")) {
    const row = condition(fieldsOf(form), control("select", around(input, ".condition")).value);
    around(input, ".condition").replaceWith(row);
    one("select", row).focus();
  }
  reword(form);
});

on("submit", "form[data-narrow]", (form, event) => {
  event.preventDefault();
  const name = form.dataset.narrow ?? "";
  const inputs = controls(name === "fields" ? ":checked" : "input.code, #search", form);
  narrow({ [name]: inputs.map((input) => input.value).join(",") });
});

on("submit", "form[data-find]", (form, event) => {
  event.preventDefault();
  narrow(everyValue(form));
});

const search = afterPause((/** @type {string} */ path) => {
  if (path === location.pathname && control("#search")) narrow({ search: control("#search").value.trim() }, "replace");
}, 250);
on("input", "#search", () => search(location.pathname));

/** The ids that are ticked in the list around the element. @param {HTMLElement} element */
export const selected = (element) =>
  all("[data-select]:checked", around(element, "[data-selection]")).map((box) => box.dataset.select);

on("change", "[data-selection]", (list, { target }) => {
  const [whole, boxes] = [control("[data-select-all]", list), controls("[data-select]", list)];
  if (target === whole) for (const box of boxes) box.checked = whole.checked;
  const count = selected(list).length;
  Object.assign(whole, { checked: count === boxes.length, indeterminate: count > 0 && count < boxes.length });
  one(".bulk", list).hidden = count === 0;
  one(".bulk strong", list).textContent = `${count} selected`;
});

/** Opens an action's form for these records. @type {(form: string, ids: unknown[]) => Promise<void>} */
export const openFormFor = (form, ids) =>
  visit(`${form}?${new URLSearchParams({ _ids: JSON.stringify(ids), _then: location.pathname + location.search })}`);

on("click", "[data-bulk-form]", (button) => openFormFor(button.dataset.bulkForm ?? "", selected(button)));
