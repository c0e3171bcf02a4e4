package guard_test

import (
	"strings"
	"testing"

	"github.com/coldstart/coldstart/hosts"
)

func TestJudge_FollowsPowerShell(t *testing.T) {
	g := project(t)
	g.Mode = planning
	for script, want := range map[string]string{
		`if ($ok) { & git.exe push -f }`:                          "rule git push -f",
		"git push `\r\n --force":                                  "rule git push --force",
		`& 'C:\my bin\coldstart.exe' close --confirm`:             "rule coldstart close --confirm",
		`$text = Get-Content -Raw .\.env`:                         "rule .env",
		`Write-Host (gc -LiteralPath README.md,.env)`:             "rule .env",
		`Select-String TOKEN .e*`:                                 "rule .env",
		`cmd /c "type .env"`:                                      "rule .env",
		`Remove-Item -Recurse -Force .coldstart\sections\x`:       "rule .coldstart/sections/x/closes/1.json",
		`Set-Location src; "x" >> a.go`:                           "planning src/a.go",
		`Set-Content -Value (Get-Date) -Path src\a.go`:            "planning src/a.go",
		`Add-Content src\a.go text`:                               "planning src/a.go",
		`$f = "src"; New-Item -ItemType File "$f\c.go"`:           "planning src/c.go",
		`ls | Out-File "$env:CLAUDE_PROJECT_DIR\list"`:            "planning list",
		`Copy-Item -Destination docs src\a.go`:                    "planning docs/a.go",
		"@'\nIt's git push -f\n'@ | Set-Content -Encoding utf8 a": "planning a",
		strings.Repeat("(", 1000):                                 "limit ",

		`Write-Host "git push -f; rm src"`:                  "",
		`$note = "git push -f"; "git push -f" | Write-Host`: "",
		`<# rm src #> ls # ; git push -f`:                   "",
		`go test ./... 2>&1 > $null`:                        "",
		`Select-String -Pattern .env README.md`:             "",
		`Remove-Item src -WhatIf`:                           "",
		`Set-Content .coldstart\notes\a.md a.txt`:           "",
		`ls | Out-File $env:TEMP\list`:                      "",
		`ls) } ; git push -f`:                               "rule git push -f",
	} {
		if got := judge(g, hosts.PowerShell, script); got != want {
			t.Errorf("%.60s\n\tgave %q, want %q", script, got, want)
		}
	}
}
