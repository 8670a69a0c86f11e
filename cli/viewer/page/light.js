// Turns the view's light into colours for the timeline and the map.

/** What stands in for a model's light. @type {Record<"day" | "night", Rgb>} */
const PLAIN = { day: [1, 0.87, 0.58], night: [0.2, 0.26, 0.52] };

/** The ground with no light on it, and with all. A ground between these would suit no ink. */
const GROUNDS = {
  day: { unlit: [186, 184, 180], lit: [250, 249, 242] },
  night: { unlit: [9, 13, 24], lit: [74, 84, 118] },
};

export const FALSE_TIME = "#c9a2ff";

/** @param {Rgb | null} lit @param {boolean} night */
export const lightOf = (lit, night) => lit ?? PLAIN[night ? "night" : "day"];

/** @param {number[]} channels */
const css = (channels) => `rgb(${channels.map(Math.round).join(" ")})`;

/** @param {Rgb} light */
export const ownColour = (light) => css(light.map((channel) => channel * 255));

const ON_DARK = {
  ink: "#eef2fb",
  player: "#8fb8ff",
  shown: "#4fe0b0",
  vehicle: "#d9b0ff",
  pickup: "#ffab70",
  selected: "#ffd45e",
};
const ON_LIGHT = {
  ink: "#1b2333",
  player: "#2759c4",
  shown: "#00805d",
  vehicle: "#7a3fc0",
  pickup: "#c9500a",
  selected: "#c2185b",
};

/** The ground under a view's light, and inks that stand out on it. @param {View} view */
export function palette({ light: { terrain }, day }) {
  const light = lightOf(terrain.valid ? terrain.lit : null, day.night);
  const { unlit, lit } = GROUNDS[day.night ? "night" : "day"];
  const ground = light.map((share, index) => unlit[index] + (lit[index] - unlit[index]) * share);
  return { ground: css(ground), isDark: day.night, ...(day.night ? ON_DARK : ON_LIGHT) };
}

const SIDES = [
  "#f0524f",
  "#3f86f5",
  "#17b8a0",
  "#a868e8",
  "#e0b400",
  "#f5872e",
  "#43b84d",
  "#ec6cb0",
  "#8b93a3",
  "#62bce8",
  "#2e8a62",
  "#a5713f",
];
const NEUTRAL_HOSTILE = 12;

/** @param {number} side */
export const sideColour = (side) => (side === NEUTRAL_HOSTILE ? "#94805c" : SIDES[side % SIDES.length]);

/** @param {number} side */
export const sideName = (side) => (side === NEUTRAL_HOSTILE ? "Neutral Hostile" : `Side ${side}`);
