// The marking page. review.py describes its data.

const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const edits = new Edits(data);
const PHRASE_KEYS = "qwertyui";
const EXAMPLES = 12; // answers shown under a mistake

// Rows: what a mark can be given to.

const totals = [];
for (const person of data.students) {
  const own = { student: person.student, mistake: "", person, label: person.name };
  person.answers.forEach((answer, number) => {
    const asked = data.questions[number];
    Object.assign(answer, own, { question: asked.name, asked, most: asked.most, rules: [] });
  });
  totals.push(Object.assign(person.total, own, { question: "total", most: data.most }));
}

function ruleRow(asked, typed, mistake, answers) {
  const label = mistake ? "Everyone with this mistake" : "The whole class";
  const subject = { student: null, question: asked.name, mistake, version: "" };
  const rule = { ...typed, ...subject, asked, most: asked.most, label, answers, held: [] };
  for (const answer of answers) answer.rules.push(rule);
  return rule;
}

/** Return the mark that a row's markers agree on, or "". */
function markOf(row) {
  const marks = new Set(edits.state(row).marks.map(([, mark]) => mark));
  return marks.size === 1 ? [...marks][0] : "";
}

/** Return whether a row still needs the teacher. */
function isOpen(row) {
  const { marks, isFresh } = edits.state(row);
  if (marks.length) return !markOf(row) || !isFresh;
  if (isSettledElsewhere(row)) return false;
  const wasCleared = row.marks.length > 0 && row.person && row.asked && !row.asked.is_test;
  return Boolean(row.held.length || row.is_waiting || wasCleared);
}

/** Return whether a rule, or the student's total, will settle an answer at the next run. */
function isSettledElsewhere(row) {
  if (!row.rules) return false;
  const marks = [...row.rules, row.person.total].map(markOf).filter(Boolean);
  return marks.some((mark) => mark !== "ok" || !row.is_waiting || !row.answer_html);
}

// Views: lists of rows, under headings.

function view(title, groups) {
  const entries = groups.flatMap(([heading, rows]) =>
    rows.map((row, place) => ({ row, heading: place ? "" : heading })),
  );
  return { title, entries, rows: [...new Set(entries.map((entry) => entry.row))] };
}

function questionView(asked, number) {
  const answers = data.students.map((person) => person.answers[number]);
  const groups = asked.groups.map(({ title, students, rule }) => {
    const rows = students.map((student) => answers[student]);
    const isWorthARule = rule && (rows.length > 1 || rule.marks.length > 0 || rule.comment);
    const first = isWorthARule ? [ruleRow(asked, rule, title, rows)] : [];
    return [`${title} (${rows.length})`, [...first, ...rows]];
  });
  const forAll = ["One mark for all", [ruleRow(asked, asked.rule, "", answers)]];
  return view(asked.title, [...(asked.is_test ? groups : [["Answers", answers]]), forAll]);
}

const questionViews = data.questions.map(questionView);
const totalsView = view("Totals", [["Students", totals]]);
const heldView = view(
  "Held",
  [...questionViews, totalsView].map(({ title, rows }) => [
    title,
    rows.filter((row) => row.held.length),
  ]),
);
const overview = view("Overview", []);
const views = [overview, heldView, ...questionViews, totalsView].filter(
  (one) => one.entries.length || one === overview,
);

let current = overview;
let place = 0;
let markOnArrival = null;
let wasOpenOnArrival = false;
const currentRow = () => current.entries[place]?.row;

// Drawing. Only `safeHtml` sets HTML, and only with the data's `_html` fields.

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter(Boolean));
  return made;
}

const safeHtml = (tag, innerHTML, className = "") => element(tag, { innerHTML, className });
const paragraph = (className, ...children) => element("p", { className }, ...children);
const button = (onclick, ...children) => element("button", { onclick }, ...children);
const link = (text, href) => element("a", { href, target: "_blank" }, text);
const points = (value) => (value === null ? "–" : String(Math.round(value * 100) / 100));
const count = (number, noun) => `${number} ${noun}${number === 1 ? "" : "s"}`;

function folded(summary, content) {
  return element("details", {}, element("summary", {}, summary), content);
}

function navButton(label, onclick) {
  return button(onclick, element("bdi", { title: label }, label), element("span", {}));
}

function setBadge(navItem, text, kind) {
  const badge = navItem.lastChild;
  if (badge.textContent !== String(text)) badge.textContent = text; // spares laying the list out
  badge.className = `badge ${kind}`;
}

