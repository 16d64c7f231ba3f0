// A view is all that decides what a page shows, and the address holds it:
// #/run, #/second or #/compare, then /STREAM/STEP/TAB for an episode, then ?OPTION=VALUE&….
// Two plays of one game are side by side at #/beside/GAME.
"use strict";

const TABS = { thinking: "Thinking", code: "world_model.py", notes: "notes.md", helpers: "helpers.py" };
const SORT_ORDER = /^-?[a-z][a-z\d-]*$/;
const OPTIONS = {
  sort: SORT_ORDER, levels: SORT_ORDER, arms: SORT_ORDER, pairs: SORT_ORDER, splits: SORT_ORDER,
  revision: /^[1-9]\d*$/, show: /^(whole|changes)$/, frame: /^\d+$/, letters: /^on$/,
  left: /.\/\d+$/, right: /.\/\d+$/, steps: /^\d+,\d+$/,
};

function escaped(text) {
  return encodeURIComponent(text).replaceAll("%40", "@").replaceAll("%2C", ",");
}

function addressOf(view) {
  const { comparing, game, side, stream, step, tab } = view;
  const place = game ? "beside" : comparing ? "compare" : side ? "second" : "run";
  const parts = [place, escaped(game ?? stream ?? ""), step, step != null && tab];
  const options = Object.keys(OPTIONS).flatMap((option) => (view[option] == null ? [] : `${option}=${escaped(view[option])}`));
  return `#/${parts.filter((part) => part || part === 0).join("/")}${options.length ? "?" : ""}${options.join("&")}`;
}

// Throws an error that says what is wrong with the address.
function readAddress(address, { runs, experiment }) {
  const refuse = (cause) => {
    throw new Error(`The address ${address} cannot be opened: ${cause}.`);
  };
  const [path, query] = address.split("?");
  const [place, name, step, tab = "thinking", ...extra] = path.replace(/^#\/?/, "").replace(/\/+$/, "").split("/");
  const places = name == null ? ["", "run", "second", "compare"] : step == null ? ["run", "second", "beside"] : ["run", "second"];
  if (!places.includes(place) || extra.length) {
    refuse("an address is #/run, #/second, #/compare or #/beside/GAME, or #/run/GAME/STEP/TAB for an episode");
  }
  if (runs.length < 2 && ["second", "compare", !experiment && "beside"].includes(place)) {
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
  if (place === "beside") return { ...view, game };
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
