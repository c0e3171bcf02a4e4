
// The four views. Each takes a test of whether something answers the filter.

// The states that share a column, from left to right. The first names it when it is empty.
const lanes = [
  ["active", "taken", "blocked", "malformed"], ["ready"], ["waiting", "stub"], ["done", "imported", "dropped"],
];
const stateHints = { imported: "never verified", taken: "begun elsewhere", stub: "not yet planned" };

function boardView(matches) {
  if (!sections.size) return empty("Nothing is planned yet", 'Add a section with `coldstart plan "Title"`.');
  const byState = Map.groupBy(report.sections.filter(matches), (section) => section.state);
  const first = matchMedia("(max-width: 640px)").matches ? 5 : 12;
  const column = (state, members = byState.get(state)) =>
    el(`section.${state}`, heading(state, stateNames[state], members.length, stateHints[state]),
      members.length ? paged("ul.stack", members, card, first) : el("p.idle", "None"));
  return el("div.lanes", lanes.map((states) => {
    const filled = states.filter((state) => byState.has(state));
    return el("div.lane", filled.length ? filled.map((state) => column(state)) : column(states[0], []));
  }));
}

function card(section) {
  const current = section.sessions.find((session) => session.number === section.session);
  const goal = (current ?? section.sessions.findLast((session) => session.goal))?.goal;
  return el("a.card", { href: linkTo({ section: section.slug }), "data-slug": section.slug },
    el("div", el("span.slug", section.slug), el("h3", words(titleOf(section)))),
    goal && goal !== section.title && el("p", words(goal)),
    current?.blockers &&
      el("p.why.blocked", section.state !== "blocked" && "Blocked: ", words(current.blockers.join("; "))),
    section.waits && el("p.why.waiting", `Needs ${section.waits.join(", ")}`),
    section.taken_by && el("p.why.taken", `Taken by ${section.taken_by.join(", ")}`),
    current?.next && el("p", "Next: ", words(current.next)),
    evidenceChips(section), section.steps > 0 && progress(section));
}

function evidenceChips(section) {
  const closes = section.sessions.flatMap((session) => session.events)
    .filter((event) => event.outcome === "done" && !event.earlier);
  const checks = closes.flatMap((close) => close.checks ?? []);
  const proved = closes.length > 0 && closes.every((close) => close.proof === "proved");
  // Sessions often run the same tests, so their counts do not add up.
  const tests = checks.reduce((most, check) => Math.max(most, check.passed ?? 0), 0);
  const chips = [
    report.faults.some((fault) => fault.subject === section.path) && chip("malformed", "fault in the record"),
    proved && chip("done", section.state === "done" ? "✓ proved" : `✓ ${count(closes.length, "session")} proved`),
    section.caveats?.split(", ").map((caveat) => chip("caveat", caveat)),
    checks.length > 0 && chip("quiet", tests ? count(tests, "test") : count(checks.length, "check")),
  ].filter(Boolean);
  return chips.length > 0 && el("div.chips", chips);
}

function progress({ ticked = 0, steps, session, sessions }) {
  return el("div.progress", el("span.track", el("span", { style: { width: `${(100 * ticked) / steps}%` } })),
    `${ticked}/${steps} steps`, sessions.length > 1 && ` · session ${session} of ${sessions.length}`);
}

function graphView(matches) {
  if (!report.graph.length) {
    return empty("No section needs another", "Name what comes first with `coldstart plan --needs SECTION`.");
  }
  // The sections come with the most pressing first, and so do their drawings.
  const drawingOf = new Map(report.graph.flatMap((drawing) => drawing.nodes.map((node) => [node.name, drawing])));
  const kept = new Set(report.sections.filter(matches).flatMap((section) => drawingOf.get(section.slug) ?? []));
  const groups = Map.groupBy(kept, ({ nodes }) => nodes.every((node) => isFinished(sections.get(node.name))));
  const part = (drawings, title, hint) => drawings && [
    heading("quiet", title, drawings.length, hint), paged("ul.drawings", drawings, (drawing) => draw(drawing, matches)),
  ];
  return el("div", part(groups.get(false), "Groups with work left", "arrows lead to what comes after"),
    part(groups.get(true), "Finished groups"));
}

const nodeWidth = 208, nodeHeight = 60, layerPitch = 264, rowPitch = 74;

