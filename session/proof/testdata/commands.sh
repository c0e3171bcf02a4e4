# What the stories share. TOP is a story's own folder.
CARD=.coldstart/sections/job/PLAN.md
export GIT_EDITOR=true

fail() { echo "FAILED: $*" >&2; exit 1; }
save() { git add -A; git commit -qm step --allow-empty; }

# swap FILE SED-SCRIPT edits a file, which must change.
swap() {
	sed "$2" "$1" >"$TOP/swapped"
	if cmp -s "$1" "$TOP/swapped"; then fail "$2 changes nothing in $1"; fi
	cat "$TOP/swapped" >"$1"
}

# mark FILE LINE changes one line of a file that `lines` wrote.
lines() { awk 'BEGIN { for (i = 1; i <= 90; i++) print i }'; }
mark() { swap "$1" "$2s/\$/ marked/"; }

files() { mkdir -p in out; lines >in/a; lines >out/a; echo b >out/b; coldstart init --hosts none >/dev/null; }
project() { git init -q "$TOP/here"; cd "$TOP/here"; files; save; }

# plan [SLUG [CHECK [CHANGES [FLAG…]]]] writes one session, whose check fails until `work` is done.
plan() {
	slug=${1:-job} check=${2:-"test -e in/${1:-job}"} changes=${3:-'in/**'}
	if [ $# -gt 3 ]; then shift 3; else set --; fi
	coldstart plan "$slug" --goal "The $slug works" --step "Do the $slug" --check "$check" --change "$changes" "$@"
}
tick() { swap ".coldstart/sections/${1:-job}/PLAN.md" 's/- \[ \]/- [x]/'; }
work() { echo done >"in/${1:-job}"; tick "${1:-job}"; }
begun() { project; plan "$@"; save; coldstart start; }
block() { printf '\n## Session %s: %s\n\nGoal: %s\n\n### Steps\n\n- [ ] Do %s\n\n### Checks\n\n- `false`\n' "$1" "$2" "$2" "$2"; }

# share puts the project on a server, and gives a teammate a clone.
share() {
	git clone -q --bare . "$TOP/server"
	git remote add origin "$TOP/server"; git fetch -q; git branch -qu origin/main
	git clone -q "$TOP/server" "$TOP/mate"
}

# mate COMMAND… runs in the teammate's clone, who then commits and pushes.
mate() { (cd "$TOP/mate"; git pull -q; "$@"; save; git push -q); }

# exits CODE COMMAND… keeps the output for `said`.
exits() {
	want=$1 got=0; shift
	"$@" >"$TOP/said" 2>&1 || got=$?
	cat "$TOP/said"
	[ $got = "$want" ] || fail "$* exited $got"
}
said() { for text; do grep -qE -- "$text" "$TOP/said" || fail "it did not say $text"; done; }
unsaid() { if grep -qE -- "$1" "$TOP/said"; then fail "it said $1"; fi; }
recorded() { grep -rqF -- "$1" .coldstart/sections/*/closes || fail "no record holds $1"; }
unrecorded() { if grep -rF -- "$1" .coldstart/sections/*/closes; then fail "a record holds $1"; fi; }

# refused KIND PATTERN [FLAG…]: a close gives that kind of problem, and its text matches.
refused() {
	kind=$1 pattern=$2; shift 2
	exits 1 coldstart close --format json "$@"
	said "\"kind\": \"$kind\"" "^ *([^ \"].*)?$pattern"
}
proved() { exits 0 coldstart close --format json "$@"; said '"proof": "proved"' '"exceptions": \[\]'; }

# excepted KIND [FLAG…]: a close succeeds, says so in the same breath as "done", and records the exception.
excepted() {
	kind=$1; shift
	exits 0 coldstart close "$@"
	said 'is done, .*with [0-9] exception'
	recorded "\"kind\": \"$kind\""
}

# blamed FILE…: exactly these files outside Changes count as the session's.
blamed() {
	exits 0 coldstart close --dry-run
	said 'scope +checked'
	got=$(sed -n 's/: the file changed, and.*//p' "$TOP/said" | tr '\n' ' ')
	[ "$got" = "${*:+$* }" ] || fail "blamed for: $got; want: $*"
}
