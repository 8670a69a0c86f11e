// The shapes of what daystep gives the page, and of the page's own state.

type Table<T> = Record<string, T>;
type Rgb = [number, number, number];

interface Placed {
  x: number | null;
  y: number | null;
  z: number | null;
  world: number;
  interior: number;
}

interface Player extends Placed {
  nametag: string;
  health: number;
  dead: boolean;
  vehicle: number | null;
  spectating: number | null;
  shown: number[];
  shown_vehicles: number[];
  shown_pickups: number[];
}

interface Unit {
  x: number;
  y: number;
  kind: string;
  side: number;
  hp: number;
  max_hp: number;
  sight: number;
  order: string;
  target: number | null;
  asleep: boolean;
  meld: "none" | "fading" | "melded";
}

/** The parts of the view that are drawn. The state tree shows all of it. */
interface View {
  tick: number;
  day: {
    time: string;
    night: boolean;
    canonical_ms: number;
    dawn_ms: number;
    dusk_ms: number;
    span_ms: number;
    suspended: boolean;
    scale: number;
    false_time: { ms: number; ticks_left: number } | null;
  };
  hud: { phase: number; variant: number; tooltip: string; ubertip: string };
  light: { terrain: { valid: boolean; lit: Rgb } };
  triggers: Table<{ op: string; ms: number }>;
  timers: Table<{ deadline_ms: number }>;
  clock: { mode: string; time: string };
  weather: number;
  radii: { player: number; vehicle: number; pickup: number; margin: number };
  players: Table<Player>;
  vehicles: Table<Placed>;
  pickups: Table<Placed>;
  units: Table<Unit>;
  sides: Table<{ sees: number[] }>;
}

interface Answer {
  holds: boolean;
  claim: string;
  reason: string;
}
interface Frame {
  view: View;
  why: Table<Answer>;
}

interface RunOutline {
  name: string;
  first: number;
  last: number;
  cut: number | null;
}
interface Outline {
  first: number;
  last: number;
  first_ms: number;
  frame_ms: number;
  runs: RunOutline[];
}

/** A tick, and a place among its events. */
type Position = [number, number];

interface Finding {
  tick: number;
  title: string;
  lines: string[];
}

interface Bucket {
  time: string;
  night: boolean;
  lit: Rgb | null;
  false_time: boolean;
  streaming: number;
  notable: number;
  rejected: number;
  mark: [number, string] | null;
}

interface Survey {
  first: number;
  next: number;
  done: boolean;
  error: string | null;
  bucket_ticks: number;
  buckets: Bucket[];
  kinds: Table<{ count: number; streaming: boolean; full_at: Position | null }>;
  divergence: Finding | null;
  failures: Finding[];
  failed: number;
}

interface Progress {
  surveys: Survey[];
  compared: boolean;
  parting: Finding | null;
}

interface Entry {
  at: Position;
  kind: string;
  text: string;
  who: number[];
}
interface Filter {
  kind: string;
  who: number | null;
  text: string;
}
interface Search extends Filter {
  from: Position;
  backward: boolean;
}
interface Page {
  entries: Entry[];
  next: Position | null;
}

/** Where the data comes from: the server, or the file itself. A run is named by its index. */
interface Source {
  outline: Outline;
  offline: boolean;
  /** 1 unless ticks were thinned out. */
  stride: number;
  /** The nearest tick that it has: the first from `tick` on in a direction, if there is one. */
  snap(tick: number, direction: number): number;
  progress(): Promise<Progress>;
  /** `ticks` are in rising order. */
  frames(run: number, ticks: number[]): Promise<Frame[]>;
  /** A hint that the ticks after this one, `step` apart, will be wanted soon. */
  readAhead(run: number, tick: number, step: number): void;
  /** For a question that its frame has no answer to. */
  why(run: number, tick: number, question: string): Promise<Answer | undefined>;
  events(run: number, search: Search): Promise<Page>;
}

type Layer = "players" | "vehicles" | "pickups" | "units";
interface Target {
  layer: Layer;
  id: number;
}

/** One run at the playhead, or at its nearer end, and the view that its changes are counted from. */
interface Shot extends Frame {
  before: View;
}

interface State {
  /** Where the playhead is. The shots follow it as soon as they have loaded. */
  wanted: number;
  tick: number;
  shots: Shot[];
  playing: boolean;
  speed: number;
  progress: Progress | null;
  /** The run that the sidebar is about. */
  run: number;
  tab: string;
  /** The key of the scene that the user chose. */
  scene: string | null;
  /** The side through whose eyes units are seen. */
  side: number | null;
  selected: Target | null;
  pointed: Target | null;
  error: string | null;
}
