// Package browser drives headless Chromium, for the tests and the picture of the board's page.
//
// It speaks the DevTools protocol over a pipe, so no port is opened. The libraries
// for this bring bindings for the whole protocol, of which a handful of calls are needed here.
package browser

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"time"
)

// ErrNone says that there is no Chromium to drive.
var ErrNone = errors.New("chromium is not on PATH; on Debian, install it with `apt-get install chromium`")

// A Browser has one tab. It is not safe for concurrent use.
type Browser struct {
	Complaints []string // script errors, and what the browser logged, such as a breach of the page's policy
	Requests   []string // the address of everything that it asked for

	process  *exec.Cmd
	profile  string
	commands *os.File
	answers  *os.File
	reader   *bufio.Reader
	session  string
	calls    int
	loaded   bool
}

// Start starts a browser, which ends with the context or with Close.
func Start(ctx context.Context) (*Browser, error) {
	program, err := exec.LookPath("chromium")
	if err != nil {
		return nil, ErrNone
	}
	b := &Browser{}
	if b.profile, err = os.MkdirTemp("", "coldstart-chromium-"); err != nil {
		return nil, err
	}
	b.process = exec.CommandContext(ctx, program, "--headless", "--remote-debugging-pipe", "--user-data-dir="+b.profile,
		"--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
		"--disable-component-update", "--disable-sync", "--hide-scrollbars", "--host-resolver-rules=MAP * ~NOTFOUND")
	b.process.Env = append(os.Environ(), "XDG_CONFIG_HOME="+b.profile) // where it keeps crash reports
	// Its helpers share this output, so waiting for the end of it waits for them too.
	b.process.Stderr, b.process.WaitDelay = io.Discard, 10*time.Second
	if os.Geteuid() == 0 { // its sandbox refuses root
		b.process.Args = append(b.process.Args, "--no-sandbox")
	}
	if err := b.connect(); err != nil {
		return nil, errors.Join(fmt.Errorf("start chromium: %w", err), b.Close())
	}
	return b, nil
}

func (b *Browser) connect() error {
	theirCommands, commands, err := os.Pipe()
	if err != nil {
		return err
	}
	answers, theirAnswers, err := os.Pipe()
	if err != nil {
		return err
	}
	b.commands, b.answers, b.reader = commands, answers, bufio.NewReader(answers)
	b.process.ExtraFiles = []*os.File{theirCommands, theirAnswers}
	if err := errors.Join(b.process.Start(), theirCommands.Close(), theirAnswers.Close()); err != nil {
		return err
	}
	tab, err := call[struct{ TargetID string }](b, "Target.createTarget", `{"url": "about:blank"}`)
	if err != nil {
		return err
	}
	attached, err := call[struct{ SessionID string }](b, "Target.attachToTarget",
		`{"flatten": true, "targetId": `+quote(tab.TargetID)+`}`)
	b.session = attached.SessionID
	for _, domain := range []string{"Page", "Runtime", "Log", "Network"} {
		err = errors.Join(err, b.send(domain+".enable", "{}"))
	}
	return err
}

// Close ends the browser, and removes its profile.
func (b *Browser) Close() error {
	_ = b.commands.Close() // Chromium takes that as the word to exit
	_ = b.process.Wait()   // how it exits says nothing of the page
	_ = b.answers.Close()  // only read
	return os.RemoveAll(b.profile)
}

// A Screen is what a page is shown on.
type Screen struct {
	Width, Height int
	Dark          bool
}

// Open loads an address afresh, and waits until it has loaded.
func (b *Browser) Open(address string, screen Screen) error {
	scheme := "light"
	if screen.Dark {
		scheme = "dark"
	}
	err := errors.Join(
		b.send("Emulation.setDeviceMetricsOverride", fmt.Sprintf(
			`{"width": %d, "height": %d, "deviceScaleFactor": 1, "mobile": false}`, screen.Width, screen.Height)),
		b.send("Emulation.setEmulatedMedia", `{"features": [{"name": "prefers-color-scheme", "value": "`+scheme+`"}]}`),
	)
	// Without the blank page, an address that differs only in its fragment would load nothing.
	for _, next := range []string{"about:blank", address} {
		b.loaded = false
		err = errors.Join(err, b.send("Page.navigate", `{"url": `+quote(next)+`}`))
		for err == nil && !b.loaded {
			_, err = b.receive()
		}
	}
	return err
}

