// Paints one plane of a scene. What is seen comes from the game's own lists, never from a distance.

import { project, roundStep } from "./camera.js";
import { bytesOf } from "./clip.js";
import { palette } from "./light.js";
import { Pen } from "./pen.js";
import { currentPlane, sideColour, sidesAmong, thingsOn } from "./scene.js";
import { clamp } from "./words.js";

/** @typedef {{thing: Thing, left: number, top: number, size: number}} Marker */

/** With more markers than these in sight, only the selection is named, has its range, or is round. */
const MAX_LABELS = 48;
const MAX_RANGES = 200;
const MAX_ROUND = 2500;

const MAX_LABEL_CHARS = 20;
const FADED = 0.38;

/** @type {WeakMap<Backdrop, OffscreenCanvas>} */
const pictures = new WeakMap();

export class Painting {
  /** The rings' captions, which wait to go over the markers. @type {[string, number, number, string][]} */
  #captions = [];

  /** @param {HTMLCanvasElement} canvas @param {Camera} camera @param {State} state @param {number} run */
  constructor(canvas, camera, state, run) {
    this.camera = camera;
    this.state = state;
    this.shot = state.shots[run];
    this.plane = currentPlane(state);
    this.backdrop = state.session.settings[run].backdrop;
    this.inks = palette(this.shot.scene);
    this.pen = new Pen(canvas, this.inks.ground);
    const { width, height } = (this.size = this.pen.size);
    const things = thingsOn(this.shot.scene, this.plane);
    this.sideColours = new Map(sidesAmong(things).map((side) => [side, sideColour(this.shot.scene, side)]));
    /** @type {Marker[]} */
    this.markers = things.map((thing) => {
      const [left, top] = project(camera, thing, this.size);
      return { thing, left, top, size: thing.radius * camera.scale };
    });
    this.inSight = this.markers.filter(
      ({ left, top, size }) => Math.min(left, top, width - left, height - top) > -20 - size,
    );
    const least = clamp(46 / Math.sqrt(this.inSight.length), this.inSight.length > MAX_ROUND ? 1.5 : 3, 6);
    for (const marker of this.inSight) {
      marker.size = Math.max(marker.size, marker.thing.side === null ? least : least + 0.5);
    }
    /** The chosen side, if it has a part in this plane. */
    this.side = this.sideColours.size ? this.shot.query.side : null;
  }

  paint() {
    if (this.backdrop?.plane === this.plane) this.#backdrop(this.backdrop);
    if (this.side !== null) this.#fog(this.side);
    const step = roundStep(56 / this.camera.scale);
    this.#grid(step * this.camera.scale);
    this.#ranges();
    this.#rings();
    this.#things();
    const unit = this.shot.scene.planes.find(({ name }) => name === this.plane)?.unit ?? "";
    this.#ruler(step * this.camera.scale, `${step.toLocaleString("en-US")} ${unit}`.trim());
    this.#attention();
    this.#labels();
  }

  /** @param {Id | null | undefined} id */
  markerOf(id) {
    return id ? this.markers.find(({ thing }) => thing.id === id) : undefined;
  }

