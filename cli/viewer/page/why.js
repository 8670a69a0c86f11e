// Asks "why?" and shows the answers. Where an offline file holds none, it shows what the view
// itself says, and the command that gives the reason.

import { make, reconcile, write } from "./dom.js";
import { lookUp, shownTo } from "./scene.js";
import { oneAtATime } from "./store.js";
import { NOUNS, capital, number, quoted, scopeName } from "./words.js";

/** @import { Store } from "./store.js" */

/**
 * What the view says on a matter, and the question for `daystep why`, if there is one.
 * @typedef {Answer & {question?: string}} Matter
 */

/** What there is to say of a thing, to the selection or the chosen side. @param {State} state @param {View} view @param {Target} target @returns {Matter[]} */
export function questionsOn({ selected, side }, view, target) {
  if (target.layer === "units") {
    const eyes = side ?? (selected?.layer === "units" ? view.units[selected.id]?.side : undefined);
    return view.units[target.id] ? onUnit(view, target.id, eyes) : [];
  }
  const viewer = selected?.layer === "players" ? view.players[selected.id] : undefined;
  if (!selected || !viewer || (target.layer === "players" && target.id === selected.id)) return [];
  const holds = shownTo(viewer, target.layer).includes(target.id);
  const isPlayer = target.layer === "players";
  return [
    {
      holds,
      claim: `${isPlayer ? "" : `${NOUNS[target.layer]} `}${target.id} is ${holds ? "shown to" : "hidden from"} ${selected.id}`,
      reason: whereabouts(viewer, /** @type {Placed | undefined} */ (lookUp(view, target))),
      question: isPlayer ? `shown ${selected.id} ${target.id}` : undefined,
    },
  ];
}

/** @param {View} view @param {number} id @param {number | undefined} eyes @returns {Matter[]} */
function onUnit(view, id, eyes) {
  const unit = view.units[id];
  /** @param {string} question @param {boolean} holds @param {string} claim */
  const matter = (question, holds, claim) => ({ question, holds, claim, reason: "" });
  const matters = [
    matter(`asleep ${id}`, unit.asleep, `unit ${id} is ${unit.asleep ? "asleep" : "awake"}`),
    matter(`melded ${id}`, unit.meld === "melded", `unit ${id} is ${unit.meld === "melded" ? "" : "not "}melded`),
  ];
  if (eyes === undefined || eyes === unit.side) return matters;
  const sees = view.sides[eyes]?.sees.includes(id) ?? false;
  return [matter(`sees ${eyes} ${id}`, sees, `side ${eyes} ${sees ? "sees" : "does not see"} unit ${id}`), ...matters];
}

/** @param {Placed} viewer @param {Placed | undefined} subject */
function whereabouts(viewer, subject) {
  if (!subject || subject.x === null || viewer.x === null) return "";
  if (scopeName(viewer) !== scopeName(subject)) return `it is in ${scopeName(subject).toLowerCase()}`;
  const gaps = /** @type {const} */ (["x", "y", "z"]).map((axis) => Number(subject[axis]) - Number(viewer[axis]));
  return `they are ${number(Math.hypot(...gaps))} m apart`;
}

/** A list of answers that keeps up with the playhead. */
export class Answers {
  #run = 0;
  /** @type {Matter[]} */
  #matters = [];
  #ask;

  /** @param {HTMLElement} list @param {Store} store @param {Source} source */
  constructor(list, store, source) {
    this.list = list;
    this.store = store;
    this.source = source;
    this.#ask = oneAtATime(store, () => this.#answer());
  }

  /** @param {number} run @param {Matter[]} matters */
  show(run, matters) {
    const isNew = run !== this.#run || keysOf(matters) !== keysOf(this.#matters);
    [this.#run, this.#matters] = [run, matters];
    if (isNew) this.#draw(matters.map((matter) => ({ ...matter, reason: "", command: "" })));
    this.list.ariaBusy = "true";
    this.#ask();
  }

  async #answer() {
    const [run, matters] = [this.#run, this.#matters];
    const {
      view: { tick },
      why,
    } = this.store.state.shots[run];
    const rows = await Promise.all(
      matters.map(async (matter) => {
        const { question } = matter;
        const answer = question ? (why[question] ?? (await this.source.why(run, tick, question))) : matter;
        const command = answer
          ? ""
          : `daystep why ${quoted(this.source.outline.runs[run].name)} --at ${tick} ${question}`;
        return { ...matter, ...answer, command };
      }),
    );
    if (run !== this.#run || keysOf(matters) !== keysOf(this.#matters)) return;
    this.#draw(rows);
    this.list.ariaBusy = String(matters !== this.#matters);
  }

  /** @param {(Matter & {command: string})[]} rows */
  #draw(rows) {
    const create = () => make("li", "", make("b"), make("span", "reason"), make("code"));
    reconcile(this.list, rows, keyOf, create, (row, { holds, claim, reason, command }) => {
      row.classList.toggle("holds", holds);
      [capital(claim), capital(reason), command].forEach((text, index) => write(row.children[index], text));
    });
  }
}

/** @param {Matter} matter */
const keyOf = ({ question, claim }) => question ?? claim;

/** @param {Matter[]} matters */
const keysOf = (matters) => matters.map(keyOf).join();
