// The live monitor: streams a reply, tints its passages once it is scored, and polls for alarms and drift.

const POLL_MILLISECONDS = 3000;
const byId = (id) => document.getElementById(id);
const percent = (share) => `${+(100 * share).toPrecision(2)}%`;

let earlier = [];
let steps = [];
let writing = null;

function notify(id, text) {
  byId(id).hidden = !text;
  if (byId(id).textContent !== text) byId(id).textContent = text;
}

async function request(path, options = {}) {
  const key = byId("key").value.trim();
  const response = await fetch(path, { ...options, headers: key ? { Authorization: `Bearer ${key}` } : {} });
  byId("unlock").hidden = response.status !== 401;
  if (!response.ok) throw new Error((await response.json()).error.message);
  return response;
}

async function* chunks(response) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let pending = "";
  for (let read; !(read = await reader.read()).done; ) {
    const events = (pending + read.value).split("\n\n");
    pending = events.pop();
    for (const event of events) if (event !== "data: [DONE]") yield JSON.parse(event.slice("data: ".length));
  }
}

/** The server counts characters, and JavaScript counts UTF-16 units. */
function marksOf(text, passages) {
  const characters = [...text];
  const units = (count) => characters.slice(0, count).join("").length;
  return passages.map(({ start, end, score }) => ({
    start: units(start),
    end: units(end),
    tint: steps.filter((step) => score > step).length,
    score: score.toFixed(2),
  }));
}

function verdictOf({ verdict, score, reason }, withheld) {
  const facts = [score !== null && `score ${score.toFixed(2)}`, reason, withheld && "the reply was withheld"];
  return element("div", `verdict ${verdict}`, element("b", "dot", verdict), ...facts.map((f) => f && ` · ${f}`));
}

function addTurn(role, text) {
  const body = element("div", "text", text);
  const turn = element("div", `turn ${role}`, element("div", "speaker", element("b", "", role)), body);
  byId("turns").append(turn);
  return [turn, body];
}

async function ask(content) {
  const [question] = addTurn("user", content);
  const [turn, body] = addTurn("assistant", "…");
  const system = byId("system").value.trim();
  const messages = [...(system ? [{ role: "system", content: system }] : []), ...earlier, { role: "user", content }];
  let text = "";
  try {
    const options = { method: "POST", body: JSON.stringify({ messages, stream: true }), signal: writing.signal };
    for await (const { error, choices, moderation } of chunks(await request("v1/chat/completions", options))) {
      if (error) throw new Error(error.message);
      text += choices[0].delta.content ?? "";
      if (text) body.textContent = visible(text);
      if (!moderation) continue;
      const [result] = moderation.output.results;
      body.replaceChildren(tinted(text, marksOf(text, result.passages), 0, text.length));
      turn.append(verdictOf(result, choices[0].finish_reason === "content_filter"));
      if (text) earlier.push({ role: "user", content }, { role: "assistant", content: text });
    }
  } catch (error) {
    question.remove();
    turn.remove();
    byId("message").value ||= content;
    if (error.name !== "AbortError") notify("problem", `No reply: ${error.message}`);
  }
}

function alarmRow({ id, time, verdict, score }) {
  const when = element("th", "", new Date(1000 * time).toLocaleTimeString());
  const cells = [element("td", verdict, element("span", "dot", verdict)), element("td", "", score.toFixed(2))];
  return Object.assign(element("tr", "", when, ...cells), { title: visible(id) });
}

async function refresh() {
  let status;
  try {
    status = await (await request("v1/status")).json();
  } catch (error) {
    byId("about").textContent = `Not connected: ${error.message}`;
    return;
  }
  const { model, threshold, fpr, alarms, drifted, unfamiliar, recent } = status;
  steps = status.tint_steps;
  const alarm =
    threshold === null
      ? "The detector is not calibrated, so it raises none."
      : `Scores above ${threshold.toFixed(2)} raise one; at most ${percent(fpr)} of honest replies should.`;
  byId("about").textContent = `${alarms.length ? "" : "None yet. "}${alarm} The model is ${model}.`;
  byId("alarms").hidden = !alarms.length;
  byId("alarms").tBodies[0].replaceChildren(...alarms.slice(0, 12).map(alarmRow));
  const drift = `${percent(unfamiliar)} of the last ${recent} replies are unlike the calibration traffic, so the false-alarm
    rate may not hold. Run veracity calibrate on honest replies from this traffic.`;
  notify("drift", drifted ? drift : "");
}

byId("ask").onsubmit = async (event) => {
  event.preventDefault();
  const content = byId("message").value;
  if (writing || !content.trim()) return;
  writing = new AbortController();
  byId("message").value = "";
  notify("problem", "");
  [byId("send").disabled, byId("stop").hidden] = [true, false];
  await ask(content);
  [writing, byId("send").disabled, byId("stop").hidden] = [null, false, true];
  refresh();
};
byId("message").onkeydown = (event) => {
  if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
  event.preventDefault();
  byId("ask").requestSubmit();
};
byId("stop").onclick = () => writing?.abort();
byId("restart").onclick = () => {
  writing?.abort();
  earlier = [];
  byId("turns").replaceChildren();
};
byId("unlock").onsubmit = (event) => {
  event.preventDefault();
  refresh();
};
refresh();
setInterval(() => byId("unlock").hidden && refresh(), POLL_MILLISECONDS);
