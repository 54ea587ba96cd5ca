// The figures on the map, their thoughts, and the roster. All that is drawn comes from the track being played.

const SUITS = new Map(
  Object.entries({
    Red: "#e0403a", Blue: "#3672e8", Green: "#22a05a", Pink: "#f58ac6", Orange: "#f6922b",
    Yellow: "#f3da43", Black: "#454b57", White: "#eef1f6", Purple: "#8d55d9", Brown: "#92613b",
  }),
);
const WALK = 1200;
const actors = new Map();

function figure(name, role, gone) {
  const node = byId("figure").content.firstElementChild.cloneNode(true);
  node.style.setProperty("--suit", SUITS.get(name) ?? "var(--grey)");
  node.classList.toggle("impostor", role === "impostor");
  node.classList.toggle("dead", gone === "dead");
  return node;
}

function castPlayers(players, roles) {
  actors.clear();
  for (const name of players) {
    const node = element("div", "actor", figure(name, roles[name]), element("span", "name", name));
    node.dataset.name = name;
    actors.set(name, { node, spot: null, walk: null });
  }
  byId("cast").replaceChildren(...[...actors.values()].map(({ node }) => node));
}

/** Those in a room, dead or alive, stand in rows around its middle. */
function spots(map, { where, bodies }) {
  const rooms = { ...where, ...bodies };
  const found = new Map();
  for (const room of new Set(Object.values(rooms))) {
    const names = [...actors.keys()].filter((name) => rooms[name] === room);
    const rows = names.length < 4 ? 1 : names.length < 9 ? 2 : 3;
    const width = Math.ceil(names.length / rows);
    const [x, y] = map.rooms[room].at;
    names.forEach((name, i) => {
      const row = Math.floor(i / width);
      const inRow = Math.min(width, names.length - row * width);
      found.set(name, [x + ((i % width) - (inRow - 1) / 2) * 40, y + (row - (rows - 1) / 2) * 50 - 2]);
    });
  }
  return found;
}

const placed = ([x, y]) => ({ left: `${x / 10}%`, top: `${y / 6}%` });
const shown = (point, more) => ({ ...placed(point), visibility: "visible", opacity: 1, scale: 1, ...more });

/** The last keyframe is left out, so that a walk ends at the figure's spot even if that shifts on the way. */
function walking(points, seenBefore) {
  const lengths = [0];
  points.slice(1).forEach(([x, y], i) => lengths.push(lengths[i] + Math.hypot(x - points[i][0], y - points[i][1])));
  const keyframes = points.map((point, i) => shown(point, { offset: (0.98 * lengths[i]) / (lengths.at(-1) || 1) }));
  if (!seenBefore) keyframes[0].opacity = 0;
  return keyframes.slice(0, -1);
}

/** A witness knows one end of a vent: `from` or `to` is then null. */
function venting(map, { room, target }, from, to) {
  const [down, up] = [room, target || room].map((name) => map.rooms[name].vent ?? map.rooms[name].at);
  return [
    from ? shown(from, { offset: 0 }) : shown(down, { offset: 0, scale: 0 }),
    shown(down, { offset: 0.25, scale: from ? 1 : 0 }),
    shown(down, { offset: 0.4, scale: 0 }),
    shown(up, { offset: 0.6, scale: 0 }),
    shown(up, { offset: to ? 0.75 : 0.99, scale: to ? 1 : 0 }),
  ];
}

function act(map, frame, actor, from, speed) {
  const { node, spot } = actor;
  const move = (keyframes, duration) => (actor.walk = node.animate(keyframes, duration / speed));
  if (frame.kind === "move") {
    const points = [from, ...route(map, frame.room, frame.target), spot].filter(Boolean);
    const walk = move(walking(points, from), WALK);
    node.classList.add("walking");
    walk.onfinish = walk.oncancel = () => actor.walk === walk && node.classList.remove("walking");
  } else if (frame.kind === "vent") {
    move(venting(map, frame, from, spot), 1.5 * WALK);
    ripple(map.rooms[frame.room].vent ?? map.rooms[frame.room].at, "purple", 45, WALK / speed);
  } else if (frame.kind === "kill") {
    const victim = actors.get(frame.target).spot;
    move([shown(victim, { offset: 0.3, scale: 1.35 })], 450);
    ripple(victim, "red", 130, 1000 / speed);
  } else if (frame.kind === "task" || frame.kind === "fake") {
    move({ rotate: ["0deg", "-9deg", "9deg", "-9deg", "0deg"] }, 600);
    ripple(map.tasks[frame.target] ?? spot, frame.kind === "task" ? "green" : "purple", 24, 800 / speed);
  } else if (frame.kind === "report" || frame.kind === "button") {
    ripple(map.rooms[frame.room].at, "yellow", 420, 1400 / speed);
  }
}

