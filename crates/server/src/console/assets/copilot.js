// The copilot's panel. Each app has a conversation of its own, which is told what is on the screen.

import { control, embed, make, messageOf, on, one, request, warning, whenShown } from "./dom.js";
import { visit } from "./navigation.js";

/** @typedef {{log: HTMLElement, conversation?: string}} Talk */
/** @typedef {{kind: string, tool: string, arguments: Record<string, unknown>, result: Record<string, string>}} Card */

const panel = one("#copilot");
const blank = one(".body", panel);
/** By app. @type {Map<string, Talk>} */
const talks = new Map();
const appNow = () => one("#main").dataset.app ?? "";

function showTalk() {
  const title = one("#main").dataset.appTitle;
  const hint = make(
    "p",
    { class: "quiet" },
    "Ask for a list, a total or a change. Nothing is saved until you confirm it.",
  );
  const talk = talks.get(appNow()) ?? { log: /** @type {HTMLElement} */ (blank.cloneNode()) };
  if (!talk.log.hasChildNodes()) talk.log.append(hint);
  talks.set(appNow(), talk);
  if (!talk.log.isConnected) one(".body", panel).replaceWith(talk.log);
  Object.assign(one(".head .badge", panel), { textContent: title ?? "", hidden: !title });
  return talk;
}

/** @type {(address: string, values: Record<string, unknown>) => string} */
function withQuery(address, values) {
  const given = Object.entries(values).filter(([, value]) => value !== null && value !== undefined);
  const pairs = given.map(([name, value]) => [name, typeof value === "string" ? value : JSON.stringify(value)]);
  return `${address}?${new URLSearchParams(pairs)}`;
}

/** The server draws it, as it would on a page. @type {(card: Card, app: string) => HTMLElement} */
function cardOf({ kind, tool, arguments: given, result }, app) {
  if (kind === "screen")
    return make("p", {}, make("a", { href: withQuery(`/ui${result.path}`, Object(given.parameters)) }, result.title));
  const content = make("div", { "data-load": "", "aria-busy": "true" });
  const card = make("div", { class: "card" }, content);
  if (kind === "change") card.dataset.change = result.change;
  const asked = given.object ? { app: app || null, ...given } : given;
  const address = kind === "change" ? `/approvals/${result.change}` : withQuery(`/console/answers/${tool}`, asked);
  embed(content, address).then(() => card.parentElement?.scrollTo(0, card.parentElement.scrollHeight));
  if (kind === "change" && result.status === "preview") {
    const button = (/** @type {string} */ name, /** @type {string} */ label) => make("button", { class: name }, label);
    card.append(make("div", { class: "buttons" }, button("main confirm", "Confirm"), button("dismiss", "Dismiss")));
  } else if (kind === "change") {
    card.append(make("a", { href: address }, "Open the change"));
  }
  return card;
}

/** @param {Response} response */
async function* eventsOf(response) {
  const reader = response.body?.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (let chunk = await reader?.read(); chunk && !chunk.done; chunk = await reader?.read()) {
    const blocks = (rest + chunk.value).split("\n\n");
    rest = blocks.pop() ?? "";
    for (const block of blocks) {
      const [name, data] = [/^event: ?(.*)$/m, /^data: ?(.*)$/m].map((line) => block.match(line)?.[1]);
      if (name && data) yield [name, JSON.parse(data)];
    }
  }
}

/** @param {{message?: string, confirm?: string[]}} asked */
async function ask(asked) {
  const [talk, app] = [showTalk(), appNow()];
  const { log } = talk;
  const view = Object.fromEntries(
    Object.entries(JSON.parse(one("#main").dataset.view ?? "{}")).filter(([, value]) => value),
  );
  const body = JSON.stringify({ ...asked, app: app || undefined, conversation: talk.conversation, view });
  /** @param {Card} card */
  const show = (card) => {
    const earlier = card.kind === "change" && one(`[data-change="${card.result.change}"]`, log);
    if (earlier) earlier.replaceWith(cardOf(card, app));
    else log.append(cardOf(card, app));
  };
  let isAnswered = false;
  log.ariaBusy = "true";
  try {
    const response = await request("/console/copilot", {
      method: "POST",
      body,
      headers: { accept: "text/event-stream" },
    });
    if (!response.headers.get("content-type")?.includes("event-stream"))
      throw new Error((await response.json()).error.message);
    for await (const [name, data] of eventsOf(response)) {
      if (name === "error") throw new Error((data.error ?? data).message);
      if (name === "step")
        log.append(make("p", { class: "step" }, make("code", {}, data.tool), ` ${data.error ?? data.outcome}`));
      if (name === "reset" && log.lastElementChild?.matches(".replied")) log.lastElementChild.remove();
      // What a filter finds is on the screen itself.
      if (name === "card" && data.tool !== "ui_apply_filters") show(data);
      if (name === "uiAction") await visit(withQuery("/console/lists", { app, ...data.arguments }));
      if (name === "text") {
        if (!log.lastElementChild?.matches(".replied")) log.append(make("p", { class: "replied" }));
        log.lastElementChild?.append(data.text);
      }
      if (name === "done") {
        [talk.conversation, isAnswered] = [data.conversation, true];
        if (data.stopped) log.append(warning(data.reply));
        // A change that has gone stale comes back as a fresh preview, with no card.
        for (const result of data.changes) {
          if (!one(`[data-change="${result.change}"]`, log)) show({ kind: "change", tool: "", arguments: {}, result });
        }
      }
      log.scrollTop = log.scrollHeight;
    }
    if (!isAnswered) throw new Error("The answer was cut off. Try again.");
  } catch (error) {
    log.append(warning(messageOf(error)));
    control("textarea", panel).value ||= asked.message ?? "";
  }
  log.ariaBusy = "false";
  if (asked.confirm && !one("form.edited")) await visit();
}

const isBusy = () => showTalk().log.ariaBusy === "true";

on("submit", "form.ask", (form, event) => {
  event.preventDefault();
  const [field, message] = [control("textarea", form), control("textarea", form).value.trim()];
  if (!message || isBusy()) return;
  field.value = "";
  showTalk().log.append(make("p", { class: "asked" }, message));
  ask({ message });
});

on("keydown", "form.ask textarea", (field, event) => {
  if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
  event.preventDefault();
  field.closest("form")?.requestSubmit();
});

on("click", "#copilot .confirm", (button) => {
  const change = button.closest("[data-change]")?.getAttribute("data-change");
  if (!change || isBusy()) return;
  ask({ confirm: [change] });
});
on("click", "#copilot .dismiss", (button) =>
  button.closest(".card")?.replaceWith(make("p", { class: "step" }, "Dismissed.")),
);
on("click", "#copilot .afresh", () => talks.delete(appNow()) && showTalk());
whenShown("#main", showTalk);
