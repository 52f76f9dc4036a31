// Numbers and times, as the person's browser writes them.

import { whenShown } from "./dom.js";

const MARK =
  new Intl.NumberFormat().formatToParts(0.5).find(({ type }) => type === "decimal")?.value === "," ? "," : ".";

/**
 * A typed number as the server reads it. Either decimal mark will do, but for one that may as well part thousands.
 * @type {(typed: string) => string | undefined}
 */
export function plainNumber(typed) {
  const text = typed.replace(/[\s'’]/g, "").replace("−", "-");
  const grouped = text.match(/^[-+]?[1-9]\d{0,2}([.,])\d{3}(?:\1\d{3})*(?:(?!\1)[.,]\d*)?$/);
  const marks = text.match(/[.,]/g) ?? [];
  if (marks.length > 1) return grouped ? text.replaceAll(grouped[1], "").replace(",", ".") : undefined;
  return grouped && grouped[1] !== MARK ? undefined : text.replace(",", ".");
}

export const UNCLEAR_NUMBER = `This could be read in more than one way. Write it like 1234${MARK}5.`;

whenShown("[data-kind=number] input", (input) =>
  input.setAttribute("value", input.getAttribute("value")?.replace(".", MARK) ?? ""),
);

whenShown("data", (element) => {
  const value = element.getAttribute("value") ?? "";
  const [number, fraction = ""] = value.match(/^-?\d+(?:\.(\d{1,20}))?$/) ?? [];
  if (!number) return;
  // Given as text, a decimal keeps every digit. A whole number of four may be a year.
  const format = new Intl.NumberFormat(undefined, {
    minimumFractionDigits: Math.min(fraction.length, 6),
    maximumFractionDigits: fraction.length,
    useGrouping: fraction ? "auto" : "min2",
  });
  element.textContent = format.format(/** @type {Intl.StringNumericLiteral} */ (number));
});

whenShown("time", (element) => {
  const value = element.getAttribute("datetime") ?? "";
  const hasTime = value.includes("T");
  const date = new Date(hasTime ? value : `${value}T00:00`);
  if (Number.isNaN(date.getTime())) return;
  element.title = value;
  element.textContent = date.toLocaleString(undefined, {
    dateStyle: "medium",
    timeStyle: hasTime ? "short" : undefined,
  });
});

whenShown("input[data-instant]", (element) => {
  const instant = new Date(element.dataset.instant ?? "");
  const local = new Date(instant.getTime() - instant.getTimezoneOffset() * 60_000);
  if (!Number.isNaN(local.getTime())) element.setAttribute("value", local.toISOString().slice(0, 19));
});
