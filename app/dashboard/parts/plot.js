// A small line plot in SVG.

import { svg } from "../dom.js";
import { plain } from "../format.js";

const [WIDTH, HEIGHT] = [340, 240];
const [LEFT, RIGHT, TOP, BOTTOM] = [52, WIDTH - 16, 10, HEIGHT - 42];

/** An axis over `values`, with round ticks, placed between two coordinates. */
function axis(values, start, end) {
  const [least, most] = [values.reduce((a, b) => Math.min(a, b)), values.reduce((a, b) => Math.max(a, b))];
  const rough = (most - least || Math.abs(most) || 1) / 5;
  const step = [1, 2, 5, 10].map((n) => n * 10 ** Math.floor(Math.log10(rough))).find((n) => n >= rough);
  const first = Math.floor(least / step);
  const steps = Math.max(1, Math.ceil(most / step) - first);
  return {
    ticks: Array.from({ length: steps + 1 }, (_, n) => (first + n) * step),
    at: (value) => start + ((value / step - first) / steps) * (end - start),
  };
}

/**
 * `points` are {x, y}, and those with a `note` get a dot, sized by `weight` from 0 to 1.
 * With `diagonal` both axes are the same, cover those values too, and the line y = x is drawn.
 */
export function plot({ label, xLabel, yLabel, points, diagonal, format = plain }) {
  const [xs, ys] = [points.map(({ x }) => x), points.map(({ y }) => y)];
  const both = diagonal && [...diagonal, ...xs, ...ys];
  const [across, up] = [axis(both ?? xs, LEFT, RIGHT), axis(both ?? ys, BOTTOM, TOP)];
  const text = (x, y, content, more) => svg("text", { x, y, "text-anchor": "middle", ...more }, content);

  return svg("svg", { class: "plot", viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img", "aria-label": label },
    up.ticks.map((tick) => [
      svg("line", { class: "grid", x1: LEFT, x2: RIGHT, y1: up.at(tick), y2: up.at(tick) }),
      text(LEFT - 7, up.at(tick) + 4, format(tick), { "text-anchor": "end" }),
    ]),
    across.ticks.map((tick) => text(across.at(tick), BOTTOM + 17, format(tick))),
    text((LEFT + RIGHT) / 2, HEIGHT - 5, xLabel),
    text(-(TOP + BOTTOM) / 2, 10, yLabel, { transform: "rotate(-90)" }),
    diagonal && svg("line", { class: "ideal", x1: LEFT, y1: BOTTOM, x2: RIGHT, y2: TOP }),
    svg("polyline", { points: points.map(({ x, y }) => `${across.at(x)},${up.at(y)}`).join(" ") }),
    points.filter(({ note }) => note).map(({ x, y, note, weight }) =>
      svg("circle", { cx: across.at(x), cy: up.at(y), r: 2.5 + 3 * Math.sqrt(weight) }, svg("title", {}, note))));
}
