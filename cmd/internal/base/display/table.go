package display

import (
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/term"
)

// A Screen is where text for people goes. It remembers the first write error.
type Screen struct {
	out io.Writer
	err error
	// Width is 0 where lines may be of any length.
	Width  int
	Colour bool
}

// NewScreen fits output to out if that is a terminal. COLUMNS and NO_COLOR override.
func NewScreen(out io.Writer) *Screen {
	s := &Screen{out: out}
	if file, ok := out.(*os.File); ok && term.IsTerminal(int(file.Fd())) {
		s.Width, _, _ = term.GetSize(int(file.Fd()))
		s.Colour = os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"
	}
	if columns, err := strconv.Atoi(os.Getenv("COLUMNS")); err == nil && columns > 0 {
		s.Width = columns
	}
	return s
}

// Err returns the first error in writing.
func (s *Screen) Err() error { return s.err }

// A Style is an ANSI text attribute.
type Style string

// The styles in use.
const (
	Plain  Style = ""
	Bold   Style = "1"
	Faint  Style = "2"
	Red    Style = "31"
	Green  Style = "32"
	Yellow Style = "33"
)

func (s *Screen) write(style Style, line string) {
	if s.Colour && style != Plain {
		line = "\x1b[" + string(style) + "m" + line + "\x1b[0m"
	}
	if s.err == nil {
		_, s.err = fmt.Fprintln(s.out, line)
	}
}

// Line writes text, cleaned, and wrapped at spaces to fit.
func (s *Screen) Line(style Style, text string) { s.wrap(style, text, 2) }

// Labelled is Line for a short label and its text, which wraps clear of the label.
func (s *Screen) Labelled(style Style, label, text string) {
	s.wrap(style, label+text, utf8.RuneCountInString(label))
}

func (s *Screen) wrap(style Style, text string, indent int) {
	line := []rune(Clean(text))
	indent = min(indent, s.Width/4) // so that each line takes some of the text
	for s.Width > 20 && len(line) > s.Width {
		end := s.Width
		for end > s.Width/2 && line[end] != ' ' {
			end--
		}
		if line[end] != ' ' {
			end = s.Width
		}
		s.write(style, string(line[:end]))
		line = []rune(strings.Repeat(" ", indent) + strings.TrimLeft(string(line[end:]), " "))
	}
	s.write(style, string(line))
}

// A Column is right-aligned, unless it is Text.
type Column struct {
	Title string
	// Text is left-aligned, and shortened to fit. The last Text column gives way first.
	Text bool
	// KeepStart is for Text that is read from the left, such as source: it loses its end.
	KeepStart bool
	// Optional columns are dropped from a narrow screen, highest first.
	Optional int
}

// A Row has a cell for each column.
type Row struct {
	Cells []string
	Style Style
}

// leastText is the width that is worth dropping optional columns for.
const leastText = 32

// Table writes rows under their titles, cleaned and fitted to the screen.
func (s *Screen) Table(columns []Column, rows []Row) {
	titles := Row{Style: Bold}
	for _, c := range columns {
		titles.Cells = append(titles.Cells, c.Title)
	}
	rows = slices.Insert(slices.Clone(rows), 0, titles)
	widths := make([]int, len(columns))
	for _, row := range rows {
		for i, cell := range row.Cells {
			widths[i] = max(widths[i], utf8.RuneCountInString(Clean(cell)))
		}
	}
	if s.Width > 0 {
		fit(columns, widths, s.Width)
	}
	for _, row := range rows {
		var cells []string
		for i, cell := range row.Cells {
			switch {
			case widths[i] == 0:
			case columns[i].Text:
				cells = append(cells, fmt.Sprintf("%-*s", widths[i], columns[i].shorten(Clean(cell), widths[i])))
			default:
				cells = append(cells, fmt.Sprintf("%*s", widths[i], Clean(cell)))
			}
		}
		s.write(row.Style, strings.TrimRight(strings.Join(cells, "  "), " "))
	}
}

// FirstRows is Table for at most limit rows, or all of them if that is 0.
func (s *Screen) FirstRows(columns []Column, rows []Row, limit int) {
	if limit == 0 || limit > len(rows) {
		limit = len(rows)
	}
	s.Table(columns, rows[:limit])
	s.More(len(rows) - limit)
}

// More says how many rows -n left out, if any.
func (s *Screen) More(rows int) {
	if rows > 0 {
		s.Line(Faint, fmt.Sprintf("… and %s more; -n=0 shows all", Count(float64(rows))))
	}
}

// fit narrows widths to the screen's. A dropped column gets 0.
func fit(columns []Column, widths []int, screen int) {
	excess := func(textWidth int) int {
		sum := -2
		for i, width := range widths {
			if columns[i].Text {
				width = min(width, textWidth)
			}
			if width > 0 {
				sum += width + 2
			}
		}
		return sum - screen
	}
	for excess(leastText) > 0 {
		drop := -1
		for i, c := range columns {
			if widths[i] > 0 && c.Optional > 0 && (drop < 0 || c.Optional >= columns[drop].Optional) {
				drop = i
			}
		}
		if drop < 0 {
			break
		}
		widths[drop] = 0
	}
	for _, floor := range []int{leastText, 8} {
		for i, c := range slices.Backward(columns) {
			if over := excess(1 << 30); c.Text && over > 0 {
				widths[i] = max(widths[i]-over, min(widths[i], floor))
			}
		}
	}
}

// shorten drops the folders of an import path, and then the middle, since both
// ends of a name tell it from others.
func (c Column) shorten(text string, width int) string {
	runes := []rune(text)
	if len(runes) <= width {
		return text
	}
	if c.KeepStart {
		return string(runes[:width-1]) + "…"
	}
	name := strings.TrimLeft(text, " ")
	indent := len(text) - len(name)
	path := name[:strings.IndexAny(name+" ", " ([")]
	if slash := strings.LastIndexByte(path, '/'); slash > 0 && !strings.HasPrefix(name, "…") {
		return c.shorten(text[:indent]+"…"+name[slash:], width)
	}
	head := min(indent+(width-indent)/4, width/2)
	return string(runes[:head]) + "…" + string(runes[len(runes)-(width-head-1):])
}

// A Table is what Screen.Table takes, for a page to show too.
type Table struct {
	Columns []Column `json:"columns"`
	Rows    []Row    `json:"rows"`
}
