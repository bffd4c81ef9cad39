// A model's plots: is its uncertainty honest, and did its training settle?

import { h } from "../dom.js";
import { counted, fixed, percent, whole } from "../format.js";
import { card } from "./frames.js";
import { plot } from "./plot.js";

const TRACES = { noise_std: "Noise (standardised)" };

export function modelPlots({ metrics, diagnostics }) {
  return h("div", { class: "plots" },
    metrics && [
      calibration("Are its chances honest?", metrics.p_like_curve, (value) => percent(value), {
        xLabel: "Stated chance of a like", yLabel: "Share really liked", diagonal: [0, 1], format: (value) => percent(value),
      }),
      calibration("Does it know when it is unsure?", metrics.std_curve, (value) => fixed(value, 2), {
        xLabel: "Stated spread", yLabel: "Real error (RMSE)", diagonal: [],
      }),
    ],
    Object.entries(diagnostics.trace ?? {}).map(([name, series]) => trace(name, series, diagnostics.convergence)));
}

function calibration(title, curve, format, options) {
  const largest = Math.max(...curve.map(({ count }) => count));
  const points = curve.map(({ stated, observed, count }) => ({
    x: stated, y: observed, weight: count / largest,
    note: `Stated ${format(stated)}, observed ${format(observed)}, in ${counted(count, "rating")}`,
  }));
  const label = `${options.yLabel} against ${options.xLabel.toLowerCase()}. ${points.map(({ note }) => note).join(". ")}`;
  return card(title, "On held-out ratings. The dashed line is perfect.", plot({ label, points, ...options }));
}

function trace(name, series, convergence) {
  const points = series.map((y, index) => ({ x: index + 1, y })).filter(({ y }) => Number.isFinite(y));
  const yLabel = TRACES[name] ?? name.replaceAll("_", " ");
  const note = convergence
    ? `R-hat ${fixed(convergence.r_hat, 2)} (settled near 1), ${whole(convergence.effective_draws)} effective draws.`
    : "A curve that flattens has settled.";
  const xLabel = convergence ? "Sweep" : "Step";
  return points.length > 0 && card("Did training settle?", note, plot({ label: `Trace of ${yLabel}`, xLabel, yLabel, points }));
}
