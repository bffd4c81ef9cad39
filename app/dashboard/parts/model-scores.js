// A model's scores: on held-out ratings beside the baselines', and on ratings as they arrive.

import { h } from "../dom.js";
import { counted, fixed, percent, whole } from "../format.js";
import { card, empty, table } from "./frames.js";

const BASELINES = { bias: "User and item averages", popularity: "Best sellers" };
const decimals = (value) => fixed(value, 3);
const share = (value) => percent(value, 1);
const MEASURES = [
  ["rmse", "RMSE", "error of the expected rating", decimals, Math.min],
  ["log_loss", "Log loss", "surprise at the real rating", decimals, Math.min],
  ["p_like_calibration_error", "Calibration error", "of the chance of a like", share, Math.min],
  ["ndcg_at_10", "NDCG@10", "liked items high in the list", decimals, Math.max],
  ["recall_at_10", "Recall@10", "liked items that reach the list", share, Math.max],
  ["catalogue_coverage", "Catalogue coverage", "items that reach any list", share, Math.max],
];

const tile = (name, value, note) =>
  h("div", { class: "card reading" }, h("small", {}, name), h("b", {}, value), h("small", {}, note));

/** `status` adds live accuracy, if this is the live model. */
export function headline({ metrics, live }, { live_accuracy: fresh }) {
  const none = "Too few ratings to hold any out";
  const { bias, popularity } = metrics?.baselines ?? {};
  return h("div", { class: "tiles" },
    tile("Held-out RMSE", decimals(metrics?.rmse), metrics ? `Averages alone: ${decimals(bias?.rmse)}` : none),
    tile("List quality, NDCG@10", decimals(metrics?.ndcg_at_10),
      metrics ? `Best sellers: ${decimals(popularity?.ndcg_at_10)}` : none),
    tile("Ratings within their interval", share(metrics?.interval_coverage),
      metrics ? `Promised: ${share(metrics.interval_probability)}` : none),
    live && tile("Live RMSE", decimals(fresh?.rmse), fresh
      ? `${counted(fresh.ratings, "new rating")}; ${percent(fresh.interval_coverage)} within their interval, `
        + `${percent(fresh.interval_probability)} promised`
      : "Shown once new ratings arrive"));
}

export function scoreTables({ metrics }) {
  if (!metrics) {
    return card("Beside the baselines", null,
      empty("No scores", "There were too few ratings to hold any out, so this model is also uncalibrated."));
  }
  return h("div", { class: "halves" }, besideBaselines(metrics), byHistory(metrics));
}

function besideBaselines(metrics) {
  const rivals = [metrics, ...Object.values(metrics.baselines)];
  const rows = MEASURES.map(([key, name, meaning, format, pick]) => {
    const best = pick(...rivals.map((each) => each[key]));
    const cells = rivals.map((each) => h(each[key] === best ? "mark" : "span", {}, format(each[key])));
    return [[name, h("small", {}, meaning)], ...cells];
  });
  const names = Object.keys(metrics.baselines).map((name) => BASELINES[name] ?? name);
  return card("Beside the baselines", `On ${counted(metrics.test_ratings, "held-out rating")}. The best is marked.`,
    table("Scores", ["Measure", "This model", ...names], rows));
}

function byHistory(metrics) {
  const span = ({ from, to }) => (to === null ? `${from} or more` : from === to ? `${from}` : `${from} to ${to}`);
  const rows = metrics.by_user_ratings.map((group) => {
    const bias = metrics.baselines.bias?.by_user_ratings.find(({ from }) => from === group.from);
    return [span(group), whole(group.test_users), decimals(group.rmse), decimals(bias?.rmse), decimals(group.ndcg_at_10)];
  });
  return card("By how much a user has rated", "The same held-out ratings, split by the length of each history.",
    table("Scores by history", ["Ratings", "Users", "RMSE", "RMSE of averages", "NDCG@10"], rows));
}
