// Giving a rating: a button for each level or, on a fine or continuous scale, a slider.

import { h, put } from "../dom.js";
import { plain } from "../format.js";

const MOST_BUTTONS = 11;
const tidy = (value) => Number(value.toFixed(10));

/** The scale's levels, or null if they are too many to show. */
export function fewLevels({ min, max, step }) {
  const length = Math.round((max - min) / step) + 1;
  return step && length <= MOST_BUTTONS ? Array.from({ length }, (_, n) => tidy(min + n * step)) : null;
}

export function ratingInput(scale, label, choose) {
  const levels = fewLevels(scale);
  return levels ? buttons(levels, label, choose) : slider(scale, label, choose);
}

/** One tab stop. The arrow keys move within it. */
function buttons(levels, label, choose) {
  const all = levels.map((level, index) =>
    h("button", { tabindex: index ? -1 : 0, onclick: () => choose(level) }, plain(level)));

  function onkeydown(event) {
    const at = all.indexOf(event.target);
    const next = all[{ ArrowLeft: at - 1, ArrowRight: at + 1, Home: 0, End: all.length - 1 }[event.key]];
    if (!next) return;
    event.preventDefault();
    for (const button of all) button.tabIndex = button === next ? 0 : -1;
    next.focus();
  }

  return h("div", { class: "levels", role: "toolbar", "aria-label": label, onkeydown }, all);
}

function slider({ min, max, step }, label, choose) {
  const input = h("input", {
    type: "range", min, max, step: step ?? tidy((max - min) / 100), "aria-label": label,
    oninput: () => showValue(),
    onkeydown: ({ key }) => key === "Enter" && button.click(),
  });
  input.value = (min + max) / 2;
  const button = h("button", { onclick: () => choose(input.valueAsNumber) });
  const showValue = () => put(button, `Rate ${plain(input.valueAsNumber)}`);
  showValue();
  return h("div", { class: "slider" }, input, button);
}
