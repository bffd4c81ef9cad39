// A list of forecasts on one axis. Items that stay slide to their new places.

import { h, put } from "../dom.js";
import { forecastRow } from "./forecast-row.js";

const stillness = matchMedia("(prefers-reduced-motion: reduce)");

export function forecastList(status) {
  const element = h("ol", { class: "forecasts" });
  let rows = new Map();
  let axis;

  /** `before` has an earlier prediction by item id. A new row starts from it, and narrows. */
  function show(entries, before = new Map()) {
    const levels = entries[0].distribution.map(({ rating }) => rating);
    if (axis !== String(levels)) rows.clear();
    axis = String(levels);
    const chances = [...entries, ...before.values()].flatMap(({ distribution }) => distribution);
    const peak = Math.max(...chances.map(({ probability }) => probability));
    const tops = new Map([...rows].map(([id, row]) => [id, row.element.offsetTop]));

    rows = new Map(entries.map((entry) => {
      const kept = rows.get(entry.item_id);
      const row = kept ?? forecastRow(levels, status);
      if (!kept) row.draw(before.get(entry.item_id) ?? entry, peak);
      return [entry.item_id, row];
    }));
    put(element, [...rows.values()].map((row) => row.element));
    for (const entry of entries) {
      const row = rows.get(entry.item_id);
      const top = row.element.offsetTop; // lays the row out as it was, for its transitions to start from
      row.draw(entry, peak, before.get(entry.item_id));
      const start = tops.has(entry.item_id) ? { translate: `0 ${tops.get(entry.item_id) - top}px` } : { opacity: 0 };
      if (!stillness.matches) row.element.animate([{ ...start, offset: 0 }], { duration: 450, easing: "ease" });
    }
    return element;
  }

  return { show };
}
