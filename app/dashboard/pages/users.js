// A stored user: their ratings, their list under each strategy, and a prediction for any item.

import { get, post } from "../api.js";
import { h, put, withFields } from "../dom.js";
import { forecastLegend } from "../parts/forecast.js";
import { forecastList } from "../parts/forecast-list.js";
import { card, empty, fault, heading, noModel } from "../parts/frames.js";
import { itemSearch } from "../parts/item-search.js";
import { panel } from "../parts/panel.js";
import { ratingsPath, userRatings } from "../parts/user-ratings.js";

const STRATEGIES = {
  best: ["Best", "Items that they are likely to want, and to like."],
  safe: ["Safe", "The same, judged cautiously: doubt counts against an item."],
  explore: ["Explore", "Judged by one draw from the posterior, so a doubtful item gets its turn."],
  rating: ["Top rated", "By expected rating alone, however obscure the item."],
};
const EXAMPLE = "1"; // the API lists no users, but the demo and most data sets have this one
const addressOf = (id) => `#/users?${new URLSearchParams({ id })}`;

export function usersPage(status, query) {
  const userId = query.get("id");
  const form = h("form", { class: "fields", onsubmit: withFields(lookUp) },
    h("label", {}, "User id", h("input", { name: "id", value: userId, required: true, maxlength: 256 })),
    h("button", { class: "primary" }, "Look up"));
  const top = heading(userId ? ["User ", h("bdi", {}, userId)] : "Users",
    "What they have rated, what they would be shown, and why.", form);
  if (!userId) return [top, h("div", { class: "card" }, invitation())];
  if (userId === "." || userId === "..") return [top, fault("An id cannot be . or ..")];

  const answers = status.model_version === null ? noModel() : [recommendations(userId, status), anyItem(userId, status)];
  return [top, h("div", { class: "columns" }, card("Their ratings", null, userRatings(userId, status.scale)), answers)];
}

/** Asking for the same user again shows their latest ratings. */
function lookUp({ id }) {
  if (location.hash === addressOf(id)) dispatchEvent(new Event("hashchange"));
  else location.assign(addressOf(id));
}

const invitation = () =>
  panel(() => get(ratingsPath(EXAMPLE), { limit: 1 }), ({ ratings }) =>
    empty("Look up a user", "Type an id as it appears in your ratings",
      ratings.length > 0 && [", or start with ", h("a", { href: addressOf(EXAMPLE) }, `user ${EXAMPLE}`)], ".")).element;

function recommendations(userId, status) {
  let strategy = "best";
  const forecasts = forecastList(status);
  const list = panel(
    () => post("v1/recommendations", { user_id: userId, strategy, explain: true, distribution: true }),
    ({ items }) => (items.length ? forecasts.show(items) : empty("Nothing to recommend", "Every item is rated or hidden.")),
  );
  const meaning = h("span", { class: "note" }, STRATEGIES[strategy][1]);
  const again = h("button", { hidden: true, onclick: list.refresh }, "Draw again");

  function onchange({ target }) {
    strategy = target.value;
    put(meaning, STRATEGIES[strategy][1]);
    again.hidden = strategy !== "explore";
    list.refresh();
  }

  const choices = Object.entries(STRATEGIES).map(([value, [name]]) =>
    h("label", {}, h("input", { type: "radio", name: "strategy", value, checked: value === strategy }), name));
  return card("Their list", null,
    h("div", { class: "strategies" },
      h("div", { class: "segments", role: "radiogroup", "aria-label": "Strategy", onchange }, choices), again, meaning),
    forecastLegend(false), list.element);
}

function anyItem(userId, status) {
  let item;
  const forecasts = forecastList(status);
  const answer = panel(
    async () => item && { ...item, ...(await get("v1/predict", { user_id: userId, item_id: item.item_id, distribution: true })) },
    (prediction) => prediction && forecasts.show([prediction]),
  );
  const search = itemSearch("Find an item", (chosen) => {
    item = chosen;
    answer.refresh();
  });
  return card("Predict any item", null, search, h("div", { class: "unranked" }, answer.element));
}
