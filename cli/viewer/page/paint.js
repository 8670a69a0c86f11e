// Paints one scene. Who is shown or seen comes from the view's own lists, never from a distance.

import { roundStep } from "./camera.js";
import { FONT, prepare } from "./dom.js";
import { palette, sideColour } from "./light.js";
import { UNITS, isSame, shownTo, tagOf } from "./scene.js";
import { clamp, number } from "./words.js";

/** @import { Camera } from "./camera.js" */
/** @import { Thing } from "./scene.js" */
/** @typedef {Thing & {left: number, top: number}} Marker */

/** With more markers than this in sight, only the selection is named. */
const MAX_LABELS = 48;
const MAX_LABEL_CHARS = 20;
const FADED = 0.38;

export class Painting {
  /** The boxes that labels have taken. @type {number[][]} */
  #taken = [];
  /** The radii's labels, which wait to go over the markers. @type {[string, number, number, string][]} */
  #captions = [];

  /** @param {HTMLCanvasElement} canvas @param {Camera} camera @param {View} view @param {State} state @param {Thing[]} things */
  constructor(canvas, camera, view, state, things) {
    const { pen, width, height } = prepare(canvas);
    this.pen = pen;
    this.size = { width, height };
    this.camera = camera;
    this.view = view;
    this.state = state;
    this.inks = palette(view);
    /** @type {Marker[]} */
    this.markers = things.map((thing) => {
      const [left, top] = camera.project(thing, this.size);
      return { ...thing, left, top };
    });
    this.inSight = this.markers.filter(
      ({ left, top }) => left > -20 && top > -20 && left < width + 20 && top < height + 20,
    );
  }

  /** @param {string} scene */
  paint(scene) {
    if (!this.markers.length) return;
    this.pen.font = `500 11px ${FONT}`;
    this.pen.lineJoin = "round";
    const step = roundStep(56 / this.camera.scale);
    this.#grid(step * this.camera.scale);
    if (scene === UNITS) this.#units();
    else this.#scope();
    this.#ruler(step * this.camera.scale, `${number(step)}${scene === UNITS ? "" : " m"}`);
    this.#attention();
  }

  /** @param {Target | null} target */
  markerOf(target) {
    return this.markers.find((marker) => isSame(marker, target));
  }