function drawEntries() {
  const items = current.entries.flatMap((entry, at) => {
    entry.button = navButton(entry.row.label, () => go(current, at));
    entry.button.classList.toggle("rule", !entry.row.person);
    drawBadge(entry);
    return entry.heading ? [element("h3", {}, entry.heading), entry.button] : [entry.button];
  });
  byId("entries").replaceChildren(...items);
}

function drawBadge({ row, button }) {
  if (isOpen(row)) setBadge(button, row.held.length ? "held" : "to mark", "open");
  else if (markOf(row)) setBadge(button, markOf(row), "given");
  else setBadge(button, row.person ? points(row.points) : "", "");
}

function drawProgress() {
  const open = new Set();
  for (const one of views) {
    const left = one.rows.filter(isOpen);
    left.forEach((row) => open.add(row));
    setBadge(one.button, left.length || "", left.length ? "open" : "");
  }
  const left = open.size ? `${open.size} left to mark` : "nothing left to mark";
  byId("tally").textContent = `${count(data.students.length, "submission")}, ${left}`;
  byId("start").hidden = !open.size;

  const unsaved = edits.unsaved.length;
  let saving = "";
  if (unsaved) saving = `${count(unsaved, "change")} to save`;
  else if (edits.all.size) saving = "Saved. Put the file beside this page, and grade again.";
  if (!edits.isStored) saving = `This browser cannot keep marks: save before you leave. ${saving}`;
  byId("saving").textContent = saving;
  byId("saving").classList.toggle("warning", !edits.isStored);
}

function answerParts(row) {
  const hasTest = row.tested !== undefined;
  return [
    hasTest && paragraph("text", `The tests gave ${points(row.tested)} of ${row.most}. ${row.said}`),
    row.answer_html ? safeHtml("blockquote", row.answer_html) : paragraph("quiet", "No answer."),
  ];
}

/** Return a card that shows an answer, and leads to it. */
function answerCard(row, label) {
  const home = questionViews[data.questions.indexOf(row.asked)];
  const open = () => go(home, home.entries.findIndex((entry) => entry.row === row));
  const title = button(open, element("bdi", {}, label), ` · ${markOf(row) || points(row.points)}`);
  return element("section", { className: "blank" }, title, ...answerParts(row));
}

function ruleParts(row) {
  if (!row.mistake) {
    const what = "Every student who has no mark of their own for this question gets this one";
    return [paragraph("", `${what}, whatever they answered. It counts from the next run.`)];
  }
  const shown = row.answers.slice(0, EXAMPLES);
  const more = row.answers.length - shown.length;
  const what = "A mark here is for an answer with this mistake alone, and counts from the next run.";
  return [
    paragraph("", element("strong", {}, row.mistake), `: ${count(row.answers.length, "student")}`),
    paragraph("quiet", what),
    ...shown.map((answer) => answerCard(answer, answer.label)),
    more > 0 && paragraph("quiet", `And ${more} more, in the list.`),
  ];
}

function studentParts(row) {
  const { files, page, status, answers } = row.person;
  const links = files.map(([name, href]) => (href ? link(name, href) : `${name} `));
  const parts = [
    paragraph("quiet", link("Feedback page", page), ...links),
    row.held.length > 0 && element("section", { className: "wrong text" }, row.held.join("\n")),
  ];
  if (row.asked) {
    const source = row.source && folded("As typed", element("pre", {}, row.source));
    return [...parts, ...answerParts(row), source];
  }
  const lost = answers.filter((answer) => answer.answer_html || answer.points !== null);
  return [
    ...parts,
    paragraph("", `${points(row.points)} of ${row.most} at the last run.`),
    !row.held.length && paragraph("quiet", status),
    ...lost.filter((a) => a.points !== a.most).map((a) => answerCard(a, a.asked.title)),
  ];
}

function drawWork(row) {
  const { marks, isFresh } = edits.state(row);
  const givers = marks.filter(([marker]) => marker).map(([who, mark]) => `${who} gave ${mark}`);
  const answers = current.rows.filter((one) => one.person);
  const number = row.person && `${answers.indexOf(row) + 1} of ${answers.length}`;
  const position = element("span", { className: "quiet" }, number);
  const isOutdated = marks.length > 0 && !isFresh && !row.held.length;
  const parts = [
    element("h2", {}, element("bdi", {}, row.label), position),
    isOutdated && element("section", { className: "wrong" }, "This changed after you marked it."),
    ...(row.person ? studentParts(row) : ruleParts(row)),
    givers.length > 0 && paragraph("quiet", `${givers.join("; ")}.`),
  ];
  byId("work").replaceChildren(...parts.filter(Boolean));
  byId("work").scrollTop = 0;
}

