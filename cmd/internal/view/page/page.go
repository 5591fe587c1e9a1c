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
	"strings"

	"latecc/cmd/internal/base/display"
)

//go:embed assets
var assets embed.FS

// A kind of page is a folder of the assets, with body.html, style.css and scripts.
type kind struct {
	folder string
	// scripts are joined in this order, so each may use those before it at once, and the others later.
	scripts []string
}

var (
	shared      = kind{"shared", strings.Fields("dom numbers table plot")}
	resultsPage = kind{"results", strings.Fields("main")}
	profilePage = kind{"profile", strings.Fields(`data state links figures compare metrics search boxes colours matches flame
		functions source histogram timeline latency tracks waits critical resources groups run findings overview panel live keys main`)}
)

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
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'sha256-%s'">
<link rel="icon" href="data:,">
<title>%s – latecc</title>
<style>%s</style>
<noscript>This page is drawn by a script.</noscript>
%s
<script type="application/json" id="data">%s</script>
<script>%s</script>
</html>
`

func (k kind) file(name string) string {
	text, err := assets.ReadFile("assets/" + k.folder + "/" + name)
	if err != nil {
		panic(err) // the files are part of the program
	}
	return strings.ReplaceAll(string(text), "\r\n", "\n") // as the browser does before it hashes
}

func (k kind) script() string {
	return strings.Join(mapped(k.scripts, func(name string) string { return k.file(name + ".js") }), "\n")
}

// encode escapes every <, so that the data cannot end its element.
func encode[Data any](data Data) ([]byte, error) {
	encoded, err := json.Marshal(data)
	return display.EscapeControls(encoded), err
}

func (k kind) write(w io.Writer, title string, data []byte) error {
	script := "\"use strict\";\n" + shared.script() + k.script()
	hash := sha256.Sum256([]byte(script))
	_, err := fmt.Fprintf(w, skeleton, base64.StdEncoding.EncodeToString(hash[:]), html.EscapeString(display.Clean(title)),
		shared.file("style.css")+k.file("style.css"), k.file("body.html"), data, script)
	return err
}
