// Numbers and times, as the person's browser writes them.

import { whenShown } from "./dom.js";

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
