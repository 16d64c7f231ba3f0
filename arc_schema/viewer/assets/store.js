// An episode's documents, fetched when needed and kept until the log changes them.
"use strict";

const INFLATED_CHUNKS = 24;
const PREFETCHED_CHUNKS = 400;

function inflate(base64) {
  const packed = Uint8Array.from(atob(base64), (character) => character.charCodeAt(0));
  return new Response(new Response(packed).body.pipeThrough(new DecompressionStream("deflate"))).arrayBuffer();
}

async function predictedGrid(predicted) {
  return { ...predicted, cells: new Int16Array(await inflate(predicted.cells)) };
}

class EpisodeStore {
  // `folder` holds the pages of the episode's run, if those are not this page's own.
  constructor(side, number, folder = "") {
    Object.assign(this, { folder, prefix: `${side}/${number}`, name: `${folder}${side}/${number}` });
    this.documents = new Map();
    this.inflated = new Map();
  }

  // With a `step`, the outline of a long episode may be partial, and end a little after that step.
  async refresh(step) {
    const name = LIVE && step != null ? `opening/${step}` : "outline";
    const outline = await load(`${this.prefix}/${name}`, this.folder);
    // Replies may overtake each other.
    if (!(outline.version < this.outline?.version)) this.outline = outline;
  }

  async refreshSplit() {
    this.split = (await loadInSlices(this, `${this.prefix}/split`, this.folder)) ?? this.split;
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

  // A revision never changes, so it needs no stamp. A document that is pending is asked for again.
  part(name, number, stamp) {
    const key = `${name}/${number}`;
    const kept = this.documents.get(key);
    if (kept && kept.stamp === stamp) return kept.document;
    const document = load(`${this.prefix}/${key}`, this.folder);
    const forget = () => this.documents.delete(key);
    this.documents.set(key, { stamp, document });
    document.then(({ pending }) => pending && forget(), forget);
    return document;
  }

  chunk(name, number) {
    return this.part(name, number, this.outline.stamps[number]);
  }

  unpacked(chunk, field) {
    const inflating = this.inflated.get(chunk) ?? inflate(chunk[field]);
    this.inflated.delete(chunk);
    this.inflated.set(chunk, inflating);
    if (this.inflated.size > INFLATED_CHUNKS) this.inflated.delete(this.inflated.keys().next().value);
    return inflating;
  }

  async moment(step) {
    return (await this.chunk("moments", this.chunkOf(step)))[step];
  }

  // The commit whose queue played a step. `last` is the last step that it has played.
  commitOf(step) {
    const { commits } = this.outline;
    const index = commits.findLastIndex((commit) => commit.step < step);
    const commit = commits[index];
    const last = commits[index + 1]?.step ?? this.lastStep;
    return commit && step - commit.step <= commit.actions.length ? { ...commit, index, last } : null;
  }

  // What the player was told about a step, if anything yet.
  async answerTo(step) {
    const commit = this.commitOf(step);
    const call = commit && (await this.moment(commit.step)).find(({ answer }) => answer?.step >= step);
    return call && { ...call.answer, first: commit.step + 1 };
  }

  // `frames` is a step's animation, which is empty where the frame was lost.
  async step(step) {
    const chunk = await this.chunk("frames", this.chunkOf(step));
    const buffer = await this.unpacked(chunk, "cells");
    const offset = step % this.outline.chunk;
    const start = sum(chunk.shapes.slice(0, offset), ([length, height, width]) => length * height * width);
    const [length, height, width] = chunk.shapes[offset] ?? [0];
    const frames = Array.from({ length }, (_, index) =>
      ({ width, height, cells: new Uint8Array(buffer, start + index * height * width, height * width) }));
    return { frames, verdict: chunk.verdicts[step], signals: chunk.signals[step] };
  }

  // A step's board of letters, if it has one. While the server is still reading, it is `pending`.
  async board(step) {
    const chunk = await this.chunk("letters", this.chunkOf(step));
    if (chunk.pending) return chunk;
    const offset = step % this.outline.chunk;
    if (!chunk.boards[offset]) return null;
    const { lattice, size, tiles } = chunk.boards[offset];
    const start = sum(chunk.boards.slice(0, offset), (board) => board?.size ?? 0);
    const values = new Int32Array(await this.unpacked(chunk, "places")).subarray(start, start + size);
    const places = Array.from({ length: size / 3 }, (_, index) =>
      ({ column: values[3 * index], row: values[3 * index + 1], look: chunk.looks[values[3 * index + 2]] }));
    const known = chunk.firsts.filter((look) => look.born <= step && look.tiles.join() === tiles.join());
    return { lattice, places, known };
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
