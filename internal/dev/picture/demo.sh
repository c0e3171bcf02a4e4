#!/bin/sh
# Makes a small project in the current folder, and works on it with the coldstart that is on PATH.
set -eu

git init -q -b main
git config user.name Demo
git config user.email demo@example.com
printf '# Tollgate\n\nAn API gateway.\n' >README.md
printf 'module example.com/tollgate\n\ngo 1.26\n' >go.mod
coldstart init --hosts none

# plan TITLE PACKAGE GOAL [FLAG]...
plan() {
  title=$1 package=$2 goal=$3
  shift 3
  coldstart plan "$title" --goal "$goal" --change "$package/**" --check "go test ./$package" \
    --step "Write the failing test" --step "Make it pass" "$@"
}

# tick SECTION [COUNT] ticks the first steps, or all.
tick() {
  card=.coldstart/sections/$1/PLAN.md
  awk -v left="${2:-99}" '/^- \[ \]/ && left-- > 0 { sub(/\[ \]/, "[x]") } 1' "$card" >.git/card
  mv .git/card "$card"
}

# build PACKAGE STATUS CASE... writes code that answers with a status, and a test for each case.
build() {
  package=$1 status=$2
  shift 2
  mkdir -p "$package"
  printf 'package %s\n\nfunc Status() int { return %s }\n' "$package" "$status" >"$package/$package.go"
  {
    printf 'package %s\n\nimport "testing"\n' "$package"
    for name; do
      printf '\nfunc Test%s(t *testing.T) {\n\tif Status() != %s {\n\t\tt.Fail()\n\t}\n}\n' "$name" "$status"
    done
  } >"$package/${package}_test.go"
}

commit() { git add -A && git commit -qm "$1"; }

plan "API keys" keys "A request with no valid key gets a 401."
plan "Rate limiting" limit "Requests past a tenant's limit get a 429." --needs api-keys
plan "Request log" logs "Each request is logged with its tenant." --needs api-keys
plan "Retry hints" retry "Limited requests say when to retry." --needs rate-limiting \
  --step "Cover the cached responses" --step "Document the header"
plan "Usage metering" usage "Each tenant's calls are counted by the hour." --needs rate-limiting --needs request-log
plan "Health checks" health "An upstream that is down leaves the pool."
plan "Key rotation" rotate "An old key works for a day after it is replaced." --needs api-keys
plan "Mutual TLS" mtls "Upstreams accept only the gateway's certificate."
plan "Monthly invoices" invoice "A tenant can download last month's invoice." --needs usage-metering
plan "Burst credits" burst "Unused quota carries over for an hour." --needs retry-hints --needs usage-metering
coldstart plan "Admin console" --later --needs monthly-invoices --needs key-rotation
coldstart close
commit "Plan the gateway"

coldstart start api-keys
build keys 401 Missing Unknown Revoked Expired Blank
tick api-keys
coldstart close
commit "Check API keys"

coldstart start rate-limiting
coldstart decide "Limits are kept per tenant" --why "One tenant's offices share many addresses." --path 'limit/**'
coldstart pause --next "The bucket works; refill it from a fake clock in the tests"
coldstart start rate-limiting
coldstart note "The proxy strips Retry-After from responses that it has cached." --path 'retry/**'
build limit 429 PastLimit Burst Refill TwoTenants Concurrent Restart ZeroLimit
tick rate-limiting
coldstart close
commit "Limit each tenant's rate"

coldstart start request-log
build logs 200 Tenant Latency NoSecrets
echo '*.log' >.gitignore
tick request-log
coldstart close --outside "The tests leave log files behind"
commit "Log each request"

coldstart start mutual-tls
tick mutual-tls 1
coldstart pause --blocker "waiting for a certificate from the CA"
commit "Begin mutual TLS"

coldstart start retry-hints
tick retry-hints 3