function keyParts(asked) {
  return [
    element("h2", {}, asked.title),
    safeHtml("div", asked.wording_html, "wording"),
    element("h3", {}, asked.is_test ? "Right answer" : "Rubric"),
    safeHtml("section", asked.key_html || "There is none.", "right"),
    asked.worked_html && safeHtml("div", asked.worked_html),
    asked.test && folded("The test", element("pre", {}, asked.test)),
  ];
}

/** Show the question and its rubric, or for a total, those of each question that lost marks. */
function drawKey(row) {
  const lost = () => row.person.answers.filter((answer) => answer.points !== answer.most);
  const questions = row.asked ? [row.asked] : lost().map((answer) => answer.asked);
  const names = JSON.stringify(questions.map((asked) => asked.name));
  if (byId("key").dataset.questions === names) return; // so that it stays where it was scrolled to
  byId("key").dataset.questions = names;
  byId("key").replaceChildren(...questions.flatMap(keyParts).filter(Boolean));
}

const canAccept = (row) => !row.asked || row.asked.is_test || (row.person && !row.answer_html);

function drawPad(row) {
  const step = row.most <= 3 ? 0.5 : Math.ceil(row.most / 6);
  const steps = Array.from({ length: Math.ceil(row.most / step) }, (_, n) => n * step);
  const marks = [...(row.asked ? [...steps, row.most] : []), ...(canAccept(row) ? ["ok"] : [])];
  const choices = marks.map(String).map((mark) => button(() => giveMark(mark), mark));
  byId("choices").replaceChildren(...choices);
  byId("most").textContent = `of ${row.most}`;
  byId("mark").value = markOf(row);
  byId("mark").placeholder = row.person && row.points !== null ? points(row.points) : "";
  byId("comment").value = edits.state(row).comment;
  byId("fault").textContent = "";

  const phrases = phrasesFor(row).map((phrase, number) => {
    const key = PHRASE_KEYS[number]?.toUpperCase();
    const made = button(() => togglePhrase(phrase), key && element("kbd", {}, key), ` ${phrase}`);
    return Object.assign(made, { title: phrase });
  });
  byId("phrases").replaceChildren(...phrases);
  drawPressed(row);
}

function drawPressed(row) {
  const lines = edits.state(row).comment.split("\n");
  for (const choice of byId("choices").children) choice.ariaPressed = choice.textContent === markOf(row);
  for (const phrase of byId("phrases").children) phrase.ariaPressed = lines.includes(phrase.title);
}

/** Return the lines of this question's comments. A new one goes last, so that no key moves. */
function phrasesFor(row) {
  const home = questionViews[data.questions.indexOf(row.asked)] ?? totalsView;
  const used = new Set(home.rows.flatMap((one) => edits.state(one).comment.split("\n")));
  const ordered = new Set([...(home.phrases ?? []), ...used]);
  home.phrases = [...ordered].filter((phrase) => phrase.trim() && used.has(phrase));
  return home.phrases;
}

// Marking.

function record(fields) {
  const row = currentRow();
  edits.change(row, fields);
  current.entries.filter((entry) => entry.row === row || !row.person).forEach(drawBadge);
  drawPressed(row);
  drawProgress();
}

/** Keep what is in the mark's box. While that is no mark, the row has the one that it had. */
function readMark() {
  const row = currentRow();
  const text = byId("mark").value.normalize("NFKC").trim().toLowerCase().replace(/[,。]/, ".");
  const isNumber = /^(\d+\.?\d{0,4}|\.\d{1,4})$/.test(text) && Number(text) <= row.most;
  const isValid = isNumber || text === "" || (text === "ok" && canAccept(row));
  byId("fault").textContent = isValid ? "" : `Type a number from 0 to ${row.most}.`;
  if (isValid) record({ mark: isNumber ? String(Number(text)) : text });
  else record({ mark: markOnArrival });
}

function focusMark() {
  byId("mark").focus();
  byId("mark").select();
}

function giveMark(mark) {
  byId("mark").value = mark;
  readMark();
  focusMark();
}

function togglePhrase(phrase) {
  const comment = byId("comment").value;
  const lines = comment ? comment.split("\n") : [];
  const others = lines.filter((line) => line !== phrase);
  byId("comment").value = (others.length < lines.length ? others : [...lines, phrase]).join("\n");
  record({ comment: byId("comment").value });
  focusMark();
}

