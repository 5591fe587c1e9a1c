// Codecs runs a file through many packages of the standard library, the same way every time.
package main

import (
	"bufio"
	"bytes"
	"compress/flate"
	"compress/lzw"
	"encoding/base64"
	"encoding/csv"
	"encoding/xml"
	"fmt"
	"image"
	"image/gif"
	"image/jpeg"
	"image/png"
	"index/suffixarray"
	"io"
	"os"
	"regexp"
	"text/scanner"
	"text/template/parse"
)

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func roundTrip(text []byte, pack func(io.Writer) io.WriteCloser, unpack func(io.Reader) io.Reader) int {
	var packed bytes.Buffer
	w := pack(&packed)
	must(w.Write(text))
	check(w.Close())
	return len(must(io.ReadAll(unpack(&packed))))
}

func compress(text []byte) (n int) {
	for _, level := range []int{flate.BestSpeed, flate.DefaultCompression} {
		n += roundTrip(text, func(w io.Writer) io.WriteCloser { return must(flate.NewWriter(w, level)) }, func(r io.Reader) io.Reader { return flate.NewReader(r) })
	}
	n += roundTrip(text, func(w io.Writer) io.WriteCloser { return lzw.NewWriter(w, lzw.LSB, 8) }, func(r io.Reader) io.Reader { return lzw.NewReader(r, lzw.LSB, 8) })
	return n + roundTrip(text, func(w io.Writer) io.WriteCloser { return base64.NewEncoder(base64.StdEncoding, w) },
		func(r io.Reader) io.Reader { return base64.NewDecoder(base64.StdEncoding, r) })
}

func pictures(text []byte) int {
	picture := image.NewRGBA(image.Rect(0, 0, 24, 24))
	copy(picture.Pix, text)
	var a, b, c bytes.Buffer
	check(png.Encode(&a, picture))
	check(jpeg.Encode(&b, picture, nil))
	check(gif.Encode(&c, picture, nil))
	return must(png.Decode(&a)).Bounds().Dx() + must(jpeg.Decode(&b)).Bounds().Dx() + must(gif.Decode(&c)).Bounds().Dx()
}

type document struct {
	Lines []line `xml:"line"`
}

type line struct {
	Number int    `xml:"n,attr"`
	Text   string `xml:",chardata"`
}

func records(text []byte) int {
	var doc, again document
	var table bytes.Buffer
	rows := csv.NewWriter(&table)
	for lines := bufio.NewScanner(bytes.NewReader(text)); lines.Scan(); {
		doc.Lines = append(doc.Lines, line{len(doc.Lines), lines.Text()})
		check(rows.Write([]string{"line", lines.Text()}))
	}
	rows.Flush()
	check(xml.Unmarshal(must(xml.Marshal(doc)), &again))
	return len(again.Lines) + len(must(csv.NewReader(&table).ReadAll()))
}

func search(text []byte) (n int) {
	for _, pattern := range []string{`func \((\w+) \*?(\w+)\) ([A-Z]\w*)`, `(?i)err(or)?s?\b`, `^//.*$|[[:digit:]]{2,4}`} {
		n += len(regexp.MustCompile(pattern).FindAllSubmatch(text, -1))
	}
	var tokens scanner.Scanner
	for tokens.Init(bytes.NewReader(text)); tokens.Scan() != scanner.EOF; {
		n++
	}
	trees := must(parse.Parse("page", `{{range $i, $x := .Items}}{{if $x.Done}}{{$i}}{{else}}{{with .Name}}{{. | print "a" 1.5}}{{end}}{{end}}{{end}}`, "", "", map[string]any{"print": fmt.Sprint}))
	return n + len(trees["page"].Root.String()) + len(suffixarray.New(text).Lookup([]byte("conn"), -1))
}

func main() {
	text := must(os.ReadFile(os.Args[1]))
	fmt.Println(compress(text), pictures(text), records(text), search(text))
}
