// The What if tab: commands that are played from the playhead on, in a run beside the original.

import { complain, find, findAs, make, onSubmit, write } from "./dom.js";
import { Refused } from "./store.js";

/** @import { Playhead } from "./playhead.js" */
/** @import { Store } from "./store.js" */

/** @param {Store} store @param {Playhead} playhead */
export function mountWhatIf(store, playhead) {
  const root = find(document, "#what-if");
  const [form, field] = [findAs(root, "form", HTMLFormElement), findAs(root, "textarea", HTMLTextAreaElement)];
  const keep = findAs(root, "[type=checkbox]", HTMLInputElement);
  form.hidden = !store.state.session.server;
  find(root, ".none").hidden = !form.hidden;

  onSubmit(form, () => {
    const [text, at] = [field.value.trim(), Math.min(store.state.wanted, store.outline.runs[0].last)];
    if (!text) return complain(field, "Type a command, as a script has it.");
    playhead.jump(at, { whatIf: { at, text, keep: keep.checked }, whatIfError: null });
  });
  field.addEventListener(
    "keydown",
    (event) => event.key === "Enter" && (event.ctrlKey || event.metaKey) && form.requestSubmit(),
  );
  find(root, ".close").addEventListener("click", () => playhead.jump(store.state.wanted, { whatIf: null }));
  find(root, ".download").addEventListener("click", async () => {
    try {
      const script = (await store.state.session.server?.script()) ?? "";
      const href = URL.createObjectURL(new Blob([script], { type: "text/plain" }));
      Object.assign(make("a"), { href, download: "what-if.day" }).click();
    } catch (cause) {
      if (cause instanceof Refused) complain(field, cause.message);
      else store.fail(cause);
    }
  });

  store.watch(["whatIf"], ({ whatIf }) => {
    if (whatIf) [field.value, keep.checked] = [whatIf.text, whatIf.keep];
  });
  store.watch(["wanted"], ({ wanted }) => write(find(root, "label span"), `Commands to play after tick ${wanted}`));
  store.watch(["session", "whatIf", "whatIfError"], ({ session, whatIf, whatIfError }) => {
    find(root, ".close").hidden = find(root, ".download").hidden = !session.whatIf;
    root.ariaBusy = String(!form.hidden && !whatIfError && JSON.stringify(whatIf) !== JSON.stringify(session.whatIf));
    complain(field, whatIfError ?? "");
  });
}