/** Puts everyone in place, at once if `speed` is 0. */
function placeCast(map, frame, speed) {
  const now = spots(map, frame);
  const before = actors.get(frame.player)?.spot;
  for (const [name, actor] of actors) {
    const { node, spot: from } = actor;
    actor.spot = now.get(name) ?? null;
    const leaving = speed && name === frame.player && frame.kind === "move";
    const rest = actor.spot ?? (leaving ? map.rooms[frame.target].at : null);
    Object.assign(node.style, rest ? placed(rest) : { left: "", top: "" });
    node.classList.toggle("away", !actor.spot);
    node.classList.toggle("body", name in frame.bodies);
    node.firstChild.classList.toggle("dead", name in frame.bodies);
    if (!speed || frame.kind === "gather") node.getAnimations().forEach((animation) => animation.cancel());
    else if (name === frame.player || !actor.spot || actor.walk?.playState === "running") continue;
    else if (!from) node.animate({ opacity: [0, 0, 0, 1] }, WALK / speed);
    else if (String(from) !== String(actor.spot)) node.animate([{ ...placed(from), offset: 0 }], 400 / speed);
  }
  const actor = actors.get(frame.player);
  if (speed && actor) act(map, frame, actor, before, speed);
}

/** Resolves when these players, or all of them, have stopped moving. */
const settled = (names = [...actors.keys()]) => Promise.allSettled(names.map((name) => actors.get(name)?.walk?.finished));

/** The freshest thoughts float above their thinkers, as far as there is room. */
function showThoughts(frames, index) {
  const thoughts = new Map();
  const crowded = ([x, y]) =>
    [...thoughts.keys()].some(({ spot }) => Math.abs(spot[0] - x) < 240 && Math.abs(spot[1] - y) < 130);
  for (const frame of frames.slice(Math.max(index - 9, 0), index + 1).reverse()) {
    if (frame.meeting !== null || frame.kind === "end") break;
    const actor = actors.get(frame.player);
    if (frame.notes && frame.player in frames[index].where && !crowded(actor.spot)) thoughts.set(actor, frame.notes);
  }
  for (const actor of actors.values()) {
    const [notes, old] = [thoughts.get(actor), actor.node.querySelector(".thought")];
    if (old?.textContent !== (notes && visible(notes))) {
      old?.remove();
      if (notes) actor.node.append(element("div", "thought", element("span", "", notes)));
    }
    if (!notes) continue;
    const [x, y] = actor.spot;
    actor.node.lastChild.classList.toggle("below", y < 125);
    actor.node.lastChild.style.setProperty("--side", x < 115 ? 0.2 : x > 885 ? 0.8 : 0.5);
  }
}

function showRoster({ roles, by, frames }, index) {
  const { gone, where, tasks, meeting } = frames[index];
  const card = (name) => {
    const notes = frames.findLast((frame, i) => i <= index && frame.player === name && frame.notes)?.notes;
    const left = name in tasks && !gone[name] && (tasks[name] ? counted(tasks[name], "task") : "tasks done");
    const role = roles[name] && element("span", `role ${roles[name]}`, roles[name]);
    const place = meeting === null ? (where[name] ?? "out of sight") : "meeting";
    const state = [gone[name] ?? place, left].filter(Boolean).join(" · ");
    const lines = [element("p", "", element("b", "", name), " ", role), element("p", "muted", state)];
    const thought = element("p", "notes-line", !gone[name] && notes);
    const node = element("li", gone[name] ? "gone" : "", figure(name, roles[name], gone[name]), ...lines, thought);
    node.title = [by && `Played by ${by[name]}`, notes].filter(Boolean).join("\n");
    return node;
  };
  byId("roster").replaceChildren(...[...actors.keys()].map(card));
}
