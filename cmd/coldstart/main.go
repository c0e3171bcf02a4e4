// Coldstart is a session harness for coding agents. Run it with --help for its verbs.
package main

import (
	"context"
	"os"

	"github.com/coldstart/coldstart/checks"
	"github.com/coldstart/coldstart/checks/classes"
	"github.com/coldstart/coldstart/internal/cli"
	"github.com/coldstart/coldstart/internal/process"
)

func main() {
	checks.ServeChild(classes.Roster)
	os.Exit(cli.Run(context.Background(), cli.Invocation{
		Args: os.Args[1:], Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr, Process: process.Own{},
	}))
}
