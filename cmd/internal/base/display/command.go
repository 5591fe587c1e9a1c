package display

import (
	"regexp"
	"strings"
	"unicode/utf8"
)

// Command writes words so that sh, bash, zsh and fish all read them back, once cleaned.
func Command(words []string) string {
	plain, flag := regexp.MustCompile(`^[\w./:,@+-][\w./:,@+=-]*$`), regexp.MustCompile(`^-\w+=`)
	quoted := make([]string, len(words))
	for i, word := range words {
		if quoted[i] = word; !plain.MatchString(word) {
			// Within quotes a backslash is special to fish alone.
			name := flag.FindString(word)
			quoted[i] = name + "'" + strings.NewReplacer(`'`, `'\''`, `\`, `'\\'`).Replace(Clean(word[len(name):])) + "'"
		}
	}
	return strings.Join(quoted, " ")
}

// Suggest writes text and a command: on one line if they fit. The command is never broken, so that it can be pasted.
func (s *Screen) Suggest(style Style, text string, words []string) {
	command := Command(words)
	if line := Clean(text) + ": " + command; s.Width == 0 || utf8.RuneCountInString(line) <= s.Width {
		s.write(style, line)
		return
	}
	s.Line(style, text+":")
	s.write(style, "      "+command)
}

// AtMost narrows the screen to some columns, until restore is called.
func (s *Screen) AtMost(columns int) (restore func()) {
	width := s.Width
	if width == 0 || width > columns {
		s.Width = columns
	}
	return func() { s.Width = width }
}
