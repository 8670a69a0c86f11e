// Numbers, times and names as people read them.

import { make } from "./dom.js";

export const RUN_LETTERS = ["A", "B"];

/** @type {Record<Layer, string>} */
export const NOUNS = { players: "player", vehicles: "vehicle", pickups: "pickup", units: "unit" };

/** @param {number} value @param {number} low @param {number} high */
export const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

const GROUPED = new Intl.NumberFormat("en-US", { maximumFractionDigits: 1 });

/** @param {number} value */
export const number = (value) => GROUPED.format(value);

/** @param {number} count @param {string} noun */
export const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;

/** @param {string} text */
export const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);

/** @param {number} value */
const two = (value) => String(Math.floor(value)).padStart(2, "0");

/** Game milliseconds as HH:MM. @param {number} ms */
export const clockFace = (ms) => `${two(ms / 3_600_000)}:${two((ms / 60_000) % 60)}`;

/** Time since the start, as 1:02:03.4. @param {number} ms @param {number} decimals */
export function elapsed(ms, decimals) {
  const [hours, minutes] = [Math.floor(ms / 3_600_000), Math.floor(ms / 60_000) % 60];
  const fraction = decimals
    ? `.${String(ms % 1000)
        .padStart(3, "0")
        .slice(0, decimals)}`
    : "";
  return `${hours ? `${hours}:${two(minutes)}` : minutes}:${two((ms / 1000) % 60)}${fraction}`;
}

/** @param {Outline} outline @param {number} tick */
export const timeAt = (outline, tick) => outline.first_ms + (tick - outline.first) * outline.frame_ms;

/** A tick's time, with as many decimals as a tick needs. @param {Outline} outline @param {number} tick */
export const elapsedAt = (outline, tick) => elapsed(timeAt(outline, tick), outline.frame_ms % 100 ? 3 : 1);

/** @param {Placed} thing */
export const scopeName = ({ world, interior }) => `World ${world}${interior ? `, interior ${interior}` : ""}`;

/** A word as a shell takes it. @param {string} word */
export const quoted = (word) => (/^[\w./:@+-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`);

/** The HUD's text, in which |Caarrggbb…|R is a colour and |N a new line. @param {string} text */
export function hudText(text) {
  let colour = "";
  return text.split(/(\|c[0-9a-f]{8}|\|[rn])/i).flatMap((part, index) => {
    if (index % 2 === 0) {
      const span = make("span", "", part);
      span.style.color = colour;
      return part ? [span] : [];
    }
    if (part.toLowerCase() === "|n") return [make("br")];
    colour = part.length > 2 ? `#${part.slice(4)}` : "";
    return [];
  });
}
