package windows_test

import (
	"fmt"
	"io"
	"log"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"time"
)

// programs are what the scenarios' checks run. Each becomes an .exe on the PATH.
func programs() map[string]func() {
	return map[string]func(){
		// show FILE prints a file.
		"show": func() { fmt.Print(string(must(os.ReadFile(os.Args[1])))) },
		// expect TEXT fails unless its input holds the text.
		"expect": func() {
			if input := string(must(io.ReadAll(os.Stdin))); !strings.Contains(input, os.Args[1]) {
				log.Fatalf("no %s in %q", os.Args[1], input)
			}
		},
		"arguments": func() { fmt.Printf("%q\n", os.Args[1:]) },
		"exitwith":  func() { os.Exit(must(strconv.Atoi(os.Args[1]))) },
		"linger":    func() { time.Sleep(time.Hour) },
		// spawn FILE starts linger, writes its process id to the file, and exits.
		"spawn": func() {
			child := exec.Command("linger")
			if err := child.Start(); err != nil {
				log.Fatal(err)
			}
			if err := os.WriteFile(os.Args[1], []byte(strconv.Itoa(child.Process.Pid)), 0o666); err != nil {
				log.Fatal(err)
			}
		},
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}
