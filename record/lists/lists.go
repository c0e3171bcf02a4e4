// Package lists has the few operations on slices that the standard library lacks.
package lists

import (
	"slices"
	"strings"
)

// Union returns a followed by what only b has.
func Union(a, b []string) []string {
	var all []string
	seen := make(map[string]bool, len(a)+len(b))
	for _, item := range slices.Concat(a, b) {
		if !seen[item] {
			all, seen[item] = append(all, item), true
		}
	}
	return all
}

// OrEmpty keeps a list from being null in JSON.
func OrEmpty[T any](list []T) []T {
	if list == nil {
		return []T{}
	}
	return list
}

// Trimmed returns the texts without surrounding space, and without blank ones.
func Trimmed(texts []string) []string {
	var kept []string
	for _, text := range texts {
		if text = strings.TrimSpace(strings.ToValidUTF8(text, "\uFFFD")); text != "" {
			kept = append(kept, text)
		}
	}
	return kept
}

// Missing returns the items of want that have lacks, counting repeats.
func Missing[T comparable](have, want []T) []T {
	spare := make(map[T]int, len(have))
	for _, item := range have {
		spare[item]++
	}
	var missing []T
	for _, item := range want {
		if spare[item]--; spare[item] < 0 {
			missing = append(missing, item)
		}
	}
	return missing
}
