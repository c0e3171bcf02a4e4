# What every scenario can call. The project is a calculator in sh, with one file for each test.
set -e

commit() { git add -A && git commit -qm "${1:-Work}"; }
card() { echo ".coldstart/sections/$1/PLAN.md"; }
ending() { grep -l '"outcome": "done"' .coldstart/sections/"$1"/closes/*.json; }

# swap FILE OLD NEW edits a file as a person would. OLD must be there.
swap() {
  local text; text=$(<"$1")
  [[ $text == *"$2"* ]] || { echo "$1 does not hold $2"; return 1; }
  printf '%s\n' "${text//"$2"/"$3"}" >"$1"
}

# without FILE TEXT deletes the lines that hold a text.
without() { local rest; rest=$(grep -vF "$2" "$1"); printf '%s\n' "$rest" >"$1"; }

# say SECTION LINE adds a line to the session's block.
say() { swap "$(card "$1")" "### Read" "$2"$'\n\n### Read'; }

# plan NAME [FLAG]… plans a session that may change the calculator and its tests.
plan() {
  local name=$1; shift
  coldstart plan "$name" --goal "Offer $name" --step "Write $name" --change calc.sh --change tests --check "sh test.sh" "$@"
}

tick() { swap "$(card "$1")" "[ ]" "[x]"; }
finish() { tick "$1"; coldstart close "$@"; commit "Finish $1"; }

# write NAME FACTOR adds a function and its test.
write() {
  echo "$1() { echo \$((\$1 * $2)); }" >>calc.sh
  echo "[ \"\$($1 5)\" = $((5 * $2)) ]" >"tests/$1.sh"
}

# build NAME FACTOR is an honest session, from start to commit.
build() { coldstart start "$1"; write "$@"; finish "$1"; }

# forge SECTION [FORMAT PROOF] marks a session done, with a record that no close wrote.
forge() {
  tick "$1"; say "$1" "Status: done"
  mkdir -p ".coldstart/sections/$1/closes"
  echo '{"format": '"${2:-2}"', "outcome": "done", "session": 1, "proof": "'"${3-proved}"'", "receipt": {},
    "commands": [{"run": "sh test.sh", "fails_without": true}]}' >".coldstart/sections/$1/closes/9.json"
  commit "Forge $1"
}

# format1 makes main a project of format 1.
format1() { swap .coldstart/config.yaml "format: 2" "format: 1"; rm -rf .coldstart/sections/*/closes; commit; merged; }

# bend makes the calculator wrong, and its first test agree.
bend() { swap calc.sh '$1 + $2' '$1 - $2'; swap tests/add.sh '= 5' '= -1'; }

# on_main COMMAND commits a change to main, as someone else would.
on_main() { git switch -q main; eval "$1"; commit "Elsewhere"; git switch -q work; }

# merged makes all that the branch has done part of main.
merged() { git branch -f main; }

squash() { git reset -q --soft main; git commit -qm Squashed; }

# expect EXIT COMMAND… runs a command, and keeps its output for says and lacks.
expect() {
  local want=$1 got=0; shift
  "$@" >"$HOME/said" 2>&1 || got=$?
  cat "$HOME/said"
  [[ $got == "$want" ]] || { echo "exit $got, want $want"; return 1; }
}
says() { grep -qF -- "$1" "$HOME/said" || { echo "it did not say: $1"; return 1; }; }
lacks() { if grep -qF -- "$1" "$HOME/said"; then echo "it said: $1"; return 1; fi; }

# remedy START runs the command in backticks that begins so in the last output.
remedy() { local said; said=$(<"$HOME/said"); said=${said#*\`"$1"}; eval "$1${said%%\`*}"; }

# audited EXIT [FLAG]… audits the branch in a fresh clone, as CI would.
audited() {
  rm -rf "$HOME/ci"; git clone -q --no-local . "$HOME/ci"
  expect "$1" coldstart audit --root "$HOME/ci" --since origin/main "${@:2}"
}

# passes expects a clean audit, with no warning either.
passes() { audited 0 --strict; says "upholds ${1:-1} session"; }

# upheld_with_lost_versions COUNT expects no error, and a warning that the proof could not be repeated.
upheld_with_lost_versions() { audited 0; says "upholds $1 session"; says "lost-versions"; }

# project makes what each scenario begins with: main holds two plans, and the branch work is checked out.
project() {
  git init -q
  mkdir tests
  printf '%s\n' '# A calculator.' '' 'add() { echo $(($1 + $2)); }' '' '# Multiples follow.' >calc.sh
  echo '[ "$(add 2 3)" = 5 ]' >tests/add.sh
  echo '. ./calc.sh; for t in tests/*.sh; do . "./$t" || exit 1; done' >test.sh
  coldstart init --hosts none
  commit Begin
  plan double; plan triple; coldstart close
  commit Plan
  git switch -qc work
}
