// The player: which game, whose view and which frame, and the controls that change them.

// How long each kind of frame is held, in milliseconds at normal speed.
const HOLDS = {
  move: 260, vent: 900, task: 220, fake: 220, wait: 150, kill: 1700, report: 1700, button: 1700, vote: 650, eject: 3200,
};
const ROUTINE = ["move", "task", "fake", "wait", "unparsed"];
const LANDMARKS = { kill: "✕", report: "!", button: "!" };

async function unpack(packed) {
  const bytes = Uint8Array.from(atob(packed), (c) => c.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
}

/** Gives each frame its whole scene, and `meeting`: the frame that called the meeting under way, or null. */
function unfold(track) {
  let before = { meeting: null };
  track.frames = track.frames.map(({ cue: [step, kind, player, room, target], ...frame }, index) => {
    const { where, bodies, gone, tasks } = before;
    const ongoing = ["gather", "end"].includes(kind) ? null : before.meeting;
    const meeting = ["report", "button"].includes(kind) ? index : ongoing;
    return (before = { where, bodies, gone, tasks, step, kind, player, room, target, meeting, ...frame });
  });
}

const data = JSON.parse(byId("data").textContent);
const statements = await unpack(data.statements);
const statementAt = new Map(statements.map((statement) => [`${statement.game}/${statement.event}`, statement]));
const state = { game: -1, view: "", map: null, track: null, index: 0, run: null, opening: null };
const speed = () => Number(byId("speed").value);

async function replay(game) {
  const unpacked = await unpack(data.games[game].replay);
  [unpacked.truth, ...Object.values(unpacked.views)].forEach(unfold);
  return unpacked;
}

/** Shows a game through a player's eyes, or whole if `view` is empty, as it stood after the event `at`. */
async function open(game, view, at) {
  pause();
  const opening = (state.opening = replay(game));
  const { players, truth, views } = await opening;
  if (state.opening !== opening) return;
  const changed = game !== state.game;
  view = players.includes(view) ? view : "";
  Object.assign(state, { game, view, map: data.maps[data.games[game].map], track: view ? views[view] : truth });
  byId("game").value = game;
  const eyes = players.map((name) => new Option(`${name}'s view`, name));
  byId("view").replaceChildren(new Option("Whole truth", ""), ...eyes);
  byId("view").value = view;
  byId("browser").hidden = Boolean(view);
  byId("spoilers").hidden = !view;
  byId("said").textContent = view ? `What ${view} has seen` : "Statements";
  byId("memory").replaceChildren();
  drawMap(state.map);
  castPlayers(players, state.track.roles);
  drawTimeline();
  seek(state.track.frames.findLastIndex((frame) => frame.at <= at));
  if (changed) refreshStatements();
}

function drawTimeline() {
  const { frames } = state.track;
  const percent = (count) => `${(100 * count) / (frames.length - 1)}%`;
  const marks = frames.flatMap(({ kind, caption, step }, index) => {
    if (!(kind in LANDMARKS)) return [];
    const mark = action(`landmark ${kind}`, () => seek(index), LANDMARKS[kind]);
    mark.title = mark.ariaLabel = `Step ${step}: ${caption}`;
    mark.style.left = percent(index);
    if (kind === "kill") return [mark];
    const band = element("i", "band");
    const last = frames.findLastIndex(({ meeting }) => meeting === index);
    Object.assign(band.style, { left: percent(index), width: percent(last - index) });
    return [band, mark];
  });
  byId("marks").replaceChildren(...marks);
  byId("time").max = frames.length - 1;
}

function whatNext() {
  if (state.view) return action("", reveal, "Show the whole truth");
  const next = state.game + 1;
  return next < data.games.length && action("", () => open(next, "", 0).then(play), "Play the next game");
}

function show(index, moving) {
  const { map, track, view, game } = state;
  const frame = track.frames[(state.index = index)];
  const pace = moving && !calm.matches ? speed() : 0;
  byId("stage").classList.toggle("live", Boolean(pace));
  placeCast(map, frame, pace);
  showThoughts(track.frames, index);
  showRoster(track, index);
  showMeeting(track, index, ({ at }) => !view && statementAt.get(`${game}/${at}`));
  if (view) showMemory(track.frames.slice(0, index + 1), seek);
  showBanner(frame, track, whatNext);
  lightRooms(frame.where[view], ["kill", "report", "button", "vent"].includes(frame.kind) && frame.room);
  // In the whole truth, a camera that followed every walk would never rest.
  const focus = actors.get(view || frame.player)?.spot ?? map.rooms[frame.room]?.at;
  if (focus && (view || !moving || frame.notes || !ROUTINE.includes(frame.kind))) pan(focus, pace);
  byId("step").textContent = `Step ${frame.step}`;
  byId("caption").textContent = frame.caption;
  byId("time").value = index;
  byId("time").ariaValueText = `Step ${frame.step}: ${frame.caption}`;
}

function seek(index, moving = false) {
  pause();
  show(Math.max(0, Math.min(index, state.track.frames.length - 1)), moving);
  remember();
}

/** The address names the moment, so that it can be reloaded or sent. */
function remember() {
  clearTimeout(remember.timer);
  remember.timer = setTimeout(() => {
    const { game, view, track, index } = state;
    const moment = new URLSearchParams({ game: data.games[game].id, view, at: track.frames[index].at });
    history.replaceState(null, "", `#${moment}`);
  }, 200);
}

function setRun(run) {
  state.run = run;
  byId("play").textContent = run ? "Pause" : "Play";
  byId("caption").ariaLive = run ? "off" : "polite";
}

function pause() {
  if (state.run) remember();
  setRun(null);
}

/** Routine moves overlap, as players act in the same step. Anything else waits until everyone has arrived. */
async function play() {
  const { frames } = state.track;
  if (state.index === frames.length - 1) show(0, false);
  const run = Symbol();
  setRun(run);
  while (state.run === run && state.index < frames.length - 1) {
    const frame = frames[state.index + 1];
    await settled(ROUTINE.includes(frame.kind) && frame.player !== state.view ? [frame.player, state.view] : undefined);
    if (state.run !== run) return;
    show(state.index + 1, true);
    const reading = frame.kind === "speak" ? Math.min(28 * frame.target.length, 7000) : frame.notes ? 450 : 0;
    if (frame.kind === "end") break;
    await new Promise((resolve) => setTimeout(resolve, ((HOLDS[frame.kind] ?? 700) + reading) / speed()));
  }
  if (state.run === run) pause();
}

const toggle = () => (state.run ? pause() : play());
const forward = () => seek(state.index + 1, true);
const back = () => seek(state.index - 1);
const now = () => state.track.frames[state.index].at;
const reveal = () => open(state.game, "", now());

function leap(direction) {
  const { frames } = state.track;
  const beyond = ({ kind }, index) => kind in LANDMARKS && (index - state.index) * direction > 0;
  const index = direction > 0 ? frames.findIndex(beyond) : frames.findLastIndex(beyond);
  seek(index < 0 ? direction * Infinity : index);
}

async function jump(game, at) {
  await open(game, "", at);
  byId("stage").scrollIntoView({ block: "nearest", behavior: calm.matches ? "instant" : "smooth" });
  // Act it out from the frame before, so that the eye is drawn to it.
  if (state.index > 0) {
    show(state.index - 1, false);
    forward();
  }
}

function openAddress() {
  const asked = new URLSearchParams(location.hash.slice(1));
  const game = data.games.findIndex(({ id }) => id === asked.get("game"));
  const firstWithTalk = statements[0]?.game ?? 0;
  return open(game < 0 ? firstWithTalk : game, asked.get("view"), Number(asked.get("at")) || 0);
}

const refreshStatements = browseStatements({ games: data.games, statements, replay, jump, current: () => state.game });
byId("game").append(...data.games.map(({ id }, index) => new Option(id, index)));
byId("speed").value = 1;
await openAddress();

byId("game").onchange = ({ target }) => open(Number(target.value), state.view, 0);
byId("view").onchange = ({ target }) => open(state.game, target.value, now());
byId("time").oninput = ({ target }) => seek(Number(target.value));
for (const [id, onclick] of Object.entries({ play: toggle, back, forward, reveal })) byId(id).onclick = onclick;
addEventListener("hashchange", openAddress);
addEventListener("keydown", (event) => {
  const keys = { " ": toggle, ArrowLeft: back, ArrowRight: forward, "[": () => leap(-1), "]": () => leap(1) };
  const taken = event.key === " " ? "button, summary, select, #search" : "select, #search";
  if (!keys[event.key] || event.target.closest(taken) || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  keys[event.key]();
});
