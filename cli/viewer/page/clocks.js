// The day's dial and the server's clock. Noon is at the top of the dial.

import { find, findAs, stamp, write } from "./dom.js";
import { capital, clamp, clockFace, counted, hudText } from "./words.js";

const FULL_PHASE = 65535;
const RING = 38;

/** @param {number} share */
const onRing = (share) => `${-RING * Math.sin(2 * Math.PI * share)} ${RING * Math.cos(2 * Math.PI * share)}`;

/** Puts a dial in `slot`, and gives the function that sets it. @param {HTMLElement} slot */
export function dial(slot) {
  const root = stamp("dial");
  slot.prepend(root);
  const [daylight, hand, realHand] = [".daylight", ".hand", ".real-hand"].map((part) => findAs(root, part, SVGElement));
  /** @param {SVGElement} part @param {number} share */
  const turn = (part, share) => part.setAttribute("transform", `rotate(${(360 * share).toFixed(2)})`);
  return (/** @type {View} */ { day, hud }) => {
    const [dawn, dusk] = [day.dawn_ms, day.dusk_ms].map((ms) => clamp(ms / day.span_ms, 0, 1));
    // Two arcs, since one cannot go all the way round.
    const arcs = [(dawn + dusk) / 2, dusk].map((share) => `A${RING} ${RING} 0 0 1 ${onRing(share)}`);
    daylight.setAttribute("d", dusk > dawn ? `M${onRing(dawn)}${arcs.join("")}` : "");
    turn(hand, hud.phase / FULL_PHASE);
    turn(realHand, day.canonical_ms / day.span_ms);
    root.classList.toggle("night", day.night);
    root.classList.toggle("false-time", hud.variant === 1);
  };
}

/** Gives the function that sets a pane's clocks. @param {HTMLElement} root */
export function clocks(root) {
  const setDial = dial(find(root, ".day-dial"));
  const part = (/** @type {string} */ name) => find(root, `.${name}`);
  return (/** @type {Shot} */ { view, why }) => {
    const { day, hud, clock } = view;
    setDial(view);
    write(part("day-time"), day.time);
    write(part("phase"), day.night ? "Night" : "Day");
    part("phase").classList.toggle("night", day.night);
    write(part("day-note"), dayNote(view));
    part("day-note").classList.toggle("false-time", hud.variant === 1);
    part("hud-tooltip").replaceChildren(...hudText(hud.tooltip));
    part("hud-ubertip").replaceChildren(...hudText(hud.ubertip));
    write(part("night-reason"), `${capital(why.night.claim)}: ${why.night.reason}.`);
    write(part("server-time"), clock.time);
    write(part("server-mode"), clock.mode);
    write(part("weather"), String(view.weather));
  };
}

/** @param {View} view */
function dayNote({ day, hud }) {
  if (hud.variant === 1 && day.false_time) {
    return `False time for ${counted(day.false_time.ticks_left, "tick")} · really ${clockFace(day.canonical_ms)}`;
  }
  const pace = day.suspended ? "Suspended · " : day.scale === 1 ? "" : `Pace ×${day.scale} · `;
  return `${pace}${pace ? "dawn" : "Dawn"} ${clockFace(day.dawn_ms)} · dusk ${clockFace(day.dusk_ms)}`;
}
