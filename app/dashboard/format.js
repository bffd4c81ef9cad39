// Numbers, times and names, as they are shown.

import { h } from "./dom.js";

const MISSING = "–";
const number = (value, options) => (value == null ? MISSING : value.toLocaleString("en", options));

export const plain = (value) => number(value, { maximumSignificantDigits: 6 });
export const whole = (value) => number(value, { maximumFractionDigits: 0 });
export const fixed = (value, digits) =>
  number(value, { minimumFractionDigits: digits, maximumFractionDigits: digits });
export const percent = (value, digits = 0) => (value == null ? MISSING : `${fixed(100 * value, digits)}%`);
/** A probability, which is never rounded to a certainty. */
export const chance = (value) => (value > 0.99 ? ">99%" : value < 0.01 ? "<1%" : percent(value));
export const counted = (count, noun) => `${whole(count)} ${noun}${count === 1 ? "" : "s"}`;
export const moment = (iso) =>
  new Date(iso).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });

/** A quantity in the ratings' unit: two decimals on five stars, one on 0 to 100. */
export const onScale = (value, { min, max }) =>
  fixed(value, Math.max(0, 2 - Math.floor(Math.log10((max - min) / 2))));

export const range = ({ low, high }) => (low === high ? plain(low) : `${plain(low)} to ${plain(high)}`);

export const nameOf = (item) => item.title?.trim() || `Item ${item.item_id}`;

/** Isolated, so that a right-to-left title cannot reorder the text around it. */
export const named = (item) => h("bdi", {}, nameOf(item));
