// The C library as a WebAssembly module: loading it, and passing values in and out of its memory.

const STATUSES = ["null", "invalid", "unsuited", "file", "diverged", "panic"] as const;

/** Why a call failed. */
export type Status = (typeof STATUSES)[number];

/** A call failed. Its message says why. */
export class DaystepError extends Error {
  override name = "DaystepError";
  readonly status: Status;

  constructor(status: Status, message: string) {
    super(message);
    this.status = status;
  }
}

/** Text and bytes are copied into the module for the call. Bytes become two arguments: where, and how many. */
export type Argument = number | bigint | string | Uint8Array;

/** How one of daystep.h's structs is read. */
export interface Struct<T> {
  size: number;
  read(memory: DataView, at: number): T;
}

type Exported = (...args: (number | bigint)[]) => number;

/** Where the module writes a pointer and a count, or a struct. None is larger. */
const OUT_BYTES = 128;

const [encoder, decoder] = [new TextEncoder(), new TextDecoder()];

let loading: Promise<void> | undefined;
let loaded: Library | undefined;

/**
 * Loads the WebAssembly module, once. Await it before making a world. `source` is where daystep.wasm is, or its
 * bytes, for when it does not lie beside this file.
 */
export function init(source: URL | string | BufferSource | WebAssembly.Module = defaultSource()): Promise<void> {
  loading ??= instantiate(source).then(
    (instance) => {
      loaded = new Library(instance.exports);
    },
    (error) => {
      loading = undefined;
      throw error;
    },
  );
  return loading;
}

const defaultSource = () => new URL("./daystep.wasm", import.meta.url);

async function instantiate(source: URL | string | BufferSource | WebAssembly.Module): Promise<WebAssembly.Instance> {
  const bytes = source instanceof URL || typeof source === "string" ? await download(source) : source;
  return WebAssembly.instantiate(bytes instanceof WebAssembly.Module ? bytes : await WebAssembly.compile(bytes));
}

async function download(address: URL | string): Promise<BufferSource> {
  if (String(address).startsWith("file:") && globalThis.process?.versions?.node) {
    // An `import` of this would trouble every bundler.
    return process.getBuiltinModule("node:fs").readFileSync(new URL(address));
  }
  const response = await fetch(address);
  if (!response.ok) throw new Error(`cannot load ${address}: status ${response.status}`);
  return response.arrayBuffer();
}

export function library(): Library {
  if (!loaded) throw new DaystepError("unsuited", "await init() before making a world");
  return loaded;
}

export class Library {
  readonly #exports: WebAssembly.Exports;
  readonly #out: number;
  #view: DataView;
  #trap: DaystepError | undefined;

  constructor(exports: WebAssembly.Exports) {
    this.#exports = exports;
    this.#view = new DataView(this.#buffer);
    this.#out = this.#raw("daystep_allocate", OUT_BYTES);
  }

  /** Calls a function that gives nothing but its status. */
  call(name: string, ...args: Argument[]): void {
    const lent: number[] = [];
    const lend = (bytes: Uint8Array) => {
      const at = this.#raw("daystep_allocate", bytes.length);
      lent.push(at);
      new Uint8Array(this.#buffer, at).set(bytes);
      return at;
    };
    try {
      const numbers: (number | bigint)[] = [];
      for (const arg of args) {
        if (typeof arg === "string") numbers.push(lend(encode(arg)));
        else if (typeof arg === "object") numbers.push(lend(arg), arg.length);
        else numbers.push(arg);
      }
      const status = this.#raw(name, ...numbers);
      if (status) throw new DaystepError(STATUSES[status - 1], this.#decode(this.#raw("daystep_error")));
    } finally {
      for (const at of lent) this.release("daystep_free", at);
    }
  }

  /** Calls a function whose last two arguments are an array of `count` structs, which `write` fills in. */
  callWithArray(
    name: string,
    args: Argument[],
    count: number,
    size: number,
    write: (memory: DataView, at: number) => void,
  ): void {
    const at = this.#raw("daystep_allocate", count * size);
    try {
      write(this.#memory, at);
      this.call(name, ...args, at, count);
    } finally {
      this.release("daystep_free", at);
    }
  }

  /** Calls a function that fills in a struct. */
  struct<T>(struct: Struct<T>, name: string, ...args: Argument[]): T {
    this.call(name, ...args, this.#out);
    return struct.read(this.#memory, this.#out);
  }

  /** Calls a function that gives a pointer, which the caller must release. */
  pointer(name: string, ...args: Argument[]): number {
    this.call(name, ...args, this.#out);
    return this.#memory.getUint32(this.#out, true);
  }

  text(name: string, ...args: Argument[]): string {
    return this.#take(this.pointer(name, ...args), (at) => this.#decode(at));
  }

  bytes(name: string, ...args: Argument[]): Uint8Array<ArrayBuffer> {
    return this.#counted(name, args, (at, count) => new Uint8Array(this.#buffer, at, count).slice());
  }

  array<T>(struct: Struct<T>, name: string, ...args: Argument[]): T[] {
    return this.#counted(name, args, (at, count) => {
      const [memory, items] = [this.#memory, [] as T[]];
      for (let index = 0; index < count; index++) items.push(struct.read(memory, at + index * struct.size));
      return items;
    });
  }

  release(name: "daystep_free" | "daystep_world_free", at: number): void {
    if (!this.#trap) this.#raw(name, at);
  }

  #counted<T>(name: string, args: Argument[], read: (at: number, count: number) => T): T {
    this.call(name, ...args, this.#out, this.#out + 4);
    const word = (offset: number) => this.#memory.getUint32(this.#out + offset, true);
    return this.#take(word(0), (at) => read(at, word(4)));
  }

  #take<T>(at: number, read: (at: number) => T): T {
    try {
      return read(at);
    } finally {
      this.release("daystep_free", at);
    }
  }

  #decode(at: number): string {
    const bytes = new Uint8Array(this.#buffer, at);
    return decoder.decode(bytes.subarray(0, bytes.indexOf(0)));
  }

  /** WebAssembly cannot unwind, so a panic or a lack of memory leaves the whole module unusable. */
  #raw(name: string, ...args: (number | bigint)[]): number {
    if (this.#trap) throw this.#trap;
    try {
      return (this.#exports[name] as Exported)(...args) >>> 0;
    } catch (error) {
      this.#trap = new DaystepError("panic", `daystep has run out of memory, or has a bug: ${error}`);
      throw this.#trap;
    }
  }

  get #buffer(): ArrayBuffer {
    return (this.#exports.memory as WebAssembly.Memory).buffer;
  }

  /** Growing the memory ends every view of it. */
  get #memory(): DataView {
    if (this.#view.buffer !== this.#buffer) this.#view = new DataView(this.#buffer);
    return this.#view;
  }
}

function encode(text: string): Uint8Array {
  if (text.includes("\0")) throw new DaystepError("invalid", "text cannot hold a zero character");
  return encoder.encode(text);
}
