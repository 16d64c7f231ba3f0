// A view is all that decides what a page shows, and the address holds it:
// #/run, #/second or #/compare, then /STREAM/STEP/TAB for an episode, then ?OPTION=VALUE&….
"use strict";

const TABS = { thinking: "Thinking", code: "world_model.py", notes: "notes.md" };
const SORT_ORDER = /^-?[a-z][a-z\d-]*$/;
const OPTIONS = {
  sort: SORT_ORDER, levels: SORT_ORDER, arms: SORT_ORDER, pairs: SORT_ORDER,
  revision: /^[1-9]\d*$/, show: /^(whole|changes)$/, frame: /^\d+$/,
};

function addressOf(view) {
  const { comparing, side, stream, step, tab } = view;
  const name = stream && encodeURIComponent(stream).replaceAll("%40", "@");
  const parts = [comparing ? "compare" : side ? "second" : "run", name, step, step != null && tab];
  const options = Object.keys(OPTIONS).flatMap((option) => (view[option] == null ? [] : `${option}=${view[option]}`));
  return `#/${parts.filter((part) => part || part === 0).join("/")}${options.length ? "?" : ""}${options.join("&")}`;
}

// Throws an error that says what is wrong with the address.
function readAddress(address, runs) {
  const refuse = (cause) => {
    throw new Error(`The address ${address} cannot be opened: ${cause}.`);
  };
  const [path, query] = address.split("?");
  const [place, name, step, tab = "thinking", ...extra] = path.replace(/^#\/?/, "").replace(/\/+$/, "").split("/");
  if (!["", "run", "second", "compare"].includes(place) || extra.length || (name != null && !["run", "second"].includes(place))) {
    refuse("an address is #/run, #/second or #/compare, or #/run/GAME/STEP/TAB for an episode");
  }
  if (runs.length < 2 && ["second", "compare"].includes(place)) {
    refuse("there is no second run. Start the viewer with --compare RUN2 to have one");
  }
  const view = { comparing: place === "compare" || (!place && runs.length > 1), side: Number(place === "second") };
  for (const [option, value] of new URLSearchParams(query)) {
    if (!Object.hasOwn(OPTIONS, option)) refuse(`there is no option "${option}"`);
    if (!OPTIONS[option].test(value)) refuse(`${option} cannot be "${value}"`);
    view[option] = /^\d+$/.test(value) ? Number(value) : value;
  }
  if (name == null) return view;
  if (step != null && !/^(\d+|latest)$/.test(step)) refuse(`a step is a number or "latest", not "${step}"`);
  if (!Object.hasOwn(TABS, tab)) refuse(`the tabs are ${Object.keys(TABS).join(", ")}`);
  let game;
  try {
    game = decodeURIComponent(name);
  } catch {
    refuse("the game's name has a stray % sign");
  }
  const stream = findStream(game, runs[view.side].streams) ?? refuse(`this run has no episode ${game}`);
  return { ...view, stream, tab, step: step == null || step === "latest" ? step : Number(step) };
}

function gameOf(stream) {
  return stream.slice(0, stream.lastIndexOf("@"));
}

// A game's id, or a beginning that only one id has, stands for the game's latest attempt.
function findStream(name, streams) {
  if (streams.includes(name)) return name;
  const begun = streams.filter((stream) => name && gameOf(stream).toLowerCase().startsWith(name.toLowerCase()));
  const alone = new Set(begun.map(gameOf)).size === 1;
  return begun.findLast((stream) => alone || gameOf(stream) === name);
}
