// Package page writes results as one HTML file that needs no network.
//
// A page is fixed markup, fixed scripts and one block of JSON. The scripts put
// that data in text nodes only, and the page's policy lets no other script run.
package page

import (
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"html"
	"io"
	"path"
	"regexp"
	"strings"

	"latecc/cmd/internal/base/display"
)

//go:embed assets
var assets embed.FS

// A kind of page is a folder of the assets, with body.html, style.css and the module main.js.
type kind string

const shared, resultsPage, profilePage kind = "shared", "results", "profile"

// A header tops every page.
type header struct {
	Title    string   `json:"title"`
	Facts    []string `json:"facts"`
	Warnings []string `json:"warnings"`
}

const skeleton = `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; connect-src 'self'; img-src data:; style-src 'unsafe-inline'; script-src 'sha256-%s'">
<link rel="icon" href="data:,">
<title>%s – latecc</title>
<style>%s</style>
<noscript>This page is drawn by a script.</noscript>
%s
<script type="application/json" id="data">%s</script>
<script type="module">%s</script>
</html>
`

func (k kind) file(name string) string {
	text, err := assets.ReadFile(path.Join("assets", string(k), name))
	if err != nil {
		panic(err) // the files are part of the program
	}
	return strings.ReplaceAll(string(text), "\r\n", "\n") // as the browser does before it hashes
}

var importLine = regexp.MustCompile(`(?m)^import \{.*\} from "(.*)";\n`)

// script joins a module and those that it imports into one, as the page's policy lets it load no other.
// So all top-level names of a page must differ.
func (k kind) script(name string, joined map[string]bool) string {
	if joined[name] {
		return ""
	}
	joined[name] = true
	text, before := k.file(name), ""
	for _, match := range importLine.FindAllStringSubmatch(text, -1) {
		before += k.script(path.Join(path.Dir(name), match[1]), joined)
	}
	return before + importLine.ReplaceAllString(text, "")
}

// encode escapes every <, so that the data cannot end its element.
func encode[Data any](data Data) ([]byte, error) {
	encoded, err := json.Marshal(data)
	return display.EscapeControls(encoded), err
}

func (k kind) write(w io.Writer, title string, data []byte) error {
	script := k.script("main.js", map[string]bool{})
	hash := sha256.Sum256([]byte(script))
	_, err := fmt.Fprintf(w, skeleton, base64.StdEncoding.EncodeToString(hash[:]), html.EscapeString(display.Clean(title)),
		shared.file("style.css")+k.file("style.css"), k.file("body.html"), data, script)
	return err
}