function draw({ layers, rows, nodes, edges }, matches) {
  const spots = new Map(nodes.map((node) => [node.name, node]));
  const lines = edges.map((edge) => el(isFinished(sections.get(edge.from)) ? "path.edge.met" : "path.edge",
    { d: edgePath([spots.get(edge.from), ...(edge.via ?? []), spots.get(edge.to)]) }));
  const boxes = nodes.map((node) => {
    const section = sections.get(node.name);
    const { tone, text } = verdict(section?.state ?? "unknown", section?.caveats);
    const title = section ? titleOf(section) : node.name;
    const box = el(`a.node.${tone}`, {
      href: section && linkTo({ section: node.name }), "data-slug": node.name, title: `${title}\n${text}`,
      style: {
        left: `${node.layer * layerPitch}px`, top: `${node.row * rowPitch - nodeHeight / 2}px`,
        width: `${nodeWidth}px`, height: `${nodeHeight}px`,
      },
    }, el("span", title.replaceAll("`", "")), el("small", text));
    box.classList.toggle("faded", !matches(section ?? node));
    const light = (on) => () =>
      edges.forEach(({ from, to }, i) => lines[i].classList.toggle("lit", on && [from, to].includes(node.name)));
    box.onmouseenter = box.onfocus = light(true);
    box.onmouseleave = box.onblur = light(false);
    return box;
  });
  // A wide drawing shrinks for as long as it can be read, and then scrolls.
  const width = (layers - 1) * layerPitch + nodeWidth, room = view.clientWidth - 36;
  const style = { width: `${width}px`, height: `${rows * rowPitch}px`, zoom: Math.min(1, Math.max(0.8, room / width)) };
  return el("div.panel", el("div.drawing", { style }, el("svg", { "aria-hidden": true }, lines), boxes));
}

// A curve from each spot's right side to the next one's left, and an arrowhead.
function edgePath(spots) {
  const bend = (layerPitch - nodeWidth) / 2;
  const curves = spots.slice(1).map((to, i) => {
    const [x1, y1] = [spots[i].layer * layerPitch + nodeWidth, spots[i].row * rowPitch];
    const [x2, y2] = [to.layer * layerPitch - 2, to.row * rowPitch];
    return `${i ? "L" : "M"}${x1},${y1} C${x1 + bend},${y1} ${x2 - bend},${y2} ${x2 - 6},${y2} h6`;
  });
  return `${curves.join(" ")} m-5,-4 l5,4 l-5,4`;
}

function reviewView(matches) {
  const where = ({ section, session, earlier }) =>
    el("p", sectionLink(section), el("span.hint", ` · session ${session}`, earlier && ", an earlier close"));
  const parts = [
    ["malformed", "Faults in the record", report.faults, faultNotice],
    ["caveat", "Exceptions", report.exceptions, (item) => exceptionNotice(item, where(item))],
    ["caveat", "Without proof", report.unproved, (item) => proofNotice(item.proof, item.detail, where(item))],
  ];
  return listView(parts, (item) => matches(item) || matches(sections.get(item.section) ?? item)) ??
    empty("Nothing to review", "No session was closed with an exception or without proof.");
}

function memosOf(kind) {
  const owned = report.sections.flatMap((section) => (section[kind] ?? []).map((memo) => ({ memo, section })));
  const day = ({ memo }) => (memo.date ?? "").replace("unknown", "");
  return [...owned, ...report[kind].map((memo) => ({ memo }))].sort((a, b) => (day(a) < day(b)) - (day(a) > day(b)));
}
const decisions = memosOf("decisions"), notes = memosOf("notes");

function memoryView(matches) {
  const panel = ({ memo, section }) => memoPanel(memo, section);
  const parts = [["active", "Decisions", decisions, panel], ["ready", "Notes", notes, panel]];
  return listView(parts, ({ memo }) => matches(memo)) ??
    empty("No decisions or notes yet", "They are filed with `coldstart decide` and `coldstart note`.");
}

// Gives nothing if no part has any item, whatever the filter.
function listView(parts, matches) {
  if (parts.every(([, , items]) => !items.length)) return null;
  return el("div.narrow", parts.map(([tone, title, items, render]) => {
    const kept = items.filter(matches);
    return items.length > 0 && el("section", heading(tone, title, kept.length), paged("ul.stack", kept, render));
  }));
}
