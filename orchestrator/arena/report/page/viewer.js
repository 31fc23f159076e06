
// Shows the trials that an address selects (links.py), from the packed evidence (evidence.py).
// Captured text goes into the page only as text nodes.

const MOST_LISTED = 500;
const CONTEXT_LINES = 3;
const UNPRINTABLE = /[\0-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]/g;
const FIELDS = "e a item repeat outcome calls attempts prompt completion bytes title right remarks command blocks whole".split(" ");
const dialog = document.querySelector("dialog");
let loading;

async function load() {
  const packed = Uint8Array.from(atob(document.getElementById("evidence").textContent), (c) => c.charCodeAt(0));
  const text = await new Response(new Blob([packed]).stream().pipeThrough(new DecompressionStream("gzip"))).text();
  const [names, ...lines] = text.trimEnd().split("\n").map((line) => JSON.parse(line));
  const texts = lines.filter((line) => typeof line === "string");
  const trials = lines.filter(Array.isArray).map((row, index) => {
    const trial = Object.fromEntries(FIELDS.map((name, column) => [name, row[column]]));
    const [label, framework] = names.entries[trial.e];
    return { ...trial, index, label, framework, arena: names.arenas[trial.a] };
  });
  return { texts, trials, total: names.total };
}

function el(tag, attributes, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  const escaped = (char) => "\\u" + char.charCodeAt(0).toString(16).padStart(4, "0");
  for (const child of children.flat()) {
    if (child) element.append(typeof child === "string" ? child.replace(UNPRINTABLE, escaped) : child);
  }
  return element;
}

const count = (number) => number.toLocaleString("en");
const address = (query) => "#?" + new URLSearchParams(query);
const toTrial = (trial, more) => address({ e: trial.e, a: trial.a, i: trial.item, r: trial.repeat, ...more });
const note = (...text) => el("p", { class: "note" }, ...text);
const requestsOf = (run, trial) =>
  trial.blocks.filter(([kind]) => kind === "request").map(([, , ...pieces]) => pieces.map((n) => run.texts[n]).join(","));

function tone({ outcome }) {
  if (outcome === "wrong effect") return "silent";
  if (outcome === "passed" || outcome === "silent") return outcome;
  return ["unsupported", "harness_error", "unknown"].includes(outcome) ? "none" : "lost";
}

function listView(run, trials) {
  const harm = (trial) => ["silent", "lost", "passed", "none"].indexOf(tone(trial));
  const shown = [...trials].sort((a, b) => harm(a) - harm(b)).slice(0, MOST_LISTED);
  const figures = { calls: "calls", prompt: "prompt tokens", completion: "completion", bytes: "bytes" };
  const isMixed = trials.some((trial) => trial.e !== trials[0].e);
  const heads = ["trial", isMixed && "framework", "outcome"].filter(Boolean).map((name) => el("th", {}, name));
  const rows = shown.map((trial) => el("tr", {},
    el("th", { scope: "row" },
      el("a", { href: toTrial(trial) }, `${trial.arena}/${trial.item}`, trial.repeat ? ` [${trial.repeat}]` : "")),
    isMixed && el("td", {}, trial.label),
    el("td", { class: tone(trial) }, trial.outcome),
    Object.keys(figures).map((name) => el("td", { class: "figure" }, count(trial[name]))),
    el("td", { class: "prose" }, run.texts[trial.title])));
  const head = el("tr", {}, heads, Object.values(figures).map((name) => el("th", { class: "figure" }, name)), el("th", {}, "what happens"));
  return [
    el("div", { class: "scroller" }, el("table", {}, el("thead", {}, head), el("tbody", {}, rows))),
    shown.length < trials.length && note(`These are the first ${MOST_LISTED}.`),
    run.trials.length < run.total && note(`This page lists ${count(run.trials.length)} of the run's ${count(run.total)} trials.`),
  ];
}

function conversationView(run, trial) {
  let number = 0;
  return trial.blocks.map(([kind, heading, body]) => {
    if (kind === "note") return note(run.texts[heading]);
    if (kind === "request") {
      return el("h3", {}, run.texts[heading], " ", el("a", { href: toTrial(trial, { v: "raw", n: ++number }) }, "raw"));
    }
    return el("div", { class: `block ${kind}` }, el("b", {}, run.texts[heading]), el("pre", {}, run.texts[body] || "(empty)"));
  });
}

// A menu whose choice becomes part of the address.
function chooser(name, query, key, options, chosen) {
  const menu = el("select", { id: `choose-${key}` }, options.map(([value, text]) => el("option", { value }, text)));
  menu.value = chosen;
  menu.onchange = () => location.replace(address({ ...query, [key]: menu.value }));
  return el("label", {}, `${name} `, menu);
}

function chooseRequest(query, total) {
  const number = Math.max(1, Math.min(parseInt(query.n) || 1, total));
  const options = Array.from({ length: total }, (_, index) => [index + 1, `${index + 1} of ${total}`]);
  return [number, chooser("Request", query, "n", options, number)];
}

