// Package display writes numbers, names and tables for a terminal.
package display

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Clean spells out control characters, so that a name from a user's program
// cannot steer the terminal.
func Clean(s string) string {
	var out strings.Builder
	for i, r := range s {
		switch {
		case r == utf8.RuneError && !strings.HasPrefix(s[i:], "\ufffd"):
			fmt.Fprintf(&out, `\x%02x`, s[i])
		case !unicode.IsGraphic(r):
			out.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		default:
			out.WriteRune(r)
		}
	}
	return out.String()
}

// CleanLines is Clean for text whose line breaks and tabs are meant.
func CleanLines(s string) string {
	lines := strings.Split(strings.ReplaceAll(s, "\t", "    "), "\n")
	for i := range lines {
		lines[i] = Clean(lines[i])
	}
	return strings.Join(lines, "\n")
}

// threeDigits writes a number from 0 to 999.5 with three significant digits.
func threeDigits(x float64) string {
	switch magnitude := math.Abs(x); {
	case magnitude >= 99.95:
		return fmt.Sprintf("%.0f", x)
	case magnitude >= 9.995:
		return fmt.Sprintf("%.1f", x)
	}
	return fmt.Sprintf("%.2f", x)
}

func scaled(x, step float64, units ...string) string {
	unit := 0
	for ; math.Abs(x) >= 999.5 && unit < len(units)-1; unit++ {
		x /= step
	}
	if unit == 0 {
		return fmt.Sprintf("%.0f%s", x, units[0])
	}
	return threeDigits(x) + units[unit]
}

// Duration writes nanoseconds in the unit that suits them.
func Duration(ns float64) string { return scaled(ns, 1000, "ns", "µs", "ms", "s") }

// Bytes writes a size in the unit that suits it.
func Bytes(n float64) string { return scaled(n, 1024, "B", "KiB", "MiB", "GiB", "TiB") }

// Count writes every digit of a count, in groups of three.
func Count(n float64) string {
	digits := strconv.FormatFloat(math.Round(math.Abs(n)), 'f', 0, 64)
	for i := len(digits) - 3; i > 0; i -= 3 {
		digits = digits[:i] + "," + digits[i:]
	}
	if n <= -0.5 {
		return "-" + digits
	}
	return digits
}

// Percent writes part's share of whole.
func Percent(part, whole float64) string {
	if whole == 0 {
		return Unknown
	}
	return fmt.Sprintf("%.1f%%", 100*part/whole)
}

// Unknown stands in a table for a value that is null in JSON.
const Unknown = "-"

// Estimate marks a value that is not exact.
func Estimate(value string, estimated bool) string {
	if estimated {
		return "~" + value
	}
	return value
}

// JSON writes a result for scripts.
func JSON[Result any](w io.Writer, result Result) error {
	var encoded bytes.Buffer
	encoder := json.NewEncoder(&encoded)
	encoder.SetIndent("", " ")
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(result); err != nil {
		return err
	}
	_, err := w.Write(EscapeControls(encoded.Bytes()))
	return err
}

// Steers reports whether a character can steer a terminal, or turn text around.
func Steers(r rune) bool { return unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) }

// EscapeControls escapes those of such characters that JSON lets stand in a string.
func EscapeControls(encoded []byte) []byte {
	var out []byte
	for {
		at := bytes.IndexFunc(encoded, func(r rune) bool { return r > '~' && Steers(r) })
		if at < 0 && out == nil {
			return encoded
		} else if at < 0 {
			return append(out, encoded...)
		}
		r, size := utf8.DecodeRune(encoded[at:])
		out, encoded = fmt.Appendf(out, `%s\u%04x`, encoded[:at], r), encoded[at+size:]
	}
}