// Evaluate returns the value of a JavaScript expression as a string, once the page has drawn what is pending.
func (b *Browser) Evaluate(expression string) (string, error) {
	const drawn = "new Promise(drawn => requestAnimationFrame(() => setTimeout(drawn)))"
	expression = drawn + ".then(() => " + expression + ").then(String)"
	answer, err := call[struct {
		Result           struct{ Value string }
		ExceptionDetails json.RawMessage
	}](b, "Runtime.evaluate", `{"awaitPromise": true, "expression": `+quote(expression)+`}`)
	if answer.ExceptionDetails != nil {
		return "", fmt.Errorf("%s: %s", expression, answer.ExceptionDetails)
	}
	return answer.Result.Value, err
}

// Press presses keys, each a character or a name such as "Enter".
func (b *Browser) Press(keys ...string) (err error) {
	for _, key := range keys {
		text, code := key, map[string]int{"Tab": 9, "Enter": 13, "Escape": 27}[key]
		if key == "Enter" {
			text = "\r"
		} else if len(key) > 1 {
			text = ""
		}
		for _, kind := range []string{"keyDown", "keyUp"} {
			err = errors.Join(err, b.send("Input.dispatchKeyEvent", fmt.Sprintf(
				`{"type": %q, "key": %s, "text": %s, "windowsVirtualKeyCode": %d}`,
				kind, quote(key), quote(text), code)))
		}
	}
	return err
}

// Screenshot returns what the screen shows, as a PNG.
func (b *Browser) Screenshot() ([]byte, error) {
	shot, err := call[struct{ Data []byte }](b, "Page.captureScreenshot", "{}")
	return shot.Data, err
}

type message struct {
	ID        int             `json:"id"`
	SessionID string          `json:"sessionId,omitempty"`
	Method    string          `json:"method"`
	Params    json.RawMessage `json:"params"`
	Result    json.RawMessage `json:"result,omitempty"`
	Error     json.RawMessage `json:"error,omitempty"`
}

func (b *Browser) send(method, params string) error {
	_, err := call[struct{}](b, method, params)
	return err
}

func call[Result any](b *Browser, method, params string) (result Result, err error) {
	b.calls++
	request, err := json.Marshal(message{ID: b.calls, SessionID: b.session, Method: method, Params: []byte(params)})
	if err == nil {
		_, err = b.commands.Write(append(request, 0))
	}
	var answer message
	for err == nil && answer.ID != b.calls {
		answer, err = b.receive()
	}
	switch {
	case err != nil:
		return result, fmt.Errorf("%s: %w", method, err)
	case answer.Error != nil:
		return result, fmt.Errorf("%s: %s", method, answer.Error)
	}
	err = json.Unmarshal(answer.Result, &result)
	return result, err
}

// receive reads one message, and takes note of it if it is an event.
func (b *Browser) receive() (m message, err error) {
	raw, err := b.reader.ReadBytes(0)
	if err != nil {
		return m, err
	}
	err = json.Unmarshal(raw[:len(raw)-1], &m)
	switch m.Method {
	case "Page.loadEventFired":
		b.loaded = true
	case "Runtime.exceptionThrown", "Log.entryAdded":
		b.Complaints = append(b.Complaints, string(m.Params))
	case "Network.requestWillBeSent":
		var sent struct{ Request struct{ URL string } }
		err = json.Unmarshal(m.Params, &sent)
		b.Requests = append(b.Requests, sent.Request.URL)
	}
	return m, err
}

func quote(text string) string {
	quoted, _ := json.Marshal(text) //nolint:errchkjson // a string always encodes
	return string(quoted)
}
