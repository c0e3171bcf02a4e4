package shell

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/coldstart/coldstart/shell/quoting"
)

func parse(line string) (*syntax.File, error) {
	file, err := syntax.NewParser().Parse(strings.NewReader(line), "")
	switch {
	case err != nil:
		return nil, fmt.Errorf("does not parse: %w; write it as for bash", err)
	case len(file.Stmts) == 0:
		return nil, errors.New("could not start: the command is empty")
	}
	// Pasted text has them. `grep -q a b` with one would search its empty input, and say "no".
	for node := range syntax.Preorder(file) {
		if word, ok := node.(*syntax.Word); ok && slices.ContainsFunc(word.Parts, hasNoBreakSpace) {
			return nil, fmt.Errorf("does not parse: %s: a no-break space is no space to a shell; "+
				"type a plain one, or put it in quotes", word.Pos())
		}
	}
	return file, nil
}

func hasNoBreakSpace(part syntax.WordPart) bool {
	unquoted, ok := part.(*syntax.Lit)
	return ok && strings.Contains(unquoted.Value, "\u00a0")
}

// Words returns the words of each simple command in a line, in order, without
// running anything. That includes the commands in `$(…)`.
//
// Quotes are taken off, and assignments and redirections are left out. What only
// a run could expand, such as $NAME or a glob, stays as it was typed.
func Words(line string) ([][]string, error) {
	file, err := parse(line)
	if err != nil {
		return nil, err
	}
	var commands [][]string
	for node := range syntax.Preorder(file) {
		if call, ok := node.(*syntax.CallExpr); ok && len(call.Args) > 0 {
			commands = append(commands, wordsOf(call))
		}
	}
	return commands, nil
}

func wordsOf(call *syntax.CallExpr) []string {
	words := make([]string, len(call.Args))
	for i, word := range call.Args {
		words[i] = unquote(word.Parts, false)
	}
	return words
}

func unquote(parts []syntax.WordPart, inQuotes bool) string {
	var text strings.Builder
	for _, part := range parts {
		switch part := part.(type) {
		case *syntax.Lit:
			text.WriteString(quoting.Unescape(part.Value, inQuotes))
		case *syntax.SglQuoted:
			text.WriteString(part.Value)
		case *syntax.DblQuoted:
			text.WriteString(unquote(part.Parts, true))
		default:
			_ = syntax.NewPrinter().Print(&text, part) // a Builder never fails
		}
	}
	return text.String()
}

// word returns a word that expands to text.
func word(text string) *syntax.Word {
	return &syntax.Word{Parts: []syntax.WordPart{&syntax.SglQuoted{Value: text}}}
}

// call returns a statement that runs a simple command.
func call(words ...string) *syntax.Stmt {
	command := &syntax.CallExpr{}
	for _, text := range words {
		command.Args = append(command.Args, word(text))
	}
	return &syntax.Stmt{Cmd: command}
}

// pipeOf returns the statement's command, if that is a pipeline.
func pipeOf(stmt *syntax.Stmt) (*syntax.BinaryCmd, bool) {
	pipe, ok := stmt.Cmd.(*syntax.BinaryCmd)
	return pipe, ok && (pipe.Op == syntax.Pipe || pipe.Op == syntax.PipeAll)
}
