package page

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"

	"latecc/cmd/suites/testbed"
)

type chromiumWindow struct{ ctx context.Context }

func startChromium(t *testing.T) func(*testing.T) window {
	path, err := exec.LookPath("chromium")
	if err != nil {
		t.Skip("no chromium on PATH")
	}
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(path), chromedp.UserDataDir(filepath.Join(testbed.Shared, "chromium")),
		chromedp.StartTimeout(2*time.Minute),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0)) // it does not start as root otherwise
	for _, flag := range []string{"gpu", "quic", "background-networking", "component-update", "sync", "lcd-text"} {
		options = append(options, chromedp.Flag("disable-"+flag, true))
	}
	allocator, stop := chromedp.NewExecAllocator(context.Background(), options...)
	first, closeFirst := chromedp.NewContext(allocator)
	stopBrowser = func() {
		closeFirst()
		stop()
	}
	check(t, chromedp.Do(first))
	return func(t *testing.T) window {
		limited, cancel := context.WithTimeout(first, 5*time.Minute)
		// In a window of its own, since a tab in the background draws no frames.
		ctx, closeTab := chromedp.NewContext(limited, chromedp.WithNewWindow(true))
		var listening sync.WaitGroup
		t.Cleanup(func() {
			closeTab()
			cancel()
			listening.Wait()
		})
		check(t, chromedp.Do(ctx))
		console := chromedp.Console(ctx)
		listening.Go(func() {
			for message, err := range console {
				if err != nil {
					return // the tab has closed
				}
				// Chromium logs a refusal, or a server that is gone, though the page deals with it.
				if text := fmt.Sprint(message); !strings.Contains(text, "Failed to load resource") {
					t.Errorf("the page complains: %.1000s", text)
				}
			}
		})
		return chromiumWindow{ctx}
	}
}

func (w chromiumWindow) navigate(url string) error { return chromedp.Do(w.ctx, chromedp.Navigate(url)) }
func (w chromiumWindow) reload() error             { return chromedp.Do(w.ctx, chromedp.Reload()) }
func (w chromiumWindow) press(keys string) error   { return chromedp.Do(w.ctx, chromedp.KeyEvent(keys)) }

func (w chromiumWindow) evaluate(script string) (string, error) {
	return chromedp.Run(w.ctx, chromedp.Evaluate[string](script, chromedp.EvalAwaitPromise))
}

func (w chromiumWindow) click(x, y float64, nth int) error {
	return chromedp.Do(w.ctx, chromedp.MouseClickXY(x, y, chromedp.ClickCount(nth)))
}

func (w chromiumWindow) drag(fromX, toX, y float64) error {
	return chromedp.Do(w.ctx, chromedp.MouseEvent("mousePressed", fromX, y, chromedp.ButtonLeft, chromedp.ClickCount(1)),
		chromedp.MouseEvent("mouseMoved", toX, y, chromedp.ButtonLeft), chromedp.MouseEvent("mouseReleased", toX, y, chromedp.ButtonLeft, chromedp.ClickCount(1)))
}

func (w chromiumWindow) resize(width, height int64) error {
	return chromedp.Do(w.ctx, chromedp.EmulateViewport(width, height))
}

func (w chromiumWindow) prefer(scheme string) error {
	_, err := chromedp.Call(w.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}}})
	return err
}

func (w chromiumWindow) screenshot() ([]byte, error) {
	return chromedp.Run(w.ctx, chromedp.CaptureScreenshot())
}
