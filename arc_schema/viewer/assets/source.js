// Reads documents from the server. Static pages have source-static.js in this file's place.
"use strict";

const LIVE = true;
// A connection can die without being closed, and then no reply ever comes.
const REPLY_MILLISECONDS = 20000;

async function load(name, folder = "") {
  const down = () => Promise.reject(new ServerDown());
  const reply = await fetch(`${folder}data/${name}.json`, { signal: AbortSignal.timeout(REPLY_MILLISECONDS) }).catch(down);
  if (reply.status === 403) throw new Error("The viewer was started again: open the new address that it printed.");
  if (reply.status === 404 && name === "index") throw new Error("The run is no longer in its folder.");
  if (!reply.ok) throw new Error(`The server answered ${reply.status} for ${name}.`);
  return reply.json().catch(down);
}
