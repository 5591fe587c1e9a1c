package layout

// This file has the computations on which writer and reader must agree.

// Mix adds a word to a hash. It is nosplit for the scheduler's hooks.
//
//go:nosplit
func Mix(hash, word uint64) uint64 {
	hash = (hash ^ word) * 0x9e3779b97f4a7c15
	return hash ^ hash>>32
}

// SlowCallCheck is a hash of the call. A reader copies the file while the writer
// replaces calls, and skips one that does not match its hash.
func SlowCallCheck(c *SlowCall) uint64 {
	b := &c.Breakdown
	hash := Mix(Mix(Mix(1, c.Wall), c.Start), c.Goroutine)
	hash = Mix(Mix(hash, uint64(c.Caller)<<32|uint64(c.Labels)), uint64(b.LongestWait)<<32|uint64(b.LongestSpan))
	for _, ticks := range &b.Waits {
		hash = Mix(hash, ticks)
	}
	for _, callee := range &b.Callees {
		hash = Mix(hash, uint64(callee.Symbol)<<32|uint64(callee.Span))
	}
	return hash
}

// LongWaitCheck does for a wait what SlowCallCheck does for a call.
func LongWaitCheck(w *LongWait) uint64 { return Mix(Mix(Mix(1, w.Wall), w.Start), w.Goroutine) }

// ClassOf returns the kind under which a Breakdown keeps a wait.
//
//go:nosplit
func ClassOf(kind Wait) Wait {
	if kind >= WaitClasses {
		return WaitOther
	}
	return kind
}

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
