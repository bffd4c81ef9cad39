// Every kept model, and rolling back or forward to one.

import { post } from "../api.js";
import { h, put } from "../dom.js";
import { fixed, moment, whole } from "../format.js";
import { card, fault, table } from "./frames.js";

/** `activated` is called once another model is live. */
export function versions(models, activated) {
  const live = models.find((model) => model.live)?.version ?? 0;
  const refusal = h("div");
  const activate = (version) =>
    post(`v1/admin/models/${version}/activate`).then(activated, (error) => put(refusal, fault(error.message)));

  function action({ version }) {
    if (version === live) return h("span", { class: "mark" }, "Live");
    const verb = version < live ? "Roll back" : "Make live";
    return h("button", { "aria-label": `${verb}: model ${version}`, onclick: () => activate(version) }, verb);
  }

  const rows = models.map((model) => [
    h("a", { href: `#/models?version=${model.version}` }, `Model ${model.version}`),
    action(model), model.options.model, moment(model.created_at), whole(model.ratings),
    `${fixed(model.seconds, 1)} s`, fixed(model.metrics?.rmse, 3), fixed(model.metrics?.ndcg_at_10, 3),
  ]);
  return card("Versions", "Choosing one by hand pauses automatic retraining until you next retrain.", refusal,
    table("Every version", ["Version", "Serving", "Kind", "Trained", "Ratings", "Took", "RMSE", "NDCG@10"], rows));
}
