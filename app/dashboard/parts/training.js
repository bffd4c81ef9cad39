// Starting, watching and cancelling a training job.

import { get, post, remove } from "../api.js";
import { h, put, withFields } from "../dom.js";
import { percent } from "../format.js";
import { fault } from "./frames.js";

const POLL = { active: 500, idle: 5000 }; // ms; a job may also start by itself
const isActive = (job) => job?.status === "queued" || job?.status === "running";

/** The models that this service can train, from its own schema. */
export async function trainableModels() {
  return (await get("openapi.json")).components.schemas.Retrain.properties.model.enum;
}

/** `options` fill the form. It watches jobs while `page` is shown, and calls `trained` after each. */
export function training(models, options, page, trained) {
  const field = (label, control) => h("label", {}, label, control);
  const count = (name) => h("input", { name, type: "number", min: 1, placeholder: "auto", value: options[name] });
  const start = h("button", { class: "primary" }, "Retrain");
  const form = h("form", { class: "fields", onsubmit: withFields(retrain) },
    field("Model", h("select", { name: "model" },
      models.map((name) => h("option", { selected: name === options.model }, name)))),
    field("Rank", count("rank")), field("Sweeps", count("sweeps")), start);
  const bar = h("progress", { "aria-label": "Training" });
  const [phase, refusal, outcome] = [h("span"), h("div"), h("div", { role: "status", tabindex: -1 })];
  const cause = h("p", { class: "note" });
  const cancel = h("button", { onclick: () => act(() => remove(`v1/admin/jobs/${job.id}`)) }, "Cancel");
  const progress = h("div", { class: "progress", hidden: true }, phase, bar, cancel);
  let job, timer;
  let turn = 0;

  function retrain({ model, rank, sweeps }) {
    act(() => post("v1/admin/retrain", { model, rank: rank ? +rank : null, sweeps: sweeps ? +sweeps : null }));
  }

  async function act(request) {
    put(refusal);
    await request().catch((error) => put(refusal, fault(error.message)));
    poll();
  }

  function show(latest) {
    const [first, changed] = [job === undefined, latest?.id !== job?.id || latest?.status !== job?.status];
    const hadFocus = [start, cancel].includes(document.activeElement);
    job = latest;
    start.disabled = isActive(job) && !job.reason; // an automatic job gives way
    progress.hidden = !isActive(job);
    bar.value = job?.progress ?? 0;
    put(phase, job?.status === "queued" ? "Waiting for a trainer" : `Training, ${percent(bar.value)}`);
    put(cause, isActive(job) && job.reason && `Started by itself. ${job.reason}`);
    if (!changed) return;
    if (hadFocus) outcome.focus();
    put(outcome, {
      failed: fault(`The last training failed: ${job.error}`),
      cancelled: !first && "Training was cancelled. The live model is unchanged.",
      succeeded: !first && `Model ${job.model_version} is trained.`,
    }[job.status]);
    if (job.model_version !== null && !first) trained();
  }

  async function poll() {
    const mine = ++turn;
    clearTimeout(timer);
    const reply = await get("v1/admin/jobs").catch((error) => error);
    if (mine !== turn || !page.isConnected) return;
    if (reply.jobs) show(reply.jobs[0] ?? null);
    else put(phase, reply.message);
    timer = setTimeout(poll, isActive(job) ? POLL.active : POLL.idle);
  }

  poll();
  return h("div", { class: "card training" }, form, progress, cause, refusal, outcome);
}
