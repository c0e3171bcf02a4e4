package shell

import (
	"errors"
	"os/exec"
	"path/filepath"
	"strings"

	"golang.org/x/sys/windows"
)

// adaptBatchFile makes a batch file, such as npm.cmd, get its arguments as any program does.
// Left to itself, Windows hands the line to cmd, which takes ./test for a switch and a|b for a pipeline.
func adaptBatchFile(cmd *exec.Cmd) error {
	if ext := strings.ToLower(filepath.Ext(cmd.Path)); ext != ".cmd" && ext != ".bat" {
		return nil
	}
	system, err := windows.GetSystemDirectory()
	if err != nil {
		return err
	}
	words := []string{batchWord(filepath.Clean(cmd.Path))}
	for _, arg := range cmd.Args[1:] {
		if strings.ContainsAny(arg, "\r\n") {
			return errors.New(cmd.Args[0] + ": an argument of a batch file cannot hold a line break")
		}
		if name, ok := variableIn(arg, cmd.Env); ok {
			return errors.New(cmd.Args[0] + ": cmd would expand %" + name + "% in an argument of a batch file; " +
				"write $" + name + ", or run the program that the batch file calls")
		}
		words = append(words, batchWord(arg))
	}
	cmd.Path = filepath.Join(system, "cmd.exe")
	cmd.SysProcAttr.CmdLine = `cmd.exe /d /v:off /s /c "` + strings.Join(words, " ") + `"`
	return nil
}

// variableIn returns a variable that cmd would expand in a word, which no quotes prevent.
func variableIn(word string, env []string) (name string, ok bool) {
	for _, entry := range append([]string{"CD", "DATE", "TIME", "RANDOM", "ERRORLEVEL"}, env...) {
		name, _, _ = strings.Cut(entry, "=")
		if name != "" && strings.Contains(strings.ToUpper(word), "%"+strings.ToUpper(name)+"%") {
			return name, true
		}
	}
	return "", false
}

// batchWord quotes a word for cmd, and for the program to which a batch file passes it on.
func batchWord(word string) string {
	if word != "" && !strings.ContainsAny(word, " \t\"&|<>^(),;=") {
		return word
	}
	// To that program, backslashes before a quote count half.
	parts := strings.Split(word, `"`)
	for i, part := range parts {
		parts[i] += part[len(strings.TrimRight(part, `\`)):]
	}
	return `"` + strings.Join(parts, `""`) + `"`
}
