// Opens the data, shows the first frame, and then follows the survey as it fills in.

import { Cameras } from "./camera.js";
import { find, make, write } from "./dom.js";
import { embedded } from "./embedded.js";
import { EventList } from "./events.js";
import { mountFindings } from "./findings.js";
import { mountInspector } from "./inspector.js";
import { mountPane } from "./pane.js";
import { Playhead, shoot } from "./playhead.js";
import { served } from "./served.js";
import { mountSidebar } from "./sidebar.js";
import { Store } from "./store.js";
import { Timeline } from "./timeline.js";
import { mountTransport, readAddress } from "./transport.js";
import { StateTree } from "./tree.js";

const POLL_MS = 400;

async function open() {
  const data = find(document, "#data").textContent;
  const source = await (data ? embedded(JSON.parse(data)) : served());
  const { outline } = source;
  const names = outline.runs.map(({ name }) => name).join(" and ");
  document.title = `${names} · daystep`;
  write(find(document, "#files"), names);

  const address = readAddress(location);
  // A fresh world is empty until its first tick.
  const tick = source.snap(address.tick ?? Math.max(outline.first, 1), 1);
  const store = new Store({
    wanted: tick,
    tick,
    shots: await shoot(source, tick),
    playing: false,
    speed: 1,
    progress: null,
    error: null,
    run: 0,
    tab: "events",
    scene: null,
    side: null,
    selected: address.selected,
    pointed: null,
  });
  const [playhead, cameras] = [new Playhead(store, source), new Cameras()];
  playhead.hasMoved = address.tick !== null;

  document.body.classList.remove("opening");
  mountSidebar(store, outline);
  mountInspector(store, source);
  mountFindings(store, source, playhead);
  mountTransport(store, outline, playhead, cameras);
  outline.runs.forEach((_, run) => mountPane(store, source, cameras, run));
  new Timeline(store, outline, playhead);
  new EventList(store, source, playhead);
  new StateTree(store);
  performance.mark("first frame");
  await follow(store, source, playhead).catch((cause) => store.fail(cause));
}

/** @param {Store} store @param {Source} source @param {Playhead} playhead */
async function follow(store, source, playhead) {
  for (;;) {
    const progress = await source.progress();
    store.set({ progress });
    if (progress.parting && !playhead.hasMoved) {
      playhead.go(progress.parting.tick);
      store.set({ tab: "findings" });
    }
    if (progress.compared && progress.surveys.every(({ done }) => done)) return;
    await new Promise((resume) => setTimeout(resume, POLL_MS));
  }
}

open().catch((cause) => find(document, "#notices").append(make("li", "bad", `This cannot be shown: ${cause.message}`)));
