// One prediction as a picture: the chance of each rating, the interval, and the model's doubt.

import { h, setVars } from "../dom.js";
import { chance, onScale, plain, range } from "../format.js";

const swatch = (kind, label) => h("li", {}, h("i", { class: `swatch-${kind}` }), label);

export const forecastLegend = (withBefore) =>
  h("ul", { class: "legend" },
    swatch("chance", "Chance of each rating"),
    swatch("interval", "90% interval"),
    swatch("doubt", "Expected rating ± doubt"),
    withBefore && swatch("before", "Before you rated"));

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
  const marks = ["earlier", "interval", "doubt"].map((name) => h("span", { class: name }));
  const [earlier, interval, doubt] = marks;
  const element = h("span", { class: "forecast", role: "img" },
    h("span", { class: "bars" }, bars), h("span", { class: "track" }, marks), ticks(levels));
  const gap = levels[1] - levels[0];
  const across = (rating) => Math.min(1, Math.max(0, ((rating - levels[0]) / gap + 0.5) / levels.length));

  /** The first and last bar of an interval. On a fine scale its ends lie between the levels. */
  function barsOf({ low, high }) {
    const last = Math.round((high - levels[0]) / gap - 0.01);
    return [Math.min(last, Math.round((low - levels[0]) / gap + 0.01)), last];
  }

  const around = ({ rating, model_std }) => ({ from: across(rating - model_std), to: across(rating + model_std) });

  /** `peak` is the probability that fills the height. `before` is drawn behind, in grey. */
  function draw(prediction, peak, before) {
    const [first, last] = barsOf(prediction.interval);
    prediction.distribution.forEach(({ probability }, index) => {
      const was = before?.distribution[index]?.probability ?? 0;
      setVars(bars[index], { now: probability / peak, was: was / peak });
      bars[index].classList.toggle("held", first <= index && index <= last);
      bars[index].title = `${plain(levels[index])}: ${chance(probability)}`;
    });
    earlier.hidden = !before;
    if (before) setVars(earlier, around(before));
    setVars(interval, { from: (first + 0.1) / levels.length, to: (last + 0.9) / levels.length });
    setVars(doubt, around(prediction));
    element.ariaLabel = `Expected rating ${onScale(prediction.rating, scale)}, `
      + `with a ${chance(prediction.interval.probability)} chance of ${range(prediction.interval)}`;
  }

  return { element, draw };
}
