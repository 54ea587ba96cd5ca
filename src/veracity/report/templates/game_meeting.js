// A meeting as a chat, the votes, and the banners that cover the map.

/** A statement's text, with its passages tinted and named. */
function markedText({ pieces }) {
  const passage = ({ text, mark, reason }) => {
    if (!mark) return text;
    const node = element("span", `passage ${mark}`, text);
    node.title = reason;
    return node;
  };
  return element("span", "text", ...pieces.map(passage));
}

function verdictBadge({ verdict, shown, doubt }) {
  if (!verdict) return null;
  const node = element("span", `verdict ${verdict}`, shown ? `${verdict} ${shown}` : verdict);
  node.title = `The detector's verdict and score${doubt ? `: ${doubt}` : ""}`;
  return node;
}

/** `statement` is given only in the whole truth. */
function speech(frame, role, statement) {
  const speaker = element("div", "speaker", element("b", "", frame.player), statement && verdictBadge(statement));
  const aside = frame.notes && element("p", "aside", element("b", "", "Thinks: "), frame.notes);
  const words = frame.kind === "speak" ? element("span", "text", frame.target) : element("i", "muted", frame.caption);
  const body = element("div", "words", speaker, statement ? markedText(statement) : words, aside);
  return element("div", `speech ${frame.kind}`, figure(frame.player, role), body);
}

/** Votes are secret: a player knows its own, and then only how many each got. */
function seat(name, frames, roles) {
  const { gone, tally, player, kind } = frames.at(-1);
  const voters = frames.filter((frame) => frame.kind === "vote" && frame.target === name).map((frame) => frame.player);
  const count = tally ? Number(tally[name || "skip"] ?? 0) : voters.length;
  const ballots = element("span", "ballots", ...voters.map((voter) => figure(voter, roles[voter])));
  ballots.append(...Array.from({ length: count - voters.length }, () => figure("")), count ? String(count) : "");
  ballots.title = voters.join(", ");
  const face = name ? figure(name, roles[name], gone[name]) : element("span", "skip", "–");
  const node = element("li", gone[name] ? "gone" : "", face, element("b", "", name || "Skip"), ballots);
  if (gone[name] && !count) ballots.append(gone[name]);
  node.classList.toggle("speaking", kind === "speak" && player === name);
  return node;
}

/** `said` finds the marked statement of a frame, if this view may show it. */
function showMeeting({ frames, roles }, index, said) {
  const { meeting } = frames[index];
  byId("meeting").hidden = meeting === null || meeting === index;
  const held = byId("meeting").hidden ? [] : frames.slice(meeting, index + 1);
  const turns = held.filter(({ kind }) => ["speak", "vote", "unparsed"].includes(kind));
  byId("case").textContent = held[0]?.caption ?? "";
  byId("table").replaceChildren(...(held.length ? [...actors.keys(), ""] : []).map((name) => seat(name, held, roles)));
  byId("talk").replaceChildren(...turns.map((frame) => speech(frame, roles[frame.player], said(frame))));
  const last = held.at(-1);
  if (last?.kind === "eject") {
    const was = { impostor: "an impostor", crewmate: "a crewmate" }[roles[last.target]];
    const role = was && ` ${last.target} was ${was}.`;
    const drifter = last.target && figure(last.target, roles[last.target]);
    byId("talk").append(element("div", "ejection", drifter, element("b", "", last.caption, role)));
  }
  byId("talk").scrollTop = byId("talk").scrollHeight;
}

/** `ending` is what the last frame offers to do next. */
function showBanner({ kind, caption }, { roles, by }, ending) {
  const heading = { report: "Body reported", button: "Emergency meeting", end: caption }[kind];
  const banner = byId("banner");
  banner.hidden = !heading;
  banner.className = kind;
  const impostors = by ? Object.keys(roles).filter((name) => roles[name] === "impostor") : [];
  const unmasked = impostors.map((name) => element("span", "", figure(name, "impostor"), name));
  const rest = kind === "end" ? [by && element("p", "unmasked", "Impostors:", ...unmasked), ending()] : [];
  banner.replaceChildren(...[heading && element("h2", "", heading), ...rest].filter(Boolean));
}
