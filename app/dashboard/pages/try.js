// Try it: rate as a visitor, and watch the list change and the doubt shrink.

import { post } from "../api.js";
import { h, put } from "../dom.js";
import { named, nameOf, plain } from "../format.js";
import { doubtMeter } from "../parts/doubt-meter.js";
import { forecastLegend } from "../parts/forecast.js";
import { forecastList } from "../parts/forecast-list.js";
import { card, empty, heading, noModel } from "../parts/frames.js";
import { panel } from "../parts/panel.js";
import { questions } from "../parts/questions.js";
import { visitorOf } from "../parts/visitor.js";

export function tryPage(status) {
  const top = (...beside) => heading("Rate a few. Watch the doubt shrink.",
    "You are a visitor with no account. Each rating changes the next answer, and none is stored.", beside);
  if (status.model_version === null) return [top(), noModel()];

  const visitor = visitorOf(() => {
    meter.refresh();
    list.refresh();
    showRated();
  });
  const meter = doubtMeter(visitor, status.scale);
  const asking = questions(visitor, status.scale);
  const forecasts = forecastList(status);
  const list = panel(() => listFor(visitor.ratings()), ({ items, before }) => (items.length
    ? forecasts.show(items, before)
    : empty("Nothing left to recommend", "Every item is rated or hidden.")));

  const rated = h("div", { tabindex: -1 });
  const undo = (act) => () => {
    rated.focus({ preventScroll: true });
    act();
  };
  const chip = (item) => h("li", {},
    h("span", { class: "mark" }, plain(item.rating)), named(item),
    h("button", { class: "quiet", "aria-label": `Withdraw ${nameOf(item)}`, onclick: undo(() => visitor.withdraw(item)) }, "×"));
  const startOver = undo(() => {
    visitor.reset();
    asking.restart();
  });
  const showRated = () => put(rated, visitor.rated().length
    ? [h("ul", { class: "chips" }, visitor.rated().map(chip)), h("button", { onclick: startOver }, "Start over")]
    : h("p", { class: "note" }, "None yet."));
  showRated();

  return [
    top(h("div", { class: "card" }, meter.element)),
    h("div", { class: "columns" },
      card("What would you give these?", "Your answers to them would teach the most.", asking.elements),
      card("Your list", null, forecastLegend(true), list.element),
      card("Your ratings", null, rated)),
  ];
}

/** The visitor's list and, by item id, what was predicted for the same items with no ratings. */
async function listFor(ratings) {
  const { items } = await post("v1/recommendations", { ratings, explain: true, distribution: true });
  if (!ratings.length) return { items };
  const candidates = items.map(({ item_id }) => item_id);
  const before = await post("v1/recommendations", { ratings: [], candidates, distribution: true });
  return { items, before: new Map(before.items.map((item) => [item.item_id, item])) };
}
