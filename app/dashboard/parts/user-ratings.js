// A stored user's ratings: how they use the scale, and each rating, newest first.

import { get } from "../api.js";
import { h, put } from "../dom.js";
import { counted, moment, named, onScale, plain } from "../format.js";
import { ticks } from "./forecast.js";
import { empty } from "./frames.js";
import { panel } from "./panel.js";
import { fewLevels } from "./rating-input.js";

const PAGE = 1000;
const AT_A_TIME = 100;

export const ratingsPath = (userId) => `v1/users/${encodeURIComponent(userId)}/ratings`;

async function allRatings(userId) {
  const all = [];
  for (let query = { limit: PAGE }; query.cursor !== null; ) {
    const page = await get(ratingsPath(userId), query);
    all.push(...page.ratings);
    query = { ...query, cursor: page.next_cursor };
  }
  return all.sort((a, b) => Date.parse(b.timestamp) - Date.parse(a.timestamp));
}

export const userRatings = (userId, scale) =>
  panel(() => allRatings(userId), (ratings) => {
    if (!ratings.length) return empty("No ratings", "Nobody with this id has rated anything. Ids are exact: 7 and 007 differ.");
    const mean = ratings.reduce((sum, { rating }) => sum + rating, 0) / ratings.length;
    return [
      h("p", { class: "note" }, `${counted(ratings.length, "rating")}, averaging ${onScale(mean, scale)}`),
      histogram(ratings, scale),
      history(ratings),
    ];
  }).element;

function histogram(ratings, scale) {
  const levels = fewLevels(scale) ?? fewLevels({ ...scale, step: (scale.max - scale.min) / 10 });
  const counts = levels.map(() => 0);
  for (const { rating } of ratings) counts[Math.round((rating - scale.min) / (levels[1] - levels[0]))] += 1;
  const labels = levels.map((level, index) => `${plain(level)}: ${counted(counts[index], "rating")}`);
  return h("div", { class: "forecast histogram", role: "img", "aria-label": labels.join(", ") },
    h("span", { class: "bars" }, counts.map((count, index) =>
      h("span", { class: "bar held", title: labels[index], vars: { now: count / Math.max(...counts) } }))),
    ticks(levels));
}

function history(ratings) {
  const list = h("ul");
  const region = h("div", { class: "history", role: "region", "aria-label": "Each rating", tabindex: 0 });
  const more = h("button", {
    class: "quiet",
    onclick() {
      region.focus();
      extend();
    },
  }, "Show more");

  function extend() {
    const shown = list.children.length;
    list.append(...ratings.slice(shown, shown + AT_A_TIME).map((each) =>
      h("li", { title: moment(each.timestamp) },
        h("span", {}, named(each)), h("span", { class: "mark" }, plain(each.rating)))));
    more.hidden = list.children.length === ratings.length;
  }

  extend();
  return put(region, list, more);
}