function go(target, at) {
  if (byId("fault").textContent) return focusMark();
  current.entries[place]?.button?.removeAttribute("aria-current");
  const isAnotherView = target !== current;
  current = target;
  place = at;
  if (isAnotherView) drawEntries();
  for (const one of views) one.button.ariaCurrent = one === current;
  history.replaceState(null, "", `#${views.indexOf(current)}-${place}`);

  const row = currentRow();
  byId("overview").hidden = Boolean(row);
  byId("desk").hidden = !row;
  byId("key").hidden = !row;
  if (!row) return;
  markOnArrival = edits.unsavedMark(row);
  wasOpenOnArrival = isOpen(row);
  current.entries[place].button.ariaCurrent = true;
  current.entries[place].button.scrollIntoView({ block: "nearest" });
  drawWork(row);
  drawKey(row);
  drawPad(row);
  focusMark();
}

function firstOpen(target, from = 0) {
  return target.entries.findIndex((entry, at) => at >= from && isOpen(entry.row));
}

function step(by) {
  if (current.entries[place + by]) go(current, place + by);
}

/** Go to the next row that needs a mark: in this view, or a later one, or from the start. */
function goToOpen() {
  const later = views.slice(views.indexOf(current) + 1);
  const starts = [[current, place + 1], ...[current, ...later, ...views].map((one) => [one, 0])];
  for (const [target, from] of starts) {
    const at = firstOpen(target, from);
    if (at >= 0 && target.entries[at].row !== currentRow()) return go(target, at);
  }
  go(overview, 0);
}

/** Whoever is marking goes on to what is unmarked. Whoever is reading goes down the list. */
function next() {
  const below = current.entries[place + 1]?.row;
  const isForAll = below && !below.person && !below.mistake; // no place to land while typing marks
  if (below && !isForAll && !wasOpenOnArrival) step(1);
  else goToOpen();
}

function save() {
  const marker = byId("marker").value.trim();
  byId("marker").setCustomValidity(marker ? "" : "Type your name, so that marks can be merged.");
  if (!byId("marker").reportValidity()) return;
  edits.withStorage((storage) => storage.setItem("cnnlab/marker", marker));
  const file = new Blob([edits.save(marker)], { type: "application/json" });
  const time = new Date().toLocaleString("sv").replace(/\D/g, "");
  const download = `marks-${marker.replace(/[^\p{L}\p{N}]+/gu, "_")}-${time}.json`;
  element("a", { href: URL.createObjectURL(file), download }).click();
  markOnArrival = null;
  drawProgress();
}

const MARK_KEYS = {
  arrowup: () => step(-1),
  arrowdown: () => step(1),
  c: () => byId("comment").focus(),
  f: () => giveMark(String(currentRow().most)),
  o: () => canAccept(currentRow()) && giveMark("ok"),
  k: () => {}, // the second letter of a typed ok
  ...Object.fromEntries(
    [...PHRASE_KEYS].map((key, number) => [key, () => byId("phrases").children[number]?.click()]),
  ),
};

/** Return what a key does where it was pressed, if it is ours. */
function actionFor({ key, target, ctrlKey, metaKey, altKey, shiftKey }) {
  if (ctrlKey || metaKey) return key === "s" && save;
  if (target === byId("marker")) return key === "Enter" && save;
  const isInBox = target === byId("mark") || target === byId("comment");
  if (key === "Enter") return (isInBox || target === document.body) && !shiftKey && next;
  if (!currentRow() || altKey) return null;
  if (target === byId("comment")) return key === "Escape" && focusMark;
  if (!isInBox && /^\d$/.test(key)) focusMark(); // and the digit lands there
  return MARK_KEYS[key.toLowerCase()];
}

addEventListener("keydown", (event) => {
  const action = event.key && !event.isComposing && actionFor(event);
  if (!action) return;
  event.preventDefault();
  action();
});
addEventListener("storage", () => {
  edits.load();
  drawEntries();
  drawProgress();
});
addEventListener("beforeunload", (event) => {
  if (!edits.isStored && edits.unsaved.length) event.preventDefault();
});
byId("mark").oninput = readMark;
byId("comment").oninput = () => record({ comment: byId("comment").value });
byId("next").onclick = next;
byId("start").onclick = goToOpen;
byId("save").onclick = save;
edits.withStorage((storage) => (byId("marker").value = storage.getItem("cnnlab/marker") ?? ""));

for (const one of views) {
  one.button = navButton(one.title, () => go(one, Math.max(firstOpen(one), 0)));
  byId("views").append(one.button);
}
drawProgress();
const [viewNumber, entryNumber] = location.hash.slice(1).split("-").map(Number);
if (views[viewNumber]?.entries[entryNumber]) go(views[viewNumber], entryNumber);
else go(overview, 0);
