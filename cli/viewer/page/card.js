// The card about what is pointed at. It stands beside its marker, on the map and off the selection.

import { find, write } from "./dom.js";
import { lookUp, tagOf, titleOf } from "./scene.js";
import { Answers, questionsOn } from "./why.js";
import { clamp } from "./words.js";

/** @import { Painting } from "./paint.js" */
/** @import { Store } from "./store.js" */

/** In pixels: from the marker, from the map's edge, and around a marker that must stay in sight. */
const GAP = 16;
const EDGE = 8;
const CLEARANCE = 12;

export class Card {
  /** @type {Painting | undefined} */
  #painting;

  /** @param {HTMLElement} root @param {Store} store @param {Source} source @param {number} run */
  constructor(root, store, source, run) {
    this.root = root;
    this.run = run;
    this.answers = new Answers(find(root, ".answers"), store, source);
    new ResizeObserver(() => this.#painting && this.#place(this.#painting)).observe(root);
  }

  /** @param {Painting} painting */
  show(painting) {
    const { state, view } = (this.#painting = painting);
    this.root.hidden = !state.pointed;
    if (!state.pointed) return;
    write(find(this.root, "strong"), titleOf(state.pointed));
    write(
      find(this.root, ".tag"),
      lookUp(view, state.pointed) ? tagOf(view, state.pointed) : "is not here at this tick",
    );
    // There is little room, so what a unit is not is left out, unless there is nothing else to say.
    const matters = questionsOn(state, view, state.pointed);
    const telling = matters.filter(({ holds, question }) => holds || question?.startsWith("sees"));
    this.answers.show(this.run, telling.length ? telling : matters);
    this.#place(painting);
  }

  /** @param {Painting} painting */
  #place(painting) {
    const { offsetWidth: width, offsetHeight: height } = this.root;
    const [pointed, selected] = [painting.state.pointed, painting.state.selected].map((target) =>
      painting.markerOf(target),
    );
    const anchor = pointed ?? { left: 0, top: painting.size.height / 5 };
    const corners = [anchor.top - GAP - height, anchor.top + GAP].flatMap((top) =>
      [anchor.left + GAP, anchor.left - GAP - width].map((left) => ({
        left: clamp(left, EDGE, painting.size.width - width - EDGE),
        top: clamp(top, EDGE, painting.size.height - height - EDGE),
      })),
    );
    /** Hiding what is pointed at is the worse fault, so it counts twice. @param {{left: number, top: number}} corner */
    const covered = ({ left, top }) =>
      [pointed, pointed, selected].filter(
        (marker) =>
          marker &&
          Math.abs(marker.left - left - width / 2) < width / 2 + CLEARANCE &&
          Math.abs(marker.top - top - height / 2) < height / 2 + CLEARANCE,
      ).length;
    const [best] = corners.sort((a, b) => covered(a) - covered(b));
    this.root.style.translate = `${Math.round(best.left)}px ${Math.round(best.top)}px`;
  }
}