  /** It is seen through the ground's colour, and so follows the light. @param {Backdrop} backdrop */
  #backdrop(backdrop) {
    const { origin, spacing } = backdrop;
    const [{ context }, picture] = [this.pen, pictureOf(backdrop)];
    const corner = { x: origin[0] - spacing / 2, y: origin[1] - spacing / 2 };
    const cell = spacing * this.camera.scale;
    context.save();
    context.translate(...project(this.camera, corner, this.size));
    context.scale(cell, -cell);
    Object.assign(context, { globalAlpha: this.inks.isDark ? 0.42 : 0.62, imageSmoothingEnabled: false });
    context.drawImage(picture, 0, 0);
    context.restore();
  }

  /** Darkens all that lies outside the ranges of a side's things. @param {number} side */
  #fog(side) {
    const { pen, size } = this;
    const sides = [side, ...(this.shot.details.side?.helped_by ?? [])];
    const fog = new OffscreenCanvas(Math.max(size.width, 1), Math.max(size.height, 1));
    const context = /** @type {OffscreenCanvasRenderingContext2D} */ (fog.getContext("2d"));
    context.fillStyle = "#04060c";
    context.fillRect(0, 0, size.width, size.height);
    context.globalCompositeOperation = "destination-out";
    for (const { thing, left, top } of this.markers) {
      if (thing.side === null || !sides.includes(thing.side)) continue;
      context.beginPath();
      context.arc(left, top, thing.range * this.camera.scale, 0, 2 * Math.PI);
      context.fill();
    }
    pen.context.globalAlpha = this.inks.isDark ? 0.45 : 0.16;
    pen.context.drawImage(fog, 0, 0);
  }

  /** @param {number} gap */
  #grid(gap) {
    const { width, height } = this.size;
    const { context } = this.pen;
    const [left, top] = project(this.camera, { x: 0, y: 0 }, this.size);
    context.beginPath();
    for (let x = left % gap; x < width; x += gap) context.rect(Math.round(x), 0, 1, height);
    for (let y = top % gap; y < height; y += gap) context.rect(0, Math.round(y), width, 1);
    this.pen.fill(this.inks.ink, 0.07);
  }

  /** @param {number} gap @param {string} label */
  #ruler(gap, label) {
    const { width, height } = this.size;
    // On a narrow map the legend takes the whole lower edge.
    const [right, base] = [width - 68, height - (width > 560 ? 17 : 58)];
    this.pen.line(right - gap, base - 5, right - gap, base, right, base, right, base - 5);
    this.pen.stroke(this.inks.ink, 0.6);
    this.pen.text(label, right - gap / 2, base - 6, this.inks.ink, 0.75);
  }

  /** @param {Thing} thing */
  #colour({ side, shape }) {
    return (side !== null && this.sideColours.get(side)) || this.inks[shape];
  }

  #ranges() {
    const { pen, side } = this;
    const ranged = this.markers.filter(({ thing }) => thing.range > 0);
    const crowding = Math.min(1, 12 / ranged.length);
    for (const { thing, left, top } of ranged) {
      const isChosen = thing.id === this.shot.query.selected;
      if (!isChosen && (side === null ? ranged.length > MAX_RANGES : thing.side !== side)) continue;
      pen.circle(left, top, thing.range * this.camera.scale);
      pen.fill(this.#colour(thing), isChosen ? 0.12 : 0.05 * crowding);
      pen.stroke(this.#colour(thing), isChosen ? 1 : 0.15 + 0.45 * crowding, isChosen ? 1.5 : 1);
    }
  }

  #rings() {
    const { pen, inks, camera } = this;
    const [details, own] = [this.shot.details.selected, this.markerOf(this.shot.query.selected)];
    if (!details || !own) return;
    const [left, top] = project(camera, details.eye ? { x: details.eye[0], y: details.eye[1] } : own.thing, this.size);
    for (const { caption, radius, margin, shape } of details.rings) {
      const colour = shape === "circle" ? inks.shown : inks[shape];
      const [inner, outer] = [radius * camera.scale, (radius + margin) * camera.scale];
      pen.circle(left, top, outer);
      if (margin) pen.stroke(colour, 0.5, 1, [3, 4]);
      pen.circle(left, top, inner);
      pen.fill(colour, 0.07);
      pen.stroke(colour, 0.85, 1.25);
      if (inner > 56) this.#captions.push([caption, left, top - outer - 5, colour]);
    }
  }

  #things() {
    const { pen, inks, side } = this;
    const { details } = this.shot;
    const own = details.selected?.sees;
    const sees = own ?? (side === null ? null : details.side?.sees);
    const seen = new Map(Object.entries(sees ?? {}).map(([kind, numbers]) => [kind, new Set(numbers)]));
    const aimedAt = this.inSight.some(({ thing }) => thing.target) ? this.markers : [];
    const targets = new Map(aimedAt.map((marker) => [marker.thing.id, marker]));
    for (const marker of this.inSight) {
      const { thing, left, top, size } = marker;
      const isSeen = seen.get(thing.kind)?.has(thing.number) ?? false;
      const alpha = !sees || isSeen || (!own && thing.side === side) ? 1 : FADED;
      const isRound = thing.shape === "circle" || thing.shape === "cross";
      const colour = isSeen && isRound && thing.side === null ? inks.shown : this.#colour(thing);
      const target = targets.get(thing.target);
      if (target) {
        pen.line(left, top, target.left, target.top);
        pen.stroke(colour, alpha, 1.5, [5, 3]);
      }
      this.#shape(marker, colour, alpha);
      if (thing.health < 1) {
        pen.box(left - 9, top - size - 6.5, 18, 3);
        pen.fill(inks.ink, alpha * 0.25);
        pen.box(left - 9, top - size - 6.5, 18 * Math.max(thing.health, 0), 3);
        pen.fill(inks.shown, alpha);
      }
      if (thing.badge) pen.text(thing.badge, left + size + 8, top - size, inks.ink, Math.max(alpha, 0.7));
    }
  }

  /** @param {Marker} marker @param {string} colour @param {number} alpha */
  #shape({ thing, left, top, size }, colour, alpha) {
    const { pen } = this;
    if (thing.shape === "cross") {
      pen.line(
        left - size,
        top - size,
        left + size,
        top + size,
        left,
        top,
        left - size,
        top + size,
        left + size,
        top - size,
      );
      return pen.stroke(colour, alpha * thing.opacity, 2);
    }
    if (thing.shape === "square") {
      // One with no size of its own leaves room for a circle inside it.
      const [across, down] = thing.radius ? [size, size] : [size + 2.5, size + 1];
      pen.context.beginPath();
      pen.context.roundRect(left - across, top - down, 2 * across, 2 * down, 2.5);
      if (thing.radius) pen.fill(colour, 0.2 * alpha * thing.opacity);
      return pen.stroke(colour, alpha, 1.5, thing.opacity < 1 ? [3, 2.1] : []);
    }
    if (thing.shape === "diamond")
      pen.line(left, top - size, left + size, top, left, top + size, left - size, top, left, top - size);
    else if (this.inSight.length > MAX_ROUND) pen.box(left - size, top - size, 2 * size, 2 * size);
    else pen.circle(left, top, size);
    pen.fill(colour, alpha * thing.opacity);
    if (thing.opacity < 1) pen.stroke(colour, alpha, 2, [3, 2.1]);
    else if (thing.side !== null) pen.stroke(this.inks.ink, alpha * 0.8, 1);
  }

  /** The selection, what is pointed at, and what has a note. */
  #attention() {
    const { pen, inks, state } = this;
    const [selected, pointed] = [this.shot.query.selected, this.shot.query.pointed].map((id) => this.markerOf(id));
    if (selected && pointed) {
      pen.line(selected.left, selected.top, pointed.left, pointed.top);
      pen.stroke(inks.ink, 0.7, 1.25, [2, 3]);
    }
    if (pointed) {
      pen.circle(pointed.left, pointed.top, Math.max(pointed.size + 4, 10));
      pen.stroke(inks.ink, 0.9, 1.5);
    }
    if (selected) {
      pen.circle(selected.left, selected.top, Math.max(selected.size + 4, 10.5));
      pen.stroke(inks.selected, 1, 2.5);
      pen.circle(selected.left, selected.top, 4.5);
      if (this.shot.details.selected?.sees) pen.fill(inks.selected, 1);
    }
    for (const note of state.notes) {
      const marker = this.markerOf(note.thing);
      if (marker) pen.label(`“${shortened(note.text)}”`, marker.left, marker.top - marker.size - 12, inks.selected);
    }
  }

  /** Names, where there is room. */
  #labels() {
    const { pen } = this;
    for (const caption of this.#captions) pen.label(...caption);
    const selected = this.markerOf(this.shot.query.selected);
    const named = this.inSight.filter(
      ({ thing }) => thing.label || thing.shape === "circle" || thing.shape === "cross",
    );
    const labelled = named.length <= MAX_LABELS ? named : [];
    for (const { left, top } of labelled) pen.reserve(left, top);
    for (const marker of new Set(selected ? [selected, ...labelled] : labelled)) {
      const { thing, left, top } = marker;
      const gap = Math.max(marker.size, 6) + (marker === selected ? 4 : 0);
      const text = `${thing.number} ${shortened(thing.label)}`.trim();
      [gap + 15, -gap - 11].some((down) => pen.label(text, left, top + down, this.inks.ink));
    }
  }
}

/** @param {string} text */
function shortened(text) {
  const letters = [...text];
  return letters.length > MAX_LABEL_CHARS ? `${letters.slice(0, MAX_LABEL_CHARS).join("")}…` : text;
}

/** A pixel to a cell, with the south at the top. @param {Backdrop} backdrop */
function pictureOf(backdrop) {
  let picture = pictures.get(backdrop);
  if (picture) return picture;
  const colours = bytesOf(backdrop.colours);
  const image = new ImageData(backdrop.columns, colours.length / 3 / backdrop.columns);
  image.data.fill(255);
  colours.forEach((byte, index) => (image.data[index + Math.floor(index / 3)] = byte));
  pictures.set(backdrop, (picture = new OffscreenCanvas(image.width, image.height)));
  picture.getContext("2d")?.putImageData(image, 0, 0);
  return picture;
}
