
// One section in full.

function detail(section) {
  const neededBy = report.sections.filter((other) => other.needs?.includes(section.slug)).map((other) => other.slug);
  const related = (slugs) => slugs?.map((slug) => el("p.chips", sectionLink(slug),
    verdictChip(sections.get(slug)?.state ?? "unknown", sections.get(slug)?.caveats)));
  const relations = facts([
    ["Needs", related(section.needs)], ["Needed by", related(neededBy)], ["Taken by", section.taken_by?.join(", ")],
  ]);
  const folder = section.path.replace(/[^/]*$/, "");
  return [
    el("header",
      el("div.spread", el("div.chips", verdictChip(section.state, section.caveats)),
        el("a.button", { href: linkTo({ section: "" }) }, "Close")),
      el("h2", { id: "detail-title", tabindex: -1 }, words(titleOf(section))), el("p.slug", section.path)),
    el("div.body",
      report.faults.filter((fault) => fault.subject.startsWith(folder)).map(faultNotice),
      section.about && prose(section.about), relations,
      section.sessions.map(sessionPanel),
      [...(section.decisions ?? []), ...(section.notes ?? [])].map((memo) => memoPanel(memo))),
  ];
}

// A table of labels and values, without the rows that have none.
function facts(rows) {
  const filled = rows.filter(([, value]) => [value].flat().some(Boolean));
  return filled.length > 0 && el("dl.facts", filled.map(([label, value]) => [el("dt", label), el("dd", value)]));
}

const sentence = (text) => text && el("p", words(text));
const handoffRows = ({ next, blockers }) => [
  ["Next", sentence(next)], ["Blockers", blockers?.map((blocker) => notice("blocked", "", blocker))],
];

function sessionPanel(session) {
  const step = ({ text, done }) => el(done ? "li.done" : "li.open",
    el("span.mark", { role: "img", "aria-label": done ? "ticked" : "not ticked" }, done ? "✓" : "○"), sentence(text));
  const check = ({ kind, text }) =>
    kind === "command" ? el("p", el("code", text)) : el("p", words(text), " ", chip("quiet", kind));
  const name = session.number ? `Session ${session.number}` : "Before its first session";
  // What the timeline says below is not said here as well.
  const last = session.events.at(-1) ?? {};
  const repeated = last.next === session.next && `${last.blockers}` === `${session.blockers}`;
  return el("section.panel.session",
    el("div",
      el("div.spread", el("p.eyebrow", name, session.name && `: ${session.name}`),
        verdictChip(session.verdict, session.caveats)),
      session.goal && el("h3", words(session.goal))),
    facts([
      ["Steps", session.steps && el("ul.steps", session.steps.map(step))],
      ["Checks", session.verdict !== "done" && session.checks?.map(check)],
      ["May change tests", sentence(session.changes_tests)], ["Retired", sentence(session.retired)],
      ...(repeated ? [] : handoffRows(session)),
    ]),
    session.events.length > 0 && el("ol.timeline", session.events.map(eventItem)));
}

const moment = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

function eventItem(event) {
  const { tone, text } = verdict(event.outcome, event.caveats);
  const files = (names = [], more) => (names.length > 0 || more) &&
    el("p.chips", names.map((name) => el("code", name)), more && `and ${more} more`);
  const ran = ({ run, ms, passed, skipped, fails_without }) => el("p.chips", el("code", run),
    chip("done", passed ? `✓ ${count(passed, "test")} passed` : "✓ passed"),
    skipped && chip("caveat", `${skipped} skipped`), fails_without && chip("active", "fails without the work"),
    el("span.hint", ms < 1000 ? `${ms} ms` : `${(ms / 1000).toFixed(1)} s`));
  return el(`li.${tone}`, el("span.dot"),
    el("p.chips", el("b", text), event.earlier && chip("quiet", "no longer stands"),
      el("time.hint", { datetime: event.at, title: event.record }, moment.format(new Date(event.at))),
      event.branch && el("span.hint", `on ${event.branch}`), event.origin && el("span.hint", `from ${event.origin}`)),
    event.exceptions?.map((exception) => exceptionNotice(exception)),
    event.proof && event.proof !== "proved" && proofNotice(event.proof, event.proof_detail),
    facts([
      ["Ran", event.checks?.map(ran)], ["Not run", event.manual?.map(sentence)],
      ["Proof", event.outcome === "done" && !event.proof && "Not sought: the record is of format 1."],
      ["Changed", files(event.changed, event.unlisted)], ["Tests", files(event.changed_tests)],
      ...handoffRows(event),
    ]));
}
