// Opens the page that the address names, and keeps it up to date with the log.
// A page has an `element` and a `title`. `load(index)` reads its documents and `show(view)` draws it.
// To open quickly, `load(index, view)` may read only what that view needs, and `loadLate()` the rest.
"use strict";

class ServerDown extends Error {}

const POLL_MILLISECONDS = 1000;
const main = document.getElementById("page");
const viewHistory = new ViewHistory();
let index, view, page;
// `opening` is the work of opening an address, and `opened` says that it succeeded.
// `behind` says that a request was lost, so that the page may lack something.
let opening, openings = 0, opened = false, behind = false;

function createPage(wanted) {
  if (wanted.game) return new BesidePage(wanted);
  if (index.experiment) return new ExperimentPage();
  if (wanted.comparing) return new ComparePage();
  return wanted.stream ? new EpisodePage(wanted, index) : new OverviewPage(wanted);
}

function openAddress() {
  viewHistory.leave();
  page?.pause?.();
  opened = false;
  const number = (openings += 1);
  const isCurrent = () => number === openings;
  return (opening = route(isCurrent).catch((error) => isCurrent() && showFailure(error)));
}

function keyOf({ comparing, game, side, stream }) {
  return JSON.stringify([comparing, game, side, stream]);
}

async function route(isCurrent) {
  // A link within the page needs no request. Any other may lead to an episode newer than the index.
  const within = page && location.hash.split(/[/?]/, 3).join() === addressOf(view).split(/[/?]/, 3).join();
  if (!within && (LIVE || !index)) index = await load("index");
  showHeader();
  let wanted = readAddress(location.hash, index);
  const next = page && keyOf(wanted) === keyOf(view) ? page : createPage(wanted);
  if (next !== page || next.lacks?.(wanted)) await next.load(index, wanted);
  if (!isCurrent()) return;
  wanted = next.resolve?.(wanted) ?? wanted;
  if (next === page) view = wanted;
  await next.show(wanted);
  if (!isCurrent()) return;
  if (next !== page) {
    page?.close?.();
    main.replaceChildren(next.element);
    scrollTo(0, 0);
    [view, page] = [wanted, next];
  }
  opened = true;
  document.title = `${page.title} · arc-schema`;
  showHeader();
  viewHistory.arrive();
  showLate(page).catch(showFailure);
}

async function showLate(shown) {
  await shown.loadLate();
  if (opened && shown === page) await page.show(view);
}

// Controls change the view through this, so that the address always holds it.
async function changeView(changes, ...how) {
  view = { ...view, ...changes };
  viewHistory.rewrite(addressOf(view));
  try {
    await page.show(view, ...how);
  } catch (error) {
    showFailure(error);
  }
}

function showHeader() {
  const link = (place, name) => h("a", {
    href: addressOf(place), "aria-current": opened && addressOf(place) === addressOf(view).split("?")[0] && "page",
  }, name);
  const [first, second] = index.runs;
  fill(document.getElementById("runs"), second
    ? [link({ comparing: true }, "Comparison"), link({ side: 0 }, `A: ${first.name}`), link({ side: 1 }, `B: ${second.name}`)]
    : [index.part_of && h("a", { href: "../../index.html" }, index.part_of), link({ side: 0 }, "Overview")]);
  const newest = Math.max(...index.runs.map((run) => run.time));
  const live = LIVE && !behind && index.runs.some((run) => run.live);
  const lastEvent = newest ? `last event ${age(Date.now() / 1000 - newest)} ago` : "no events yet";
  const freshness = document.getElementById("freshness");
  freshness.className = live ? "live" : "muted";
  fill(freshness, !LIVE ? "Snapshot" : behind ? "No connection" : `${live ? "Live" : "Not running"}, ${lastEvent}`);
  document.getElementById("outage").hidden = !behind;
}

function showFailure(error) {
  page?.pause?.();
  if (error instanceof ServerDown) {
    // What is on the page is still worth reading.
    behind = true;
    document.getElementById("outage").hidden = false;
    if (index) showHeader();
    return;
  }
  page?.close?.();
  [page, opened] = [null, false];
  document.title = "arc-schema";
  main.replaceChildren(h("p.empty", { role: "alert" }, error.message, " ", h("a", { href: "#/run" }, "Overview")));
}

async function catchUp() {
  await opening;
  if (!opened) await openAddress();
  const updated = page;
  await updated?.load(index);
  if (!opened || updated !== page) return;
  await page.show(view);
  showLate(updated).catch(showFailure);
}

async function poll() {
  let shown = JSON.stringify(index);
  for (let busy = 0; ;) {
    // A large overview is slow to make, and must leave the machine to the run.
    await new Promise((resolve) => setTimeout(resolve, POLL_MILLISECONDS + 3 * busy));
    const [began, before] = [performance.now(), index];
    try {
      index = await load("index");
      // A folder that was played anew holds another run.
      if (before?.runs.some((run, side) => run.identity !== index.runs[side]?.identity)) location.reload();
      const latest = JSON.stringify(index);
      if ((behind || latest !== shown) && !document.hidden) {
        [behind, shown] = [false, latest];
        await catchUp();
      }
      showHeader();
    } catch (error) {
      showFailure(error);
    }
    busy = behind ? 0 : Math.min(performance.now() - began, 5000);
  }
}

addEventListener("hashchange", openAddress);
addEventListener("keydown", (event) => page?.press?.(event));
document.addEventListener("selectionchange", () => getSelection().isCollapsed || page?.stopFollowing?.());
openAddress().then(() => LIVE && poll());
