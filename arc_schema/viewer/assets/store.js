// An episode's documents, fetched when needed and kept until the log changes them.
"use strict";

const SIDE = 64;
const CELLS = SIDE * SIDE;
const INFLATED_CHUNKS = 24;
const PREFETCHED_CHUNKS = 64;

async function inflate(base64) {
  const packed = Uint8Array.from(atob(base64), (character) => character.charCodeAt(0));
  const stream = new Response(packed).body.pipeThrough(new DecompressionStream("deflate"));
  return new Int8Array(await new Response(stream).arrayBuffer());
}

class EpisodeStore {
  constructor(side, number) {
    this.prefix = `${side}/${number}`;
    this.documents = new Map();
    this.inflated = new Map();
  }

  async refresh() {
    const outline = await load(`${this.prefix}/outline`);
    // Replies may overtake each other.
    if (!(outline.version < this.outline?.version)) this.outline = outline;
  }

  get inProgress() {
    return LIVE && this.outline.status === "in progress";
  }

  get lastStep() {
    return Math.max(0, this.outline.step_actions.length - 1);
  }

  chunkOf(step) {
    return Math.floor(step / this.outline.chunk);
  }

  // A revision never changes, so it needs no stamp.
  part(name, number, stamp) {
    const key = `${name}/${number}`;
    const kept = this.documents.get(key);
    if (kept && kept.stamp === stamp) return kept.document;
    const document = load(`${this.prefix}/${key}`);
    this.documents.set(key, { stamp, document });
    document.catch(() => this.documents.delete(key));
    return document;
  }

  chunk(name, number) {
    return this.part(name, number, this.outline.stamps[number]);
  }

  async moment(step) {
    return (await this.chunk("moments", this.chunkOf(step)))[step];
  }

  // {frames, verdict}: a step's animation, which is empty where the frame was lost.
  async step(step) {
    const chunk = await this.chunk("frames", this.chunkOf(step));
    const inflating = this.inflated.get(chunk) ?? inflate(chunk.cells);
    this.inflated.delete(chunk);
    this.inflated.set(chunk, inflating);
    if (this.inflated.size > INFLATED_CHUNKS) this.inflated.delete(this.inflated.keys().next().value);
    const cells = await inflating;
    const offset = step % this.outline.chunk;
    const start = sum(chunk.sizes.slice(0, offset), Number);
    const frames = Array.from({ length: (chunk.sizes[offset] ?? 0) / CELLS }, (_, index) =>
      cells.subarray(start + index * CELLS, start + (index + 1) * CELLS));
    return { frames, verdict: chunk.verdicts[step] };
  }

  // Fetches the frames around a step, nearest first, so that scrubbing does not wait for them.
  async prefetch(step) {
    const distance = (chunk) => Math.abs(chunk - this.chunkOf(step));
    const chunks = Object.keys(this.outline.stamps).map(Number);
    chunks.sort((a, b) => distance(a) - distance(b));
    for (const chunk of chunks.slice(0, PREFETCHED_CHUNKS)) {
      if (this.closed) return;
      await this.chunk("frames", chunk);
    }
  }
}
