// Package page writes results as one HTML file that needs no network.
//
// A page is fixed markup, fixed scripts and one block of JSON. The scripts put
// that data in text nodes only, and the page's policy lets no other script run.
package page

import (
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"html"
	"io"
	"strings"

	"latecc/cmd/internal/base/display"
)

var (
	//go:embed assets/vendor/d3.min.js
	library string
	//go:embed assets/vendor/LICENSES.txt
	licences string
	//go:embed assets/page.css
	style string
	//go:embed assets/common.js
	commonScript string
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
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; script-src %s">
<title>%s – latecc</title>
<style>%s</style>
<header></header>
<noscript>This page is drawn by a script.</noscript>
%s
<footer><details><summary>Drawn with d3-flame-graph and d3: licences</summary><pre>%s</pre></details></footer>
<script type="application/json" id="data">%s</script>
<script>%s</script>
</html>
`

func write[Data any](w io.Writer, title, body string, data Data, scripts ...string) error {
	// Marshal escapes every <, so the data cannot end its element.
	encoded, err := json.Marshal(data)
	if err != nil {
		return err
	}
	script := "\"use strict\";\n" + library + commonScript + strings.Join(scripts, "")
	script = strings.ReplaceAll(script, "\r\n", "\n") // as the browser does before it hashes
	hash := sha256.Sum256([]byte(script))
	allowed := "'sha256-" + base64.StdEncoding.EncodeToString(hash[:]) + "'"
	_, err = fmt.Fprintf(w, skeleton, allowed, html.EscapeString(display.Clean(title)), style, body, html.EscapeString(licences), display.EscapeControls(encoded), script)
	return err
}
