package receipt

import (
	"cmp"
	"io"
	"net/url"
	"strings"

	"github.com/coldstart/coldstart/checks"
	"github.com/coldstart/coldstart/record/phrase"
)

// The part of SARIF 2.1.0 that a receipt needs. A class is a rule and a finding
// is a result; a class that gave no verdict is a notification of the invocation.
type (
	sarifLog struct {
		Schema  string     `json:"$schema"`
		Version string     `json:"version"`
		Runs    []sarifRun `json:"runs"`
	}
	sarifRun struct {
		Tool struct {
			Driver sarifDriver `json:"driver"`
		} `json:"tool"`
		Invocations []sarifInvocation `json:"invocations"`
		Results     []sarifResult     `json:"results"`
	}
	sarifDriver struct {
		Name    string      `json:"name"`
		Version string      `json:"version"`
		Rules   []sarifRule `json:"rules"`
	}
	sarifRule struct {
		ID               string     `json:"id"`
		ShortDescription *sarifText `json:"shortDescription,omitempty"`
		FullDescription  *sarifText `json:"fullDescription,omitempty"`
		Help             *sarifText `json:"help,omitempty"`
	}
	sarifInvocation struct {
		ExecutionSuccessful bool                `json:"executionSuccessful"`
		ExitCode            int                 `json:"exitCode"`
		ExitCodeDescription string              `json:"exitCodeDescription"`
		Notifications       []sarifNotification `json:"toolExecutionNotifications"`
	}
	sarifNotification struct {
		Level          string    `json:"level"`
		Message        sarifText `json:"message"`
		AssociatedRule sarifRule `json:"associatedRule,omitzero"`
	}
	sarifResult struct {
		RuleID    string           `json:"ruleId"`
		RuleIndex int              `json:"ruleIndex"`
		Level     checks.Severity  `json:"level"`
		Message   sarifText        `json:"message"`
		Locations [1]sarifLocation `json:"locations"`
	}
	sarifLocation struct {
		Physical struct {
			Artifact struct {
				URI       string `json:"uri"`
				URIBaseID string `json:"uriBaseId"`
			} `json:"artifactLocation"`
			Region struct {
				StartLine int `json:"startLine"`
			} `json:"region"`
		} `json:"physicalLocation"`
	}
	sarifText struct {
		Text     string `json:"text"`
		Markdown string `json:"markdown,omitempty"`
	}
)

func writeSARIF(w io.Writer, r page) error {
	runner, roster := r.heading()
	notices := []sarifNotification{{Level: "note", Message: sarifMessage(runner + "; " + roster)}}
	if r.Error != "" {
		notices = append(notices, sarifNotification{Level: "error", Message: sarifMessage(r.Error)})
	}
	driver := sarifDriver{Name: "coldstart", Version: r.Runner, Rules: []sarifRule{}}
	run := sarifRun{Results: []sarifResult{}}
	for i, class := range r.Classes {
		driver.Rules = append(driver.Rules, ruleOf(class))
		if class.Reason != "" {
			level := "note"
			if class.Status == checks.Broken {
				level = "error"
			}
			text := class.Name + " is " + string(class.Status) + ": " + reasonText(class)
			notices = append(notices, sarifNotification{level, sarifMessage(text), sarifRule{ID: class.Name}})
		}
		for _, f := range class.Findings {
			var at sarifLocation
			at.Physical.Artifact.URI = (&url.URL{Path: repoPath(r, f)}).String()
			at.Physical.Artifact.URIBaseID = "%SRCROOT%"
			at.Physical.Region.StartLine = max(f.Line, 1) // code scanning requires a line
			run.Results = append(run.Results, sarifResult{
				RuleID: class.Name, RuleIndex: i, Level: f.Severity,
				Message: sarifMessage(problemText(f.Problem)), Locations: [1]sarifLocation{at},
			})
		}
	}
	run.Tool.Driver = driver
	run.Invocations = []sarifInvocation{{r.Exit != 2, r.Exit, r.claim, notices}}
	return encoder(w).Encode(sarifLog{"https://json.schemastore.org/sarif-2.1.0.json", "2.1.0", []sarifRun{run}})
}

// ruleOf describes a class with the texts that GitHub's code scanning asks for, and within its limit.
func ruleOf(class checks.Result) sarifRule {
	const longest = 1000
	doc := cmp.Or(class.Doc, class.Summary)
	opening, _, _ := strings.Cut(doc, "\n\n")
	return sarifRule{
		ID:               class.Name,
		ShortDescription: &sarifText{Text: phrase.Clip(class.Summary, longest)},
		FullDescription:  &sarifText{Text: phrase.Clip(opening, longest)},
		Help:             &sarifText{Text: doc, Markdown: class.Doc},
	}
}

// sarifMessage keeps text literal: in a message, brackets would make a link
// and braces a placeholder.
func sarifMessage(text string) sarifText { return sarifText{Text: sarifEscaper.Replace(text)} }

var sarifEscaper = strings.NewReplacer("[", `\[`, "]", `\]`, "{", "{{", "}", "}}")
