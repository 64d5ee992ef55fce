// The gallery under `watch`: it fetches the state, and again whenever the server says that it has changed.
import { drawActions } from "./actions.js";
import { drawActivity } from "./activity.js";
import { go } from "./address.js";
import { call } from "./api.js";
import { loadCommands, startComposer } from "./composer.js";
import { toast } from "./dom.js";
import { drawGallery, encodePath } from "./gallery.js";
import { sourcesMayHaveChanged } from "./picker.js";
import { drawQuestions } from "./questions.js";
import { drawStatus } from "./status.js";

const RETRY_MS = 1000;
const awaited = new Set(); // the ids of artifacts that were asked for here
const revisions = new Map(); // by artifact, how often it has been announced
let connections = 0; // what changed between two of them was never announced
let server = null; // what /api/state last gave
let progress = null;
let connected = true;
let fetching = false;
let fetchAgain = false;

const controls = {
  attachment: ({ id, file }) => `/api/artifacts/${id}/files/${encodePath(file)}`,
  revision: ({ id }) => `${server.connection}.${revisions.get(id)}`,
  run: (recipe, download = false) => call("run", { recipe, download }).catch((error) => toast(error.message)),
};

// The recipes as last built, with what is happening to each now. One that was just asked for has no build yet.
function liveView({ state, unsaved, writing, building, questions }) {
  const unbuilt = unsaved.filter(({ recipe }) => !state.recipes.some((each) => each.name === recipe));
  const blank = ({ recipe }) => ({ name: recipe, queued: true, artifacts: [], sessions: [], notices: [] });
  const recipes = [...state.recipes, ...unbuilt.map(blank)].map((recipe) => ({
    ...recipe,
    writing: writing.includes(recipe.name),
    asking: questions.some((each) => each.recipe === recipe.name),
    making: building.filter((each) => each.recipe === recipe.name).map((each) => each.kind),
  }));
  return { ...state, recipes };
}

function drawLive() {
  if (!server) return;
  const view = liveView(server);
  const recipe = drawGallery(view, { ...controls, prefix: server.preview });
  drawQuestions(server.questions, recipe);
  drawActivity(server.activity, recipe);
  drawActions(recipe, server.unsaved);
  drawStatus(view, progress, connected);
}

// A new artifact opens by itself if it was asked for: here, or by a program that calls the API.
function openArrivals(before, { state, unsaved }) {
  const known = new Set(before.state.recipes.flatMap((recipe) => recipe.artifacts.map((each) => each.id)));
  for (const { name, artifacts } of state.recipes) {
    const asked = unsaved.some((each) => each.recipe === name);
    const arrival = artifacts.find((each) => !known.has(each.id) && (awaited.delete(each.id) || asked));
    if (arrival) go(name, arrival.kind);
  }
}

// One request at a time, so that an old answer cannot overtake a new one.
async function refresh() {
  fetchAgain = fetching;
  if (fetching) return;
  fetching = true;
  const connection = connections;
  const latest = await call("state").catch(() => null);
  fetching = false;
  if (latest) {
    if (server) openArrivals(server, latest);
    server = { ...latest, connection };
    drawLive();
  }
  if (fetchAgain) refresh();
}

const HANDLERS = {
  hello() {
    connected = true;
    connections++;
    progress = null;
    sourcesMayHaveChanged();
    loadCommands().catch(() => {}); // the stream is about to fail too, and will say so
    refresh();
  },
  state: refresh,
  artifact_created({ id }) {
    revisions.set(id, (revisions.get(id) ?? 0) + 1);
    drawLive();
  },
  build_finished() {
    progress = null;
    sourcesMayHaveChanged();
    refresh();
  },
  activity(step) {
    server?.activity.push(step);
    fetchAgain ||= fetching;
    drawLive();
  },
  progress(step) {
    progress = step.done < step.total ? step : null;
    drawLive();
  },
};

function listen() {
  const events = new EventSource("/api/events");
  for (const [name, handle] of Object.entries(HANDLERS))
    events.addEventListener(name, ({ data }) => handle(JSON.parse(data)));
  events.onerror = () => {
    events.close();
    connected = false;
    drawLive();
    setTimeout(listen, RETRY_MS);
  };
}

startComposer(async ({ recipe, items }) => {
  for (const { id } of items) awaited.add(id);
  await refresh();
  go(recipe, items[0]?.kind);
});
addEventListener("hashchange", drawLive);
listen();
