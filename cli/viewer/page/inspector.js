// The selection's card, and the fields that select and point without a mouse.

import { showAnswers } from "./answers.js";
import { showFacts } from "./clocks.js";
import { complain, find, findAs, write } from "./dom.js";
import { allThings, currentPlane, lookUp, numberOf, sideName, thingNamed, titleOf } from "./scene.js";
import { counted } from "./words.js";

/** @import { Store } from "./store.js" */

/** @param {Store} store */
export function mountInspector(store) {
  const root = find(document, "#inspector");
  mountField(store, "selected");
  mountField(store, "pointed");
  store.watch(["shots", "run", "notes"], (state) => {
    const shot = state.shots[state.run];
    const { selected } = shot.query;
    root.hidden = !selected && allThings(shot.scene).length === 0;
    root.classList.toggle("chosen", selected !== null);
    if (!selected) return;
    const thing = lookUp(shot.scene, selected, currentPlane(state));
    write(find(root, "h2 strong"), titleOf(selected));
    write(find(root, "h2 .tag"), thing?.label ?? "");
    const notes = state.notes.filter((note) => note.thing === selected).map(({ text }) => text);
    const facts = [...factsOf(shot, thing), ...(notes.length ? [fact("Notes", notes.join(" · "))] : [])];
    showFacts(find(root, "dl"), facts);
    const { seen, alone } = shot.cards.selected ?? { seen: [], alone: [] };
    showAnswers(find(root, ".answers"), [...(seen ?? []), ...(alone ?? [])], seen && alone ? null : selected);
  });
}

/** @param {Store} store @param {"selected" | "pointed"} role */
function mountField(store, role) {
  const field = findAs(document, `#${role}`, HTMLInputElement);
  /** What the field's text stands for. @type {Id | null} */
  let typed = null;
  field.addEventListener("input", () => {
    const text = field.value.trim();
    typed = (text && thingNamed(store.state, text)?.id) || null;
    complain(field, text && !typed ? `Nothing has the id, name or label “${text}” at this tick.` : "");
    store.set(role === "selected" ? { selected: typed, follows: true } : { pointed: typed, reveal: typed });
  });
  store.watch([role], (state) => {
    const id = state[role];
    if (id === typed) return;
    // The kind is written only where the number alone would name another thing.
    const short = id && String(numberOf(id));
    field.value = short && thingNamed(state, short)?.id === id ? short : (id ?? "");
    typed = id;
    complain(field, "");
  });
}

/** @param {string} name @param {string} value @returns {Fact} */
const fact = (name, value) => ({ name, value, remark: "" });

/** @param {Shot} shot @param {Thing | undefined} thing */
function factsOf({ scene, details }, thing) {
  if (!thing) return [fact("State", "Not here at this tick")];
  const axes = [thing.x, thing.y, ...(thing.z ? [thing.z] : [])].map((axis) => Number(axis.toFixed(1)));
  const facts = [fact("Position", thing.plane === null ? "On no map" : axes.join(", "))];
  if (thing.side !== null) facts.push(fact("Side", sideName(scene, thing.side)));
  facts.push(...(details.selected?.facts ?? []));
  const sees = details.selected?.sees;
  if (sees) {
    const counts = scene.layers.toReversed().filter(({ kind }) => kind === thing.kind || sees[kind]);
    facts.push(fact("Shown to it", counts.map(({ kind }) => counted(sees[kind]?.length ?? 0, kind)).join(" · ")));
  }
  return facts;
}
