// Draws the ship. Its points are already fitted to a stage of 1000 by 600.

const byId = (id) => document.getElementById(id);
const calm = matchMedia("(prefers-reduced-motion: reduce)");

function shape(tag, attributes, ...children) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

/** The points of the corridor from one room to another. */
function route(map, from, to) {
  const { rooms, via } = map.corridors.find(({ rooms }) => rooms.includes(from) && rooms.includes(to)) ?? { via: [] };
  return [map.rooms[from].at, ...(rooms?.[0] === from ? via : via.toReversed()), map.rooms[to].at];
}

const scatter = (seed) => Math.abs(Math.sin(seed) * 1e4) % 1;

function drawMap(map) {
  const rooms = Object.entries(map.rooms);
  const ways = map.corridors.map(({ rooms }) => `M${route(map, ...rooms).join("L")}`).join("");
  const shafts = map.vents.map((ends) => `M${ends.map((end) => map.rooms[end].vent).join("L")}`).join("");
  const outlines = rooms.map(([, room]) => `M${room.shape.join("L")}Z`).join("");
  const stars = Array.from({ length: 110 }, (_, i) =>
    shape("circle", { class: "star", cx: scatter(i) * 1000, cy: scatter(-i - 1) * 600, r: 0.7 + (i % 4) * 0.3 }),
  );
  const fitting = (kind, [x, y], name, d) =>
    shape("path", { class: kind, transform: `translate(${x} ${y})`, d }, shape("title", {}, name));
  const label = (name, room) => {
    const top = Math.min(...room.shape.map(([, y]) => y));
    return shape("text", { x: room.at[0], y: top + 3 }, name);
  };
  const [hubX, hubY] = map.rooms[map.hub].at;
  byId("map").setAttribute("aria-label", `Map of ${map.name}`);
  byId("map").replaceChildren(
    ...stars,
    shape("path", { class: "hull", d: ways + outlines }),
    shape("path", { class: "wall", d: ways }),
    shape("path", { class: "corridor", d: ways }),
    ...rooms.map(([name, room]) => shape("polygon", { class: "room", points: room.shape, "data-room": name })),
    shape("circle", { class: "hub", cx: hubX, cy: hubY, r: 26 }),
    shape("circle", { class: "alarm", cx: hubX, cy: hubY, r: 6 }, shape("title", {}, "Emergency button")),
    shape("path", { class: "shaft", d: shafts }),
    ...rooms.flatMap(([, { vent }]) => (vent ? fitting("vent", vent, "Vent", "M-9-6h18v12h-18zM-4-3v6M0-3v6M4-3v6") : [])),
    ...Object.entries(map.tasks).map(([name, at]) => fitting("console", at, name, "M-6-5h12v8h-12zM-3 6h6")),
    ...rooms.map(([name, room]) => label(name, room)),
  );
}

/** `seen` is the one room that a player sees, and `scene` is where something grave is happening. */
function lightRooms(seen, scene) {
  byId("map").classList.toggle("dark", Boolean(seen));
  for (const room of byId("map").querySelectorAll(".room")) {
    room.classList.toggle("seen", room.dataset.room === seen);
    room.classList.toggle("scene", room.dataset.room === scene);
  }
}

function ripple([cx, cy], hue, radius, duration) {
  const ring = shape("circle", { class: "ripple", cx, cy, r: radius, style: `--hue: var(--${hue})` });
  byId("map").append(ring);
  ring.animate({ scale: [0.1, 1], opacity: [1, 0] }, { duration, easing: "ease-out" }).onfinish = () => ring.remove();
}

/** On a narrow screen the map is wider than the stage, and the camera follows the action. */
function pan([x], smooth) {
  const camera = byId("camera");
  const left = (x / 1000) * camera.scrollWidth - camera.clientWidth / 2;
  camera.scrollTo({ left, behavior: smooth ? "smooth" : "instant" });
}
