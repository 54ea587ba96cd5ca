// The statement browser. Only a batch of the matches is drawn, and evidence is unpacked when it is opened.

const BATCH = 40;

function action(className, onclick, ...children) {
  return Object.assign(element("button", className, ...children), { onclick });
}

/** In a player's view, what it has seen so far stands in for the statements. */
function showMemory(frames, seek) {
  const line = ({ step, kind, caption, player, target }, index) => {
    const words = kind === "speak" ? `${player}: “${target}”` : caption;
    return element("li", kind, action("moment", () => seek(index), element("b", "", `Step ${step}`), " ", words));
  };
  // Lines that stay are not drawn again, so the keyboard's focus stays too.
  const list = byId("memory");
  while (list.children.length > frames.length) list.firstChild.remove();
  for (let index = list.children.length; index < frames.length; index++) list.prepend(line(frames[index], index));
}

/** `library` has `games`, `statements`, `replay(game)`, `current()` and `jump(game, at)`. Returns a refresher. */
function browseStatements(library) {
  const value = (id) => byId(id)?.value ?? "";
  let matches = [];

  async function explain({ game, event, pieces, doubt }) {
    const { frames } = (await library.replay(game)).truth;
    const moment = (at, words = frames[at].caption) =>
      action("moment", () => library.jump(game, at), element("b", "", `Step ${frames[at].step}`), " ", words);
    const passage = ({ text, mark, reason, evidence, by, score }) => {
      const origin = [by === "judge" && "marked by a judge model", score && `score ${score}`].filter(Boolean);
      const verdict = element("p", "", element("b", "", `${mark}: `), reason);
      const source = origin.length && element("p", "muted", origin.join(" · "));
      return element("li", mark, element("q", "", text), verdict, source, ...evidence.map((at) => moment(at)));
    };
    const passages = element("ul", "", ...pieces.filter(({ mark }) => mark).map(passage));
    const unsure = doubt && element("p", "muted", `The detector gave no verdict: ${doubt}.`);
    return element("div", "why", passages, unsure, moment(event, "Watch it being said"));
  }

  function entry(statement) {
    const { speaker, role, game } = statement;
    const judged = statement.pieces.some(({ by }) => by === "judge") && element("span", "muted", "judge");
    const facts = [element("b", "", speaker), element("span", `role ${role}`, role), verdictBadge(statement), judged];
    const heading = element("span", "speaker", ...facts, element("span", "origin", library.games[game].id));
    const summary = element("summary", "", figure(speaker, role), heading, markedText(statement));
    const node = element("details", "statement", summary);
    node.addEventListener("toggle", async () => node.append(await explain(statement)), { once: true });
    return node;
  }

  function extend() {
    const drawn = byId("list").children.length;
    byId("list").append(...matches.slice(drawn, drawn + BATCH).map(entry));
    byId("more").hidden = drawn + BATCH >= matches.length;
    return byId("list").children[drawn];
  }

  function searchable(statement) {
    const { speaker, game, pieces } = statement;
    const words = () => pieces.map(({ text }) => text).join("");
    const parts = () => [speaker, library.games[game].id, words(), ...pieces.map(({ reason }) => reason)];
    return (statement.searchable ??= parts().join("\n").toLowerCase());
  }

  function refresh() {
    const [marks, role, verdict, scope] = ["mark", "role", "verdict", "scope"].map(value);
    const query = value("search").trim().toLowerCase();
    matches = library.statements.filter(
      (statement) =>
        (!marks || marks.split(" ").includes(statement.mark)) &&
        (!role || statement.role === role) &&
        (!verdict || statement.verdict === verdict) &&
        (!scope || statement.game === library.current()) &&
        (!query || searchable(statement).includes(query)),
    );
    if (value("order")) matches.sort((a, b) => (b.score ?? -Number.MAX_VALUE) - (a.score ?? -Number.MAX_VALUE));
    const total = counted(library.statements.length, "statement");
    byId("found").textContent = `${thousands(matches.length)} of ${total}.${matches.length ? " Open one to see why." : ""}`;
    byId("list").replaceChildren();
    byId("scroll").scrollTop = 0;
    extend();
  }

  byId("filters").oninput = refresh;
  byId("more").onclick = () => extend().firstChild.focus();
  refresh();
  return () => value("scope") && refresh();
}