  /** @param {number} gap */
  #grid(gap) {
    const {
      pen,
      camera,
      size: { width, height },
    } = this;
    const [left, top] = camera.project({ x: 0, y: 0 }, this.size);
    pen.beginPath();
    for (let x = left % gap; x < width; x += gap) pen.rect(Math.round(x), 0, 1, height);
    for (let y = top % gap; y < height; y += gap) pen.rect(0, Math.round(y), width, 1);
    this.#fill(this.inks.ink, 0.07);
  }

  /** @param {number} gap @param {string} label */
  #ruler(gap, label) {
    const { pen } = this;
    const { width, height } = this.size;
    // On a narrow map the legend takes the whole lower edge.
    const [right, base] = [width - 60, height - (width > 560 ? 17 : 58)];
    pen.beginPath();
    for (const [x, y] of [
      [gap, 5],
      [gap, 0],
      [0, 0],
      [0, 5],
    ])
      pen.lineTo(right - x, base - y);
    this.#stroke(this.inks.ink, 0.6);
    this.#text(label, right - gap / 2, base - 6, this.inks.ink, 0.75);
  }

  #scope() {
    const {
      pen,
      inks,
      state: { selected },
    } = this;
    const player = selected?.layer === "players" ? this.view.players[selected.id] : undefined;
    if (player) this.#radii(player);
    const size = clamp(46 / Math.sqrt(this.inSight.length), 3, 6);
    for (const layer of /** @type {const} */ (["pickups", "vehicles", "players"])) {
      const shown = new Set(player ? shownTo(player, layer) : []);
      const own = { pickups: inks.pickup, vehicles: inks.vehicle, players: inks.player }[layer];
      for (const { id, left, top } of this.inSight.filter((marker) => marker.layer === layer)) {
        const colour = layer === "players" && shown.has(id) ? inks.shown : own;
        const alpha = !player || shown.has(id) ? 1 : FADED;
        pen.beginPath();
        if (layer === "pickups") {
          for (const [x, y] of [
            [0, -1],
            [1, 0],
            [0, 1],
            [-1, 0],
          ])
            pen.lineTo(left + x * size, top + y * size);
          this.#fill(colour, alpha);
        } else if (layer === "vehicles") {
          pen.roundRect(left - size - 2.5, top - size - 1, 2 * size + 5, 2 * size + 2, 2.5);
          this.#stroke(colour, alpha, 1.5);
        } else if (this.view.players[id].dead) {
          for (const slope of [size, -size])
            (pen.moveTo(left - size, top - slope), pen.lineTo(left + size, top + slope));
          this.#stroke(colour, alpha, 2);
        } else {
          pen.arc(left, top, size, 0, 2 * Math.PI);
          this.#fill(colour, alpha);
        }
      }
    }
  }

  /** @param {Player} player */
  #radii(player) {
    const {
      inks,
      view: { radii, players },
      camera,
    } = this;
    const { x, y } = (player.spectating === null ? undefined : players[player.spectating]) ?? player;
    if (x === null || y === null) return;
    const [left, top] = camera.project({ x, y }, this.size);
    /** @type {["player" | "vehicle" | "pickup", string][]} */
    const rings = [
      ["player", inks.shown],
      ["vehicle", inks.vehicle],
      ["pickup", inks.pickup],
    ];
    for (const [kind, colour] of rings) {
      const reach = radii[kind] * camera.scale;
      const outer = reach + radii.margin * camera.scale;
      this.#circle(left, top, outer);
      this.#stroke(colour, 0.5, 1, [3, 4]);
      this.#circle(left, top, reach);
      this.#fill(colour, 0.07);
      this.#stroke(colour, 0.85, 1.25);
      if (reach > 56) this.#captions.push([`${kind}s ${number(radii[kind])} m`, left, top - outer - 5, colour]);
    }
  }

  #units() {
    const {
      pen,
      view: { units, sides },
      state: { side, selected },
      camera,
    } = this;
    const seen = new Set(side === null ? [] : sides[side]?.sees);
    if (side !== null) this.#fog(side);
    for (const marker of this.markers) {
      const unit = units[marker.id];
      const isChosen = isSame(marker, selected);
      if (!isChosen && (side === null ? this.markers.length > 200 : unit.side !== side)) continue;
      this.#circle(marker.left, marker.top, unit.sight * camera.scale);
      this.#fill(sideColour(unit.side), isChosen ? 0.12 : Math.min(0.05, 0.6 / this.markers.length));
      this.#stroke(sideColour(unit.side), isChosen ? 1 : 0.6, isChosen ? 1.5 : 1);
    }
    for (const marker of this.inSight) {
      const unit = units[marker.id];
      const alpha = side === null || unit.side === side || seen.has(marker.id) ? 1 : FADED;
      if (unit.target !== null && units[unit.target]) {
        pen.beginPath();
        pen.moveTo(marker.left, marker.top);
        pen.lineTo(...camera.project(units[unit.target], this.size));
        this.#stroke(sideColour(unit.side), alpha, 1.5, [5, 3]);
      }
      this.#unit(marker, unit, alpha);
    }
  }

  /** Darkens all that lies outside a side's sight circles. @param {number} side */
  #fog(side) {
    const {
      pen,
      size,
      view: { units },
    } = this;
    pen.beginPath();
    pen.rect(0, 0, size.width, size.height);
    this.#fill("#04060c", this.inks.isDark ? 0.45 : 0.16);
    pen.globalCompositeOperation = "destination-out";
    for (const { id, left, top } of this.markers.filter(({ id }) => units[id].side === side)) {
      this.#circle(left, top, units[id].sight * this.camera.scale);
      this.#fill("#000", 1);
    }
    pen.globalCompositeOperation = "source-over";
  }

  /** @param {Marker} marker @param {Unit} unit @param {number} alpha */
  #unit({ left, top }, unit, alpha) {
    const { pen, inks } = this;
    const colour = sideColour(unit.side);
    this.#circle(left, top, 6.5);
    this.#fill(colour, alpha * { none: 1, fading: 0.55, melded: 0.15 }[unit.meld]);
    if (unit.meld === "none") this.#stroke(inks.ink, alpha * 0.8, 1);
    else this.#stroke(colour, alpha, 2, [3, 2.1]);
    if (unit.hp < unit.max_hp) {
      pen.beginPath();
      pen.rect(left - 9, top - 13, 18, 3);
      this.#fill(inks.ink, alpha * 0.25);
      pen.beginPath();
      pen.rect(left - 9, top - 13, (18 * unit.hp) / unit.max_hp, 3);
      this.#fill(inks.shown, alpha);
    }
    if (unit.asleep) this.#text("zZ", left + 15, top - 6, inks.ink, Math.max(alpha, 0.7));
  }

  /** The selection, what is pointed at, and names where there is room. */
  #attention() {
    const { pen, inks } = this;
    const [selected, pointed] = [this.markerOf(this.state.selected), this.markerOf(this.state.pointed)];
    if (selected && pointed) {
      pen.beginPath();
      pen.moveTo(selected.left, selected.top);
      pen.lineTo(pointed.left, pointed.top);
      this.#stroke(inks.ink, 0.7, 1.25, [2, 3]);
    }
    if (pointed) {
      this.#circle(pointed.left, pointed.top, 10);
      this.#stroke(inks.ink, 0.9, 1.5);
    }
    if (selected) {
      this.#circle(selected.left, selected.top, 10.5);
      this.#stroke(inks.selected, 1, 2.5);
      this.#circle(selected.left, selected.top, 4.5);
      if (selected.layer === "players") this.#fill(inks.selected, 1);
    }
    for (const caption of this.#captions) this.#label(...caption);
    const named = this.inSight.filter(({ layer }) => layer === "players" || layer === "units");
    const labelled = named.length <= MAX_LABELS ? named : [];
    this.#taken.push(...labelled.map(({ left, top }) => [left, top + 4, 6]));
    for (const marker of new Set(selected ? [selected, ...labelled] : labelled)) {
      const tag = [...tagOf(this.view, marker)];
      const name = tag.length > MAX_LABEL_CHARS ? `${tag.slice(0, MAX_LABEL_CHARS).join("")}…` : tag.join("");
      const offsets = marker === selected ? [25, -18] : [21, -17];
      offsets.some((down) => this.#label(`${marker.id} ${name}`.trim(), marker.left, marker.top + down, inks.ink));
    }
  }

  /**
   * Draws text if its place is free, and says whether it was.
   * @param {string} text @param {number} left @param {number} top @param {string} colour
   */
  #label(text, left, top, colour) {
    const half = this.pen.measureText(text).width / 2 + 2;
    if (this.#taken.some(([x, y, other]) => Math.abs(x - left) < half + other && Math.abs(y - top) < 12)) return false;
    this.#taken.push([left, top, half]);
    this.#text(text, left, top, colour, 1);
    return true;
  }

  /** @param {string} text @param {number} left @param {number} top @param {string} colour @param {number} alpha */
  #text(text, left, top, colour, alpha) {
    const style = {
      textAlign: "center",
      fillStyle: colour,
      strokeStyle: this.inks.ground,
      lineWidth: 3,
      globalAlpha: alpha,
    };
    Object.assign(this.pen, style).setLineDash([]);
    this.pen.strokeText(text, left, top);
    this.pen.fillText(text, left, top);
  }

  /** @param {number} left @param {number} top @param {number} radius */
  #circle(left, top, radius) {
    this.pen.beginPath();
    this.pen.arc(left, top, radius, 0, 2 * Math.PI);
  }

  /** @param {string} colour @param {number} alpha */
  #fill(colour, alpha) {
    this.pen.fillStyle = colour;
    this.pen.globalAlpha = alpha;
    this.pen.fill();
  }

  /** @param {string} colour @param {number} alpha @param {number[]} dashes */
  #stroke(colour, alpha, lineWidth = 1, dashes = []) {
    Object.assign(this.pen, { strokeStyle: colour, globalAlpha: alpha, lineWidth }).setLineDash(dashes);
    this.pen.stroke();
  }
}
