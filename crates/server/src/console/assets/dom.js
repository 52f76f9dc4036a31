// What every other module needs: finding and making elements, events, and requests.

/** @type {(selector: string, root?: ParentNode) => HTMLElement[]} */
export const all = (selector, root = document) => [...root.querySelectorAll(selector)].map(asElement);

/** For an element that its page is sure to have. @type {(selector: string, root?: ParentNode) => HTMLElement} */
export const one = (selector, root = document) => asElement(root.querySelector(selector));

/** An input, a select or a text area. @type {(selector: string, root?: ParentNode) => HTMLInputElement} */
export const control = (selector, root = document) => /** @type {HTMLInputElement} */ (one(selector, root));

/** @type {(selector: string, root?: ParentNode) => HTMLInputElement[]} */
export const controls = (selector, root) => /** @type {HTMLInputElement[]} */ (all(selector, root));

/** @type {(element: Element, selector: string) => HTMLElement} */
export const around = (element, selector) => asElement(element.closest(selector));

/** @param {Element | null} element */
function asElement(element) {
  return /** @type {HTMLElement} */ (element);
}

/**
 * Children that are strings stay text.
 * @param {string} tag
 * @param {Record<string, string>} attributes
 * @param {(Node | string)[]} children
 */
export function make(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

/** @param {string} message */
export const warning = (message) => make("div", { class: "notice bad", role: "alert" }, message);

/**
 * Listens on every such element, now or later.
 * @template {keyof DocumentEventMap} Name
 * @param {Name} name
 * @param {string} selector
 * @param {(element: HTMLElement, event: DocumentEventMap[Name]) => unknown} listener
 */
export function on(name, selector, listener) {
  document.addEventListener(name, (event) => {
    const element = event.target instanceof Element && event.target.closest(selector);
    if (element) listener(asElement(element), event);
  });
}

/** @type {[string, (element: HTMLElement) => unknown][]} */
const preparations = [];

/** Prepares every such element that comes into the page. @type {(...preparation: typeof preparations[0]) => void} */
export const whenShown = (...preparation) => void preparations.push(preparation);

/** @param {ParentNode} root */
export function prepare(root) {
  for (const [selector, work] of preparations) all(selector, root).forEach(work);
}

/**
 * Only for what the server has drawn, and so escaped.
 * @param {HTMLElement} element
 * @param {string} html
 */
export function fill(element, html) {
  element.innerHTML = html;
  prepare(element);
}

export const key = { "docent-key": one("meta[name=docent-key]").getAttribute("content") ?? "" };

/**
 * Fails with words for a person.
 * @param {string | URL} address
 * @param {RequestInit} options
 */
export async function request(address, options = {}) {
  const response = await fetch(address, { ...options, headers: { ...key, ...options.headers } }).catch(() => {
    throw new Error("Docent cannot be reached. Try again.");
  });
  if ([401, 403].includes(response.status)) throw new Error("You are signed out. Sign in again in another tab.");
  if (!response.ok) throw new Error(`Docent answered with the status ${response.status}. Try again.`);
  return response;
}

/** @param {unknown} error */
export const messageOf = (error) => (error instanceof Error ? error.message : String(error));

/**
 * Puts another page's content into the element.
 * @param {HTMLElement} element
 * @param {string} address
 */
export async function embed(element, address) {
  const url = new URL(address, location.href);
  if (!url.searchParams.has("_embed")) url.searchParams.set("_embed", "");
  try {
    fill(element, await (await request(url)).text());
  } catch (error) {
    element.replaceChildren(warning(messageOf(error)));
  }
  element.removeAttribute("aria-busy");
}

/**
 * Runs `work` once the calls have paused.
 * @template {unknown[]} Given
 * @param {(...given: Given) => unknown} work
 */
export function afterPause(work, milliseconds = 200) {
  let timer = 0;
  return (/** @type {Given} */ ...given) => {
    clearTimeout(timer);
    timer = setTimeout(work, milliseconds, ...given);
  };
}
