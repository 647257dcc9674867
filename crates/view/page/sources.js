// Fetches frames, from a bag or from a running simulation. Each source has a `scene`, and its
// `framesUpTo` gives the frames of the last moments, the latest last.

// How long a contact stays drawn: long enough to see a bounce that took a millisecond.
const CONTACT_LINGER_S = 0.25;
const KEPT_BLOCKS = 16;

export async function fetchJson(path) {
  const response = await fetch(path);
  if (!response.ok) throw new Error((await response.text()) || response.statusText);
  return response.json();
}

// Returns the index of the last item whose time is not after `time`, or -1.
export function lastAtOrBefore(items, time, timeOf) {
  let low = 0;
  let high = items.length;
  while (low < high) {
    const middle = (low + high) >> 1;
    if (timeOf(items[middle]) <= time + 1e-9) low = middle + 1;
    else high = middle;
  }
  return low - 1;
}

export class Replay {
  #blocks = new Map();
  #loading = new Set();

  constructor(scene, onChange, onError) {
    Object.assign(this, { scene, onChange, onError });
  }

  // Returns the recent frames, or null while their block is being fetched.
  framesUpTo(time) {
    const starts = this.scene.replay.block_starts_s;
    const number = Math.max(0, lastAtOrBefore(starts, time, (start) => start));
    const frames = this.#block(number);
    if (!frames) return null;
    if (number + 1 < starts.length) this.#block(number + 1);
    const upToNow = frames.slice(0, Math.max(0, lastAtOrBefore(frames, time, (frame) => frame.time_s)) + 1);
    return recent([...(this.#blocks.get(number - 1) ?? []), ...upToNow]);
  }

  #block(number) {
    // While scrubbing, most blocks are passed before they could arrive.
    if (!this.#blocks.has(number) && !this.#loading.has(number) && this.#loading.size < 2) this.#load(number);
    return this.#blocks.get(number);
  }

  async #load(number) {
    this.#loading.add(number);
    try {
      this.#blocks.set(number, await fetchJson(`blocks/${number}`));
    } catch (error) {
      this.#blocks.set(number, []);
      this.onError(error);
    }
    this.#loading.delete(number);
    if (this.#blocks.size > KEPT_BLOCKS) this.#blocks.delete(this.#blocks.keys().next().value);
    this.onChange();
  }
}

export class Live {
  state = "Waiting for a simulation";
  #frames = [];
  #update = {};
  #isFetching = false;

  constructor(scene, onChange, onError) {
    Object.assign(this, { scene, onChange, onError });
    const events = new EventSource("news");
    events.onmessage = (event) => {
      this.#update = JSON.parse(event.data);
      if (this.#update.is_over) events.close();
      this.#applyUpdate();
    };
    events.onerror = () => {
      events.close();
      this.state = "The connection was lost";
      onChange();
    };
  }

  framesUpTo() {
    return this.#frames;
  }

  #applyUpdate() {
    const { scene = 0, frame, is_over } = this.#update;
    if (is_over) this.state = "The simulation has ended";
    else if (frame) this.state = "Live";
    if (scene > this.scene.live.scene && !is_over) this.#fetchScene();
    else if (frame && scene === this.scene.live.scene) this.#frames = recent([...this.#frames, frame]);
    this.onChange();
  }

  async #fetchScene() {
    if (this.#isFetching) return;
    this.#isFetching = true;
    try {
      this.scene = await fetchJson("scene");
    } catch (error) {
      return this.onError(error);
    }
    this.#frames = [];
    this.#isFetching = false;
    this.#applyUpdate();
  }
}

function recent(frames) {
  return frames.filter((frame) => frame.time_s >= frames.at(-1).time_s - CONTACT_LINGER_S).slice(-64);
}
