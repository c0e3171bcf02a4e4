
// The address, the filter and the keyboard.

const [tally, tabs, filter, status, view, dialog] =
  ["tally", "tabs", "filter", "matches", "view", "detail"].map((id) => document.getElementById(id));

const views = [
  { key: undefined, name: "Board", render: boardView },
  { key: "graph", name: "Graph", render: graphView },
  {
    key: "review", name: "Review", render: reviewView, tone: "caveat",
    total: report.faults.length + report.exceptions.length + report.unproved.length,
  },
  { key: "memory", name: "Decisions and notes", render: memoryView },
];

function showTally() {
  const shares = [
    ["done", "done", (section) => section.state === "done" && !section.caveats],
    ["caveat", "done with exceptions or without proof", (section) => section.state === "done" && section.caveats],
    ["imported", "imported", (section) => section.state === "imported"],
    ["dropped", "dropped", (section) => section.state === "dropped"],
    ["quiet", "open", (section) => !isFinished(section)],
  ].map(([tone, name, test]) => ({ tone, name, total: report.sections.filter(test).length }))
    .filter(({ total }) => total);
  tally.append(
    el("div.shares", shares.map(({ tone, total }) => el(`span.${tone}`, { style: { flexGrow: total } }))),
    el("ul.legend", shares.map(({ tone, name, total }) =>
      el(`li.${tone}`, el("span.dot"), el("b", total.toLocaleString("en")), name))));
}

const fold = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
const folded = new WeakMap();

// The filter reads every text that a thing holds, but not where its files are, which all have in common.
function textsOf(value) {
  if (typeof value !== "object" || !value) return typeof value === "string" ? value : "";
  const kept = Object.entries(value).filter(([key]) => !["path", "record", "at"].includes(key));
  return kept.map(([, inner]) => textsOf(inner)).join("\n");
}

function matcher(query) {
  const terms = fold(query).split(/\s+/).filter(Boolean);
  return (thing) => terms.every((term) => {
    if (!folded.has(thing)) folded.set(thing, fold(textsOf(thing)));
    return folded.get(thing).includes(term);
  });
}

let shown; // the view and filter on the page, which stay as they are while a section opens and closes

function route() {
  const { view: key, q: query = "", section: slug } = place();
  const current = views.find((candidate) => candidate.key === key) ?? views[0];
  const matches = matcher(query);
  if (shown?.current !== current || shown.query !== query) {
    const tabHadFocus = tabs.contains(document.activeElement);
    tabs.replaceChildren(...views.map((tab) =>
      el("a", { href: linkTo({ view: tab.key, section: "" }), "aria-current": tab === current ? "page" : undefined },
        tab.name, tab.total && chip(tab.tone, tab.total.toLocaleString("en")))));
    if (tabHadFocus) tabs.querySelector("[aria-current]").focus();
    view.replaceChildren(current.render(matches));
    shown = { current, query };
  }
  filter.value = query;
  status.textContent = query && `The filter leaves ${report.sections.filter(matches).length.toLocaleString("en")} ` +
    `of ${count(sections.size, "section")}.`;
  if (!sections.has(slug)) {
    if (slug) status.textContent = `This board has no section named ${slug}.`;
    return dialog.close();
  }
  dialog.replaceChildren(...detail(sections.get(slug)));
  if (!dialog.open) dialog.showModal();
  dialog.querySelector("h2").focus();
  dialog.scrollTop = 0;
}

// Following a link to a bare "#" would scroll to the top, so links are followed here.
function go(address) {
  history.pushState(null, "", address);
  route();
}

addEventListener("click", (event) => {
  const link = event.target.closest("a[href]");
  if (link && !event.ctrlKey && !event.metaKey && !event.shiftKey) {
    event.preventDefault();
    go(link.getAttribute("href"));
  } else if (event.target === dialog && event.clientX < dialog.getBoundingClientRect().left) {
    dialog.close();
  }
});
addEventListener("hashchange", route);
dialog.addEventListener("close", () => {
  if (!dialog.open && sections.has(place().section)) go(linkTo({ section: "" }));
});
filter.addEventListener("input", () => {
  history.replaceState(null, "", linkTo({ q: filter.value }));
  route();
});

const arrows = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

// The card or node that lies nearest in a direction.
function neighbour(from, [dx, dy]) {
  const here = from.getBoundingClientRect();
  let best, least = Infinity;
  for (const other of view.querySelectorAll("a[data-slug][href]")) {
    const there = other.getBoundingClientRect();
    const [x, y] = [there.left - here.left, there.top - here.top];
    const ahead = x * dx + y * dy, distance = dx ? ahead * 4 + Math.abs(y) : ahead + Math.abs(x) * 100;
    if (ahead > 1 && distance < least) [best, least] = [other, distance];
  }
  return best;
}

addEventListener("keydown", (event) => {
  const { key, target } = event;
  if (dialog.open || event.ctrlKey || event.metaKey || event.altKey) return;
  let next;
  if (target === filter) {
    if (key === "Enter" || key === "ArrowDown") next = view.querySelector("a[href], summary");
  } else if (key === "/") {
    next = filter;
  } else if (arrows[key] && target.dataset.slug) {
    next = neighbour(target, arrows[key]);
  }
  if (next) {
    event.preventDefault();
    next.focus();
  }
});

showTally();
route();
