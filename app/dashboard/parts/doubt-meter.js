// How the model's doubt about a visitor shrinks, rating by rating.
//
// Doubt is the mean `model_std` over one fixed set of items, so that the steps can be compared.

import { post } from "../api.js";
import { h, put, setVars } from "../dom.js";
import { counted, onScale, percent } from "../format.js";
import { panel } from "./panel.js";

const WATCHED_ITEMS = 50;
const STEPS = 15; // the start, and the latest ratings

export function doubtMeter(visitor, scale) {
  const known = new Map();
  let candidates;

  async function doubtAfter(ratings) {
    const name = JSON.stringify(ratings);
    if (!known.has(name)) {
      const { items } = await post("v1/recommendations", { ratings, candidates, include_rated: true, n: WATCHED_ITEMS });
      candidates ??= items.map(({ item_id }) => item_id);
      known.set(name, items.reduce((sum, item) => sum + item.model_std, 0) / (items.length || 1));
    }
    return { count: ratings.length, doubt: known.get(name) };
  }

  async function load() {
    const ratings = visitor.ratings();
    const prefixes = ratings.map((_, index) => ratings.slice(0, index + 1)).slice(1 - STEPS);
    return [await doubtAfter([]), ...(await Promise.all(prefixes.map(doubtAfter)))];
  }

  const reading = h("div", { class: "reading", role: "status" });
  const marks = Array.from({ length: STEPS }, () => h("span"));
  const meter = h("div", { class: "meter" }, reading, h("div", { class: "funnel", "aria-hidden": "true" }, marks));

  return panel(load, (steps) => {
    const [start, now] = [steps[0], steps.at(-1)];
    const widest = Math.max(...steps.map(({ doubt }) => doubt)) || 1;
    const change = now.doubt / (start.doubt || 1) - 1;
    marks.forEach((mark, index) => {
      const step = steps[index];
      setVars(mark, { size: (step?.doubt ?? 0) / widest });
      mark.className = step === now ? "now" : step ? "past" : "";
      mark.dataset.count = step?.count ?? "";
    });
    put(reading,
      h("small", {}, "The model’s doubt"),
      h("b", {}, `± ${onScale(now.doubt, scale)}`),
      h("small", {}, verdict(change, now.count)));
    return meter;
  });
}

function verdict(change, count) {
  if (!count) return "It knows nothing of you yet";
  if (Math.abs(change) < 0.01) return `Unchanged after ${counted(count, "rating")}`;
  if (change > 0) return `${percent(change)} wider: you surprised it`;
  return `${percent(-change)} narrower after ${counted(count, "rating")}`;
}
