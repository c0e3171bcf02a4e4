package corpus

import (
	"fmt"
	"math/rand/v2"
	"strings"
)

var (
	nouns = []string{
		"account", "archive", "backlog", "batch", "bucket", "cache", "certificate", "checkout", "client", "cursor",
		"digest", "export", "gateway", "handler", "index", "invoice", "ledger", "limit", "lock", "migration",
		"order", "parser", "payload", "queue", "quota", "refund", "replica", "report", "request", "router",
		"schema", "shard", "snapshot", "stream", "tenant", "timeout", "token", "upload", "webhook", "worker",
	}
	adjectives = []string{
		"cached", "daily", "empty", "expired", "failed", "idle", "large", "legacy", "nested", "partial",
		"pending", "public", "regional", "shared", "signed", "slow", "stale", "strict", "trusted", "unique",
	}
	verbs = []string{
		"accepts", "blocks", "counts", "drains", "encodes", "keeps", "logs", "merges",
		"rebuilds", "rejects", "replaces", "retries", "skips", "splits", "stores", "validates",
	}
	joints = []string{" before ", " unless ", " whenever ", ", so ", ", and ", "; later ", " — even if "}
	topics = []string{
		"Background", "Why", "Options considered", "Consequences", "Open questions", "Rollout", "Risks",
		"What we measured", "The `retry_after` field", "Limits, in practice", "Notes for v2.1", "Is it safe?",
	}
)

// anchor is GitHub's fragment for one of the topics. It does not ask the code that is measured.
func anchor(topic string) string {
	return strings.ToLower(strings.NewReplacer(" ", "-", "`", "", ",", "", ".", "", "?", "").Replace(topic))
}

// An author makes up Markdown.
type author struct{ *rand.Rand }

func pick[T any](a author, from []T) T { return from[a.IntN(len(from))] }

func (a author) noun() string    { return pick(a, nouns) }
func (a author) subject() string { return pick(a, adjectives) + " " + a.noun() }
func (a author) folder() string  { return "server/" + a.noun() }
func (a author) code() string    { return "`" + a.noun() + "." + capital(a.noun()) + "()`" }
func (a author) title() string   { return capital(a.subject()) + " " + a.noun() }

func capital(text string) string { return strings.ToUpper(text[:1]) + text[1:] }

func (a author) headings() []string {
	var headings []string
	for _, i := range a.Perm(len(topics))[:2+a.IntN(3)] {
		headings = append(headings, topics[i])
	}
	return headings
}

func (a author) clause() string {
	object := "each " + a.subject()
	switch a.IntN(10) {
	case 0:
		object = "**" + object + "**"
	case 1:
		object = "_" + object + "_"
	case 2, 3:
		object = a.code()
	}
	return "the " + a.subject() + " " + pick(a, verbs) + " " + object
}

func (a author) sentence() string {
	text := capital(a.clause())
	if a.IntN(2) == 0 {
		text += pick(a, joints) + a.clause()
	}
	return text + "."
}

func (a author) paragraph() string {
	return a.repeat(func(int) string { return a.sentence() + "\n" })
}

func (a author) longParagraph() string { return a.repeat(func(int) string { return a.paragraph() }) }

// repeat joins two to four lines.
func (a author) repeat(line func(number int) string) string {
	var text strings.Builder
	for i := range 2 + a.IntN(3) {
		text.WriteString(line(i + 1))
	}
	return text.String()
}

func (a author) block() string {
	switch a.IntN(9) {
	case 0:
		return a.repeat(func(int) string { return "- " + capital(a.clause()) + "\n" }) + "  - " + a.sentence() + "\n"
	case 1:
		return a.repeat(func(number int) string { return fmt.Sprintf("%d. %s.\n", number, capital(a.clause())) })
	case 2, 3:
		return "```go\n" + a.repeat(func(int) string {
			return fmt.Sprintf("if err := %s[i].Check(ctx, *%s); err != nil {\n\treturn err\n}\n", a.noun(), a.noun())
		}) + "```\n"
	case 4, 5:
		return "| Case | Call | Time |\n|---|---|--:|\n" + a.repeat(func(int) string {
			return fmt.Sprintf("| %s | %s | %d ms |\n", capital(a.subject()), a.code(), a.IntN(900))
		})
	case 6:
		return "> **Note:** " + a.sentence() + "\n"
	}
	return a.paragraph()
}
