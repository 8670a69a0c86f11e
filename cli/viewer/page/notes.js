// The Notes tab: the notes and labels in the runs' files, and the user's own, which the address holds.

import { button, find, findAs, make, onSubmit, reconcile, write } from "./dom.js";
import { notesOf } from "./marks.js";
import { titleOf } from "./scene.js";
import { RUN_LETTERS, number } from "./words.js";

/** @import { Playhead } from "./playhead.js" */
/** @import { Store } from "./store.js" */

/** @param {Store} store @param {Playhead} playhead */
export function mountNotes(store, playhead) {
  const [root, field] = [find(document, "#notes"), findAs(document, "#note", HTMLInputElement)];
  const onThing = findAs(root, "[type=checkbox]", HTMLInputElement);
  onSubmit(find(root, "form"), () => {
    const { wanted, selected, notes } = store.state;
    const note = { tick: wanted, thing: onThing.checked ? selected : null, text: field.value.trim() };
    if (note.text) store.set({ notes: [...notes, note] });
    field.value = "";
  });
  store.watch(["wanted", "selected"], ({ wanted, selected }) => {
    field.placeholder = `A note at tick ${wanted}`;
    find(root, ".on-thing").hidden = !selected;
    write(find(root, ".on-thing span"), selected ? `On ${selected}` : "");
  });

  /** @param {ReturnType<typeof notesOf>[number]} listed */
  function create({ note, run, isOwn }) {
    const { tick, thing, text } = note;
    const row = button("row", "", () => playhead.jump(tick, thing ? { selected: thing, follows: true } : {}));
    const source = thing ? titleOf(thing) : !isOwn && store.outline.runs.length > 1 ? RUN_LETTERS[run] : "";
    row.append(make("span", "at", String(tick)), make("bdi", "", text), " ", make("span", "remark", source));
    const isSame = (/** @type {Note} */ other) => other.tick === tick && other.text === text && other.thing === thing;
    const remove = button("icon", "×", () => store.set({ notes: store.state.notes.filter((other) => !isSame(other)) }));
    remove.ariaLabel = "Remove this note";
    return make("li", "", row, ...(isOwn ? [remove] : []));
  }

  store.watch(["progress", "notes"], (state) => {
    const notes = notesOf(state).sort((a, b) => a.note.tick - b.note.tick);
    const keyed = notes.map((listed, index) => ({ listed, key: JSON.stringify([index, listed]) }));
    reconcile(
      find(root, "ol"),
      keyed,
      ({ key }) => key,
      ({ listed }) => create(listed),
    );
    write(find(document, "#notes-tab .count"), notes.length ? number(notes.length) : "");
    const labels = store.outline.runs.flatMap(({ name, labels }) =>
      Object.entries(labels).map(([key, value]) => `${name}: ${key} is ${value}`),
    );
    write(find(root, ".labels"), labels.join("\n"));
  });
}
