// One item of a list: its name, its forecast and, when opened, the figures and the reasons.

import { h, put } from "../dom.js";
import { chance, named, onScale, plain, range } from "../format.js";
import { forecast } from "./forecast.js";

const BASES = {
  new_user: "Not personal yet",
  new_item: "New item: the model has not seen it",
  new_user_and_item: "New item, and not personal yet",
};

export function forecastRow(levels, { scale, liked_from }) {
  const picture = forecast(levels, scale);
  const [about, expected, liked] = ["about", "figure", "figure"].map((name) => h("span", { class: name }));
  const more = h("div", { class: "more" });
  const element = h("li", {},
    h("details", {}, h("summary", {}, about, picture.element, expected, liked), more));

  function draw(entry, peak, before) {
    const [reason] = entry.because ?? [];
    const why = reason ? [lead(reason, scale, liked_from), named(reason)] : BASES[entry.basis];
    picture.draw(entry, peak, before);
    put(about, h("strong", {}, named(entry)), h("small", {}, why));
    put(expected, h("b", {}, onScale(entry.rating, scale)), h("small", {}, `± ${onScale(entry.model_std, scale)}`));
    put(liked, h("b", {}, chance(entry.p_like)), h("small", {}, "to like"));
    put(more, facts(entry, scale, liked_from), reason && reasons(entry.because));
  }

  return { element, draw };
}

/** A poor rating that barely moves the prediction lifts an item only by having been given. */
function lead({ rating, rating_effect }, { min, max }, likedFrom) {
  const byTaste = rating >= likedFrom || rating_effect > (max - min) / 20;
  return byTaste ? `Because of the ${plain(rating)} for ` : "Often chosen along with ";
}

function facts(entry, scale, likedFrom) {
  const rows = [
    ["Item id", h("bdi", {}, entry.item_id)],
    [`Chance of ${range(entry.interval)}`, chance(entry.interval.probability)],
    [`Chance of ${plain(likedFrom)} or more`, chance(entry.p_like)],
    ["Spread of the rating", `± ${onScale(entry.std, scale)}`],
    ["Doubt, which more data would remove", `± ${onScale(entry.model_std, scale)}`],
  ];
  return h("dl", {}, rows.map(([name, value]) => [h("dt", {}, name), h("dd", {}, value)]));
}

function reasons(because) {
  const strongest = Math.max(...because.map(({ effect }) => effect));
  return h("div", { class: "reasons" },
    h("h3", {}, "The ratings that lifted it most"),
    h("ul", {}, because.map((reason) =>
      h("li", { vars: { share: reason.effect / strongest } },
        h("span", {}, named(reason)), h("span", { class: "mark" }, plain(reason.rating))))));
}
