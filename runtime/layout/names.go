package layout

// NamesInclude reports whether one of some comma-separated names stands for a
// linker symbol. Names are spelled as in tracebacks or with an instance's shapes, and * matches anything.
func NamesInclude(names, symbol string) bool {
	const shapes = "[go.shape."
	for start, end := 0, 0; end <= len(names); end++ {
		if end < len(names) && names[end] != ',' {
			continue
		}
		name := names[start:end]
		for name != "" && name[0] == ' ' {
			name = name[1:]
		}
		for name != "" && name[len(name)-1] == ' ' {
			name = name[:len(name)-1]
		}
		shorthand := "..."
		for i := 0; i+len(shapes) <= len(name); i++ {
			if name[i:i+len(shapes)] == shapes {
				shorthand = ""
			}
		}
		if name != "" && nameMatches(name, symbol, shorthand) {
			return true
		}
		start = end + 1
	}
	return false
}

// nameMatches takes the symbol with shorthand for all that is in a generic instance's brackets, unless that is empty.
func nameMatches(name, symbol, shorthand string) bool {
	head, dots, tail := symbol, "", ""
	for i := 0; i < len(symbol) && shorthand != ""; i++ {
		if symbol[i] == '[' && dots == "" {
			head, dots = symbol[:i+1], shorthand
		} else if symbol[i] == ']' && dots != "" {
			tail = symbol[i:]
		}
	}
	letter := func(i int) byte {
		switch {
		case i < len(head):
			return head[i]
		case i < len(head)+len(dots):
			return '.'
		}
		return tail[i-len(head)-len(dots)]
	}
	n, star, resume := 0, -1, 0
	for i := 0; i < len(head)+len(dots)+len(tail); {
		switch {
		case n < len(name) && name[n] == '*':
			star, resume, n = n, i, n+1
		case n < len(name) && name[n] == letter(i):
			n, i = n+1, i+1
		case star >= 0:
			resume++
			n, i = star+1, resume
		default:
			return false
		}
	}
	for n < len(name) && name[n] == '*' {
		n++
	}
	return n == len(name)
}