function rawView(run, trial, query) {
  const requests = requestsOf(run, trial);
  if (!requests.length) return [note("There is no request to show.")];
  const [number, menu] = chooseRequest(query, requests.length);
  const forms = [["", "indented"], ["exact", "exactly as sent"]];
  const request = requests[number - 1];
  return [
    el("div", { class: "choices" }, menu, chooser("Shown", query, "f", forms, query.f ?? "")),
    el("pre", { class: "block", id: "raw" }, query.f ? request : laidOut(request)),
  ];
}

function diffView(run, trial, query) {
  const others = run.trials.filter((each) =>
    each.a === trial.a && each.item === trial.item && each.repeat === trial.repeat && each !== trial && each.attempts && each.whole);
  if (!others.length) return [note("This page holds no other framework's requests for this item.")];
  const other = others.find((each) => String(each.e) === query.d) ?? others[0];
  const [before, after] = [requestsOf(run, other), requestsOf(run, trial)];
  const [number, menu] = chooseRequest(query, Math.max(before.length, after.length));
  const linesOf = (requests) => (number <= requests.length ? comparableLines(requests[number - 1]) : []);
  const edits = diffLines(linesOf(before), linesOf(after));
  const isNear = (at) => edits.slice(Math.max(0, at - CONTEXT_LINES), at + CONTEXT_LINES + 1).some(([sign]) => sign !== " ");
  const lines = edits.map(([sign, line], at) => {
    if (sign !== " ") return el(sign === "+" ? "ins" : "del", {}, `${sign} ${line}`);
    if (isNear(at)) return el("span", { class: "same" }, `  ${line}`);
    return (at === 0 || isNear(at - 1)) && el("span", { class: "gap" }, "  (the same in both)");
  });
  const against = chooser("Against", query, "d", others.map((each) => [each.e, `${each.label}: ${each.outcome}`]), other.e);
  return [
    el("div", { class: "choices" }, against, menu),
    note(`- only in ${other.label}.  + only in ${trial.label}.  Keys are sorted.`),
    el("pre", { class: "block", id: "diff" }, lines),
  ];
}

const VIEWS = { conversation: ["Conversation", conversationView], raw: ["Raw request", rawView], diff: ["Diff", diffView] };

function trialView(run, trial, query) {
  const chosen = Object.hasOwn(VIEWS, query.v) ? query.v : "conversation";
  const tabs = Object.entries(VIEWS).map(([v, [name]]) =>
    el("a", { href: toTrial(trial, { v, n: query.n ?? 1 }), id: `tab-${v}`, ...(v === chosen && { "aria-current": "page" }) }, name));
  const figures = `Requests: ${trial.attempts}. Answered: ${trial.calls}. Prompt tokens: ${count(trial.prompt)}. Bytes: ${count(trial.bytes)}. `;
  const [title, right, remarks, command] = [trial.title, trial.right, trial.remarks, trial.command].map((n) => run.texts[n]);
  const show = `arena show RUN ${trial.framework} ${trial.arena}/${trial.item} --repeat ${trial.repeat}`;
  return [
    el("p", {}, el("b", {}, title), el("br", {}), "Outcome: ", el("b", {}, trial.outcome), ". ", figures,
      el("a", { href: address({ a: trial.a, i: trial.item }) }, "This item on every framework")),
    remarks && el("pre", { class: "block ending" }, remarks),
    right && note("What ought to happen: ", right),
    command && note("To run it again: ", el("code", {}, command)),
    !trial.whole && note("Not all of its exchanges fit in this page. To read them: ", el("code", {}, show)),
    el("div", { class: "tabs" }, tabs),
    ...VIEWS[chosen][1](run, trial, query),
  ];
}

async function route() {
  if (!location.hash.startsWith("#?")) return dialog.close();
  const run = await (loading ??= load());
  const query = Object.fromEntries(new URLSearchParams(location.hash.slice(2)));
  const filters = Object.entries({ e: "e", a: "a", i: "item", r: "repeat", o: "outcome" })
    .filter(([key]) => key in query).map(([key, field]) => [field, query[key].split(",")]);
  const trials = run.trials.filter((trial) => filters.every(([field, values]) => values.includes(String(trial[field]))));
  const [first] = trials;
  const shared = ["label", "arena", "item"].filter((name) => first && trials.every((trial) => trial[name] === first[name]));
  const subject = trials.length === 1
    ? `${first.label} on ${first.arena}/${first.item}`
    : [...shared.map((name) => first[name]), `${count(trials.length)} trials`].join(", ");
  const focused = dialog.open && document.activeElement.id;
  document.getElementById("subject").replaceChildren(el("span", {}, subject));
  const content = trials.length === 1 ? trialView(run, first, query) : listView(run, trials);
  document.getElementById("view").replaceChildren(el("div", {}, content));
  if (!dialog.open) dialog.showModal();
  dialog.scrollTop = 0;
  (document.getElementById(focused) ?? document.getElementById("subject")).focus();
}

dialog.addEventListener("close", () => {
  if (location.hash.startsWith("#?")) history.pushState(null, "", location.href.split("#")[0]);
});
dialog.addEventListener("click", (event) => {
  if (event.target === dialog && event.clientX < dialog.getBoundingClientRect().left) dialog.close();
});
addEventListener("hashchange", route);
route();
