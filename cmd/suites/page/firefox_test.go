package page

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp/kb"
	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"

	"latecc/cmd/suites/testbed"
)

// A firefoxWindow speaks WebDriver BiDi. Tests take turns, so one connection serves all.
type firefoxWindow struct {
	t       *testing.T
	socket  *websocket.Conn
	context string
}

// An object is the parameters of a command, which differ for each.
type object map[string]any

// A reply has the fields of all the answers and events that are used.
type reply struct {
	Type, Message string
	Params        struct{ Text string }
	Result        struct {
		Context          string
		Data             []byte
		Result           struct{ Value string }
		ExceptionDetails *struct{ Text string }
	}
}

func startFirefox(t *testing.T) func(*testing.T) window {
	path, err := exec.LookPath("firefox-esr")
	if err != nil {
		t.Skip("no firefox-esr on PATH")
	}
	home := filepath.Join(testbed.Shared, "firefox")
	check(t, os.Mkdir(home, 0o700))
	// Only the tests' own pages and servers are to be reached, and tests follow links faster than Firefox lets a page.
	const preferences = `user_pref("network.dns.disabled", true); user_pref("dom.navigation.navigationRateLimit.count", 0);`
	check(t, os.WriteFile(filepath.Join(home, "user.js"), []byte(preferences), 0o666))
	cmd := exec.Command(path, "--headless", "--no-remote", "--profile", home, "--remote-debugging-port=0")
	cmd.Env = append(os.Environ(), "HOME="+home)
	stderr, err := cmd.StderrPipe()
	check(t, cmp.Or(err, cmd.Start()))
	stopBrowser = func() { _, _ = cmd.Process.Kill(), cmd.Wait() }
	var address string
	for lines := bufio.NewScanner(stderr); address == "" && lines.Scan(); {
		_, address, _ = strings.Cut(lines.Text(), "WebDriver BiDi listening on ")
	}
	go func() { _, _ = io.Copy(io.Discard, stderr) }()
	socket, _, err := websocket.Dial(context.Background(), address+"/session", nil) //nolint:bodyclose // the socket owns it
	check(t, err)
	socket.SetReadLimit(-1)
	session := firefoxWindow{t: t, socket: socket}
	check(t, errors.Join(session.do("session.new", object{"capabilities": object{}}), session.do("session.subscribe", object{"events": []string{"log.entryAdded"}})))
	return func(t *testing.T) window {
		w := firefoxWindow{t: t, socket: socket}
		created, err := w.call("browsingContext.create", object{"type": "window"})
		check(t, err)
		w.context = created.Result.Context
		t.Cleanup(func() { check(t, w.do("browsingContext.close", object{})) })
		return w
	}
}

func (w firefoxWindow) call(method string, params object) (r reply, err error) {
	ctx, cancel := context.WithTimeout(context.Background(), 2*time.Minute)
	defer cancel()
	params["context"] = w.context
	for err = wsjson.Write(ctx, w.socket, object{"id": 1, "method": method, "params": params}); err == nil; {
		r = reply{}
		switch err = wsjson.Read(ctx, w.socket, &r); r.Type {
		case "event":
			w.t.Errorf("the page complains: %.1000s", r.Params.Text)
		case "error":
			return r, fmt.Errorf("%s: %s", method, r.Message)
		default:
			return r, err
		}
	}
	return r, err
}

func (w firefoxWindow) do(method string, params object) error {
	_, err := w.call(method, params)
	return err
}

func (w firefoxWindow) navigate(url string) error {
	return w.do("browsingContext.navigate", object{"url": url, "wait": "complete"})
}

func (w firefoxWindow) reload() error {
	return w.do("browsingContext.reload", object{"wait": "complete"})
}

func (w firefoxWindow) evaluate(script string) (string, error) {
	r, err := w.call("script.evaluate", object{"expression": script, "awaitPromise": true, "target": object{"context": w.context}})
	if thrown := r.Result.ExceptionDetails; thrown != nil {
		err = errors.New(thrown.Text)
	}
	return r.Result.Result.Value, err
}

func (w firefoxWindow) perform(device string, actions ...object) error {
	return w.do("input.performActions", object{"actions": []object{{"type": device, "id": device, "actions": actions}}})
}

var pointerDown, pointerUp = object{"type": "pointerDown", "button": 0}, object{"type": "pointerUp", "button": 0}

func pointerTo(x, y float64) object { return object{"type": "pointerMove", "x": int(x), "y": int(y)} }

// Firefox counts clicks in a row itself, until the pointer moves.
func (w firefoxWindow) click(x, y float64, nth int) error {
	if nth > 1 {
		return w.perform("pointer", pointerDown, pointerUp)
	}
	return w.perform("pointer", pointerTo(x, y), pointerDown, pointerUp)
}

func (w firefoxWindow) drag(fromX, toX, y float64) error {
	return w.perform("pointer", pointerTo(fromX, y), pointerDown, pointerTo(toX, y), pointerUp)
}

var webDriverKeys = strings.NewReplacer(kb.Backspace, "\uE003", kb.Tab, "\uE004", kb.Enter, "\uE007", kb.Escape, "\uE00C",
	kb.ArrowLeft, "\uE012", kb.ArrowUp, "\uE013", kb.ArrowRight, "\uE014", kb.ArrowDown, "\uE015")

func (w firefoxWindow) press(keys string) error {
	var actions []object
	for _, key := range webDriverKeys.Replace(keys) {
		actions = append(actions, object{"type": "keyDown", "value": string(key)}, object{"type": "keyUp", "value": string(key)})
	}
	return w.perform("key", actions...)
}

func (w firefoxWindow) resize(width, height int64) error {
	return w.do("browsingContext.setViewport", object{"viewport": object{"width": width, "height": height}})
}

// The protocol cannot change what the system prefers, so the document is told.
func (w firefoxWindow) prefer(scheme string) error {
	_, err := w.evaluate(fmt.Sprintf("document.documentElement.style.colorScheme = %q", scheme))
	return err
}

func (w firefoxWindow) screenshot() ([]byte, error) {
	r, err := w.call("browsingContext.captureScreenshot", object{})
	return r.Result.Data, err
}
