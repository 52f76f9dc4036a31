// Fields that offer what they find as one types: a relation's records, and the command palette.

import { afterPause, all, around, control, make, messageOf, on, one, request } from "./dom.js";
import { visit } from "./navigation.js";

/** @typedef {{value: string, label: string, hint: string}} Found */

const palette = /** @type {HTMLDialogElement} */ (one("#palette"));
const optionsOf = (/** @type {HTMLElement} */ picker) => all("[role=option][data-value]", picker);

/** @param {HTMLElement} picker */
async function offer(picker) {
  const input = control("input", picker);
  const [typed, url] = [input.value, new URL(picker.dataset.source ?? "", location.href)];
  url.searchParams.set("search", input.dataset.id ? "" : typed);
  let none = "Nothing was found";
  /** @type {Found[]} */
  const found = await request(url).then(
    (response) => response.json(),
    (error) => {
      none = messageOf(error);
      return [];
    },
  );
  if (typed !== input.value || document.activeElement !== input || (input.ariaInvalid && !found.length)) return;
  const option = (/** @type {Found} */ { value, label, hint }, /** @type {number} */ index) =>
    make(
      "div",
      { role: "option", id: `option-${index}`, "data-value": value },
      make("span", {}, label),
      make("small", {}, hint),
    );
  const options = found.length ? found.map(option) : [make("div", { role: "option", "aria-disabled": "true" }, none)];
  close(picker);
  picker.append(make("div", { role: "listbox", id: "options", "aria-label": "Matches", tabindex: "-1" }, ...options));
  input.setAttribute("aria-expanded", "true");
  input.setAttribute("aria-controls", "options");
  if (typed && !input.dataset.id) point(picker, optionsOf(picker)[0]);
}

/** @param {HTMLElement} picker */
function close(picker) {
  one("[role=listbox]", picker)?.remove();
  one("input", picker).setAttribute("aria-expanded", "false");
  for (const name of ["aria-activedescendant", "aria-controls"]) one("input", picker).removeAttribute(name);
}

/** @type {(picker: HTMLElement, option?: HTMLElement) => void} */
function point(picker, option) {
  for (const other of optionsOf(picker)) other.setAttribute("aria-selected", String(other === option));
  if (option) one("input", picker).setAttribute("aria-activedescendant", option.id);
  option?.scrollIntoView({ block: "nearest" });
}

/** @param {HTMLElement} option */
function choose(option) {
  const [picker, id, label] = [around(option, ".picker"), option.dataset.value ?? "", one("span", option).textContent];
  const [input, chips] = [control("input", picker), one(".chips", picker)];
  close(picker);
  if (palette.contains(picker)) {
    palette.close();
    return visit(id);
  }
  input.value = chips ? "" : label;
  if (!chips) input.dataset.id = id;
  else if (all(".chip", chips).every((chip) => chip.dataset.id !== id)) {
    chips.append(
      make("button", { type: "button", class: "chip", "data-id": id, "aria-label": `Remove ${label}` }, label),
    );
  }
  picker.dispatchEvent(new Event("input", { bubbles: true }));
}

const offerSoon = afterPause(offer, 120);

on("input", ".picker input", (input) => {
  delete input.dataset.id;
  // What is on offer is for other words, so Enter must not choose it.
  point(around(input, ".picker"));
  offerSoon(around(input, ".picker"));
});
on("click", ".picker input", (input) => offer(around(input, ".picker")));
on("focusout", ".field .picker", close);
// It would cover what is said of its field.
on("submit", "form", (form) => all(".picker", form).forEach(close));
// The field keeps the focus, or its list would close before the click lands.
on("mousedown", "[role=listbox]", (_, event) => event.preventDefault());
on("click", "[role=option][data-value]", choose);
on("click", ".chip", (chip) => {
  one("input", around(chip, ".picker")).focus();
  chip.dispatchEvent(new Event("input", { bubbles: true }));
  chip.remove();
});

on("keydown", ".picker:has(input:focus)", (picker, event) => {
  const options = optionsOf(picker);
  const at = options.findIndex((option) => option.ariaSelected === "true");
  if (event.key === "Escape") return close(picker);
  if (event.key === "Enter" && options[at]) choose(options[at]);
  else if (event.key === "ArrowDown")
    options.length ? point(picker, options[(at + 1) % options.length]) : offer(picker);
  else if (event.key === "ArrowUp") point(picker, options.at(Math.max(at, 0) - 1));
  else return;
  event.preventDefault();
});

export function openPalette() {
  const picker = one(".picker", palette);
  picker.dataset.source = `/console/palette?${new URLSearchParams({ app: one("#main").dataset.app ?? "" })}`;
  control("input", picker).value = "";
  close(picker);
  palette.showModal();
  offer(picker);
}

on("click", "[data-palette]", openPalette);
on("click", "#palette", (_, { target }) => target === palette && palette.close());
