// One prediction as a picture: the chance of each rating, the interval, and the model's doubt.

import { h, setVars } from "../dom.js";
import { onScale, percent, plain, range } from "../format.js";
import { legend } from "./frames.js";

export const forecastLegend = (withBefore) =>
  legend([
    ["swatch-chance", "Chance of each rating"],
    ...(withBefore ? [["swatch-before", "Before you rated"]] : []),
    ["swatch-interval", "90% interval"],
    ["swatch-doubt", "Expected ± doubt"],
  ]);

/** Labels for evenly spaced levels: all of a few, else the whole numbers or every fifth. */
export function ticks(levels) {
  const wholes = levels.filter(Number.isInteger).length;
  const labelled = (level, index) =>
    levels.length <= 6 || (wholes >= 4 && wholes <= 11 ? Number.isInteger(level) : index % 5 === 0);
  return h("span", { class: "ticks" },
    levels.map((level, index) => h("span", {}, labelled(level, index) && plain(level))));
}

/** `draw` moves the same elements, so that CSS animates one prediction into the next. */
export function forecast(levels, scale) {
  const bars = levels.map(() => h("span", { class: "bar" }));
  const [interval, doubt] = ["interval", "doubt"].map((name) => h("span", { class: name }));
  const element = h("span", { class: "forecast", role: "img" },
    h("span", { class: "bars" }, bars), h("span", { class: "track" }, interval, doubt), ticks(levels));
  const gap = levels[1] - levels[0];
  const across = (rating) => Math.min(1, Math.max(0, ((rating - levels[0]) / gap + 0.5) / levels.length));

  /** `peak` is the probability that fills the height. `before` is drawn behind, in grey. */
  function draw(prediction, peak, before) {
    const { rating, model_std: spread, interval: { low, high, probability } } = prediction;
    const held = levels.filter((level) => low <= level && level <= high);
    prediction.distribution.forEach((chance, index) => {
      const was = before?.distribution[index]?.probability ?? 0;
      setVars(bars[index], { now: chance.probability / peak, was: was / peak });
      bars[index].classList.toggle("held", held.includes(chance.rating));
      bars[index].title = `${plain(chance.rating)}: ${percent(chance.probability)}`;
    });
    setVars(interval, { from: across(held[0] - 0.4 * gap), to: across(held.at(-1) + 0.4 * gap) });
    setVars(doubt, { from: across(rating - spread), to: across(rating + spread) });
    element.ariaLabel = `Expected rating ${onScale(rating, scale)}, `
      + `with a ${percent(probability)} chance of ${range({ low, high })}`;
  }

  return { element, draw };
}
