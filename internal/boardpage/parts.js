// The report, and the small parts that every view is made of.

// Characters that reorder the text after them could disguise a command.
const [report, ...sectionList] = document.getElementById("data").textContent
  .replace(/[\u202a-\u202e\u2066-\u2069]/g, "\ufffd").trim().split("\n").map((line) => JSON.parse(line));
report.sections = sectionList;
const sections = new Map(report.sections.map((section) => [section.slug, section]));

const stateNames = {
  active: "Active", taken: "Taken", ready: "Ready", blocked: "Blocked", waiting: "Waiting", stub: "Stub",
  malformed: "Malformed", done: "Done", imported: "Imported", dropped: "Dropped", open: "Open", paused: "Paused",
  planned: "Planned", unrecorded: "Marked done, with no record", removed: "Removed from the card",
  unknown: "No such section",
};
const isFinished = (section) => ["done", "imported", "dropped"].includes(section?.state);
const titleOf = (section) => section.title || section.slug;
const count = (n, noun) => `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;

// The address holds the view, the filter and the open section, so that any of them can be shared.
const place = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
const linkTo = (change) =>
  "#" + new URLSearchParams(Object.entries({ ...place(), ...change }).filter(([, value]) => value));

// Makes an element from "tag.class", its attributes if any, and its children. Strings become text, never HTML.
function el(name, ...children) {
  const [tag, ...classes] = name.split(".");
  const element = ["svg", "path"].includes(tag)
    ? document.createElementNS("http://www.w3.org/2000/svg", tag)
    : document.createElement(tag);
  element.classList.add(...classes);
  if (children[0]?.constructor === Object) {
    const { style, ...attributes } = children.shift();
    Object.assign(element.style, style);
    for (const [key, value] of Object.entries(attributes)) {
      if (value !== undefined) element.setAttribute(key, value);
    }
  }
  for (const child of children.flat(Infinity)) {
    if (child) element.append(child);
  }
  return element;
}

// The record's texts keep their code between backticks.
const words = (text = "") => text.split(/`([^`]+)`/).map((part, i) => (i % 2 ? el("code", part) : part));

const chip = (tone, text) => el(`span.chip.${tone}`, text);

// "Done" is never shown without what must be said of it.
function verdict(state, caveats) {
  const name = state === "imported" ? "Imported, never verified" : stateNames[state];
  if (!caveats) return { tone: state, text: name };
  if (state === "done") return { tone: "caveat", text: `${name}, ${caveats}` };
  return { tone: state, text: `${name} · work done ${caveats}` };
}

function verdictChip(state, caveats) {
  const { tone, text } = verdict(state, caveats);
  return chip(tone, text);
}

function sectionLink(slug) {
  const section = sections.get(slug);
  return section ? el("a", { href: linkTo({ section: slug }) }, titleOf(section)) : slug;
}

function heading(tone, title, total, hint) {
  return el(`h2.heading.${tone}`, el("span.dot"), title, el("span.count", total.toLocaleString("en")),
    hint && el("span.hint", `· ${hint}`));
}

const empty = (title, text) => el("div.empty", el("h2", title), el("p", words(text)));

// Lists the first items, and more on request, so that a record of any size opens at once.
function paged(name, items, render, first = 20) {
  const list = el(name);
  const extend = (from, to) => {
    const added = items.slice(from, to).map((item) => el("li", render(item)));
    list.append(...added);
    if (to >= items.length) return added;
    const more = el("button.more", `Show more (${(items.length - to).toLocaleString("en")} left)`);
    more.onclick = () => {
      more.parentElement.remove();
      extend(to, to + 200)[0].querySelector("a, summary")?.focus();
    };
    list.append(el("li", more));
    return added;
  };
  extend(0, first);
  return list;
}

// A text of the report has one block on each line.
function prose(text) {
  const blocks = text.match(/^\t.*(\n\t.*)*|.+/gm) ?? [];
  return el("div.prose", blocks.map((block) => {
    if (block.startsWith("\t")) return el("pre", block.replace(/^\t/gm, ""));
    if (block.startsWith("# ")) return el("h4", words(block.slice(2)));
    return block.startsWith("- ") ? el("p.item", words(block.slice(2))) : el("p", words(block));
  }));
}

const exceptionNames = new Map([
  ["confirm", "Confirmed by hand"], ["outside", "Changed files outside the plan"], ["amend", "Terms amended"],
  ["drop", "Dropped"], ["no-proof", "Proof waived"], ["changes-tests", "Earlier tests changed"],
  ["widened", "Scope widened"], ["scope-not-checked", "Scope not checked"],
  ["replanned", "Reworded before the start"], ["needs", "Closed before what it needs"],
]);

function notice(tone, title, detail, reason, above) {
  return el(`div.notice.${tone}`, above, el("p", el("b", title), " ", words(detail)), reason && el("q", words(reason)));
}

const exceptionNotice = ({ kind, detail, reason }, above) =>
  notice("caveat", `${exceptionNames.get(kind) ?? kind}:`, detail, reason, above);
const proofNotice = (proof, detail, above) =>
  notice("caveat", (proof === "none" ? "No proof" : "Proof unknown") + (detail ? ":" : ""), detail, "", above);
const faultNotice = ({ subject, line, message, fix }) =>
  notice("malformed", line ? `${subject}:${line}` : subject, `${message}; ${fix}`);

// A decision has a status, and a note has none.
function memoPanel(memo, section) {
  const lapsed = memo.status && memo.status !== "accepted";
  const status = memo.superseded_by ? `superseded by ${memo.superseded_by.join(", ")}` : memo.status;
  // A note that was filed by the verb has its first words for a title.
  const repeats = !memo.status && memo.text?.startsWith(memo.title);
  const body = [memo.text && prose(memo.text), el("p.slug", memo.path)];
  const about = el("p.chips.hint", chip(memo.status ? "active" : "ready", memo.status ? "Decision" : "Note"),
    lapsed && chip("quiet", status), memo.date, section && el("span", "· ", sectionLink(section.slug)),
    memo.paths?.map((path) => el("code", path)));
  return el("article.panel.stack", about,
    repeats ? body : el("details", el("summary", el("h3", words(memo.title))), el("div.stack", body)));
}
