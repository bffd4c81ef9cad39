// Models: how good one is, training another, and choosing which is live.

import { get } from "../api.js";
import { h } from "../dom.js";
import { counted, moment } from "../format.js";
import { card, empty, fault, heading } from "../parts/frames.js";
import { modelPlots } from "../parts/model-plots.js";
import { headline, scoreTables } from "../parts/model-scores.js";
import { panel } from "../parts/panel.js";
import { trainableModels, training } from "../parts/training.js";
import { versions } from "../parts/versions.js";

export function modelsPage(_, query) {
  let trainer; // outlives each reload of the models, so that it keeps its job and its fields

  async function load() {
    const listing = await get("v1/admin/models").catch((error) => {
      if (error.status !== 403) throw error;
    });
    return listing && { ...listing, status: await get("v1/status"), kinds: await trainableModels() };
  }

  async function reload() {
    const hadFocus = element.contains(document.activeElement);
    await refresh();
    if (hadFocus) element.closest("main")?.focus({ preventScroll: true });
  }

  const { element, refresh } = panel(load, (loaded) => {
    if (!loaded) return needsAdminKey();
    const { models, status, kinds } = loaded;
    const live = models.find((model) => model.live);
    const shown = models.find(({ version }) => `${version}` === query.get("version")) ?? live ?? models[0];
    trainer ??= training(kinds, live?.options ?? {}, element, reload);
    if (!shown) {
      return [heading("Models", "Train one on the stored ratings.", trainer),
        h("div", { class: "card" }, empty("There is no model yet", "Its scores will show here, beside the baselines’."))];
    }
    return [
      heading([`Model ${shown.version} `, h("span", { class: "mark" }, shown.live ? "Live" : "Not live")],
        summary(shown, status), trainer),
      h("div", { class: "stack" },
        shown.objection && fault(`It did not go live by itself. ${shown.objection}`),
        headline(shown, status), modelPlots(shown), scoreTables(shown), versions(models, reload)),
    ];
  });
  return element;
}

const summary = (model, status) => [
  `${model.options.model} · ${counted(model.ratings, "rating")} · ${counted(model.users, "user")}`,
  ` · ${counted(model.items, "item")}`,
  h("br"),
  `Trained ${moment(model.created_at)}`,
  model.live && ` · ${counted(status.ratings_since_training, "rating")} changed since`,
];

const needsAdminKey = () => [
  heading("Models", "Scores, training and rolling back."),
  card("This page needs the admin key", "Your key opens Try it and Users. Sign out, then sign in with the admin key."),
];
