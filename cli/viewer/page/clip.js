// Unfolds a clip, whose form clip.rs describes. A frame shares all that is unchanged with the last.

const STEPS_PER_UNIT = 1024;

/** @param {unknown[]} changes @returns {Frame[]} */
export function unfold(changes) {
  /** @type {any} */
  let frame;
  return changes.map((change) => (frame = apply(frame, change)));
}

/** @param {any} old @param {any} change @returns {any} */
function apply(old, change) {
  if (typeof change === "number") return old + change / STEPS_PER_UNIT;
  if (Array.isArray(change)) return change.length === 1 ? change[0] : applyToSet(old, change[0], change[1]);
  const fields = { ...old };
  for (const key of Object.keys(change)) {
    const inner = change[key];
    if (Array.isArray(inner) && inner.length === 0) delete fields[key];
    else if (key !== "__proto__") fields[key] = apply(old[key], inner);
    // A trigger may have that name too, and assigning to it would set the prototype.
    else Object.defineProperty(fields, key, { value: apply(old[key], inner), enumerable: true, configurable: true });
  }
  return fields;
}

/** @param {number[]} ids @param {number[]} removed @param {number[]} added */
function applyToSet(ids, removed, added) {
  const gone = new Set(removed);
  return ids
    .filter((id) => !gone.has(id))
    .concat(added)
    .sort((a, b) => a - b);
}
