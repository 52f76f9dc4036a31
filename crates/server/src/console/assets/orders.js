// Sends what a form or a button orders, and does what the reply says.

import { all, around, fill, make, messageOf, on, one, request, warning } from "./dom.js";
import { clearProblems, collect, showProblems, upload } from "./fields.js";
import { selected } from "./lists.js";
import { discard, visit } from "./navigation.js";

/** @typedef {import("./fields.js").Refusal} Refusal */
/** @typedef {{error?: Refusal, dialog?: string, go?: string, said?: string, undo?: object, opened?: object}} Reply */

const TOAST_MILLISECONDS = 8000;
const dialog = /** @type {HTMLDialogElement} */ (one("#dialog"));

/** @type {(order: object) => Promise<Reply>} */
async function send(order) {
  try {
    return await (await request("/console/orders", { method: "POST", body: JSON.stringify(order) })).json();
  } catch (error) {
    return { error: { message: messageOf(error) } };
  }
}

/** @param {Reply} reply */
async function follow({ dialog: html, go, said, undo }) {
  dialog.close();
  if (typeof go === "string") {
    discard();
    await visit(go);
  }
  if (said) toast(said, undo);
  if (html) {
    fill(dialog, html);
    dialog.showModal();
  }
}

/** @type {(text: string, undo?: object) => void} */
function toast(text, undo) {
  const toast = make("div", { class: "toast" }, make("span", {}, text));
  if (undo) toast.append(make("button", { class: "small", "data-order": JSON.stringify(undo) }, "Undo"));
  one("#toasts").replaceChildren(toast);
  setTimeout(() => toast.matches(":hover, :focus-within") || toast.remove(), TOAST_MILLISECONDS);
}

/** For an order with no form, whose refusal has no field to stand beside. @param {object} order */
export async function carryOut(order) {
  const reply = await send(order);
  if (!reply.error) return follow(reply);
  const { message, problems = [] } = reply.error;
  const told = warning(message);
  told.append(...problems.filter((own) => own.message !== message).map((own) => make("p", {}, own.message)));
  dialog.replaceChildren(
    make("div", { class: "head" }, make("h2", { id: "dialog-title" }, "Nothing was done")),
    make("div", { class: "body", tabindex: "0" }, told),
    make("div", { class: "foot buttons" }, make("button", { "data-close": "" }, "Close")),
  );
  dialog.showModal();
  one("[data-close]", dialog).focus();
}

/** A second press while the first is under way does nothing. @type {(button: Element, work: () => Promise<unknown>) => Promise<void>} */
async function whileBusy(button, work) {
  if (button.hasAttribute("aria-busy")) return;
  button.setAttribute("aria-busy", "true");
  await work().finally(() => button.removeAttribute("aria-busy"));
}

/** @type {(form: HTMLElement, onlyPreviews: boolean) => Promise<void>} */
async function submit(form, onlyPreviews) {
  const [order, places, progress] = [
    JSON.parse(form.dataset.order ?? ""),
    new Map(),
    make("progress", { "aria-label": "Progress" }),
  ];
  /** @type {import("./fields.js").Problem[]} */
  const problems = [];
  clearProblems(form);
  if (all("[type=file]", form).length) form.append(progress);
  let error = await upload(form, progress).catch((error) => ({ message: messageOf(error) }));
  const values = collect(form, places, problems);
  if (problems.length) error ??= { message: "Some values cannot be read.", problems };
  if (order.opened && !Object.keys(values).length) error ??= { message: "Nothing has been changed." };
  /** @type {Reply} */
  const reply = error ? { error } : await send({ ...order, values, atOnce: Boolean(order.atOnce) && !onlyPreviews });
  progress.remove();
  if (reply.opened) form.dataset.order = JSON.stringify({ ...order, opened: reply.opened });
  if (reply.error) showProblems(form, reply.error, places);
  else await follow(reply);
}

on("submit", "form[data-order]", (form, event) => {
  event.preventDefault();
  whileBusy(event.submitter ?? form, () => submit(form, event.submitter?.matches("[data-preview]") ?? false));
});

on("click", "button[data-order]", (button) => {
  const order = JSON.parse(button.dataset.order ?? "");
  whileBusy(button, () => carryOut(button.closest(".bulk") ? { ...order, ids: selected(button) } : order));
});

on("click", "[data-close]", () => dialog.close());

on("click", "[data-copy]", async (button) => {
  const text = one("pre", around(button, ".copyable"));
  getSelection()?.selectAllChildren(text);
  // There is a clipboard only over HTTPS or on this machine.
  await navigator.clipboard?.writeText(text.textContent).then(
    () => toast("Copied."),
    () => {},
  );
});
