package layout

// OwnCode reports whether a linker symbol is of the user's own code. Package main always is.
//
// Each line of rules is a sign and an import path: + for the user's own, and - for a
// dependency. A rule covers the packages below its path too, and the longest decides.
// A line that starts with = is a pattern, in which * stands for anything. It always includes.
func OwnCode(rules, symbol string) bool {
	own, longest := len(symbol) > 5 && symbol[:5] == "main.", 0
	for start, end := 0, 0; end < len(rules); end++ {
		if rules[end] != '\n' {
			continue
		}
		switch rule := rules[start:end]; {
		case len(rule) < 2:
		case rule[0] == '=' && packageMatches(rule[1:], symbol):
			return true
		case rule[0] != '=' && len(rule) > longest && isWithin(symbol, rule[1:]):
			own, longest = rule[0] == '+', len(rule)
		}
		start = end + 1
	}
	return own
}

// isWithin reports whether a symbol starts with a module's path.
func isWithin(symbol, module string) bool {
	for i := range len(module) {
		length := spelling(symbol, module[i])
		if length == 0 {
			return false
		}
		symbol = symbol[length:]
	}
	return symbol != "" && symbol[0] == '/' || endsPath(symbol)
}

// packageMatches reports whether a symbol's import path fits a pattern.
func packageMatches(pattern, symbol string) bool {
	for ; pattern != "" && pattern[0] != '*'; pattern = pattern[1:] {
		length := spelling(symbol, pattern[0])
		if length == 0 {
			return false
		}
		symbol = symbol[length:]
	}
	if pattern == "" {
		return endsPath(symbol)
	}
	for ; !packageMatches(pattern[1:], symbol); symbol = symbol[1:] {
		if symbol == "" || symbol[0] == '.' && endsPath(symbol) {
			return false
		}
	}
	return true
}

// spelling returns how many bytes at the start of a symbol spell a letter of its path, or 0.
func spelling(symbol string, letter byte) int {
	switch {
	case symbol != "" && symbol[0] == letter && (letter != '.' || !endsPath(symbol)):
		return 1
	case letter == '.' && len(symbol) > 3 && symbol[:3] == "%2e":
		return 3 // as the linker spells a dot in a path's last element
	}
	return 0
}

// endsPath reports whether the rest of a symbol is all that follows its import path, or that of its tests.
func endsPath(rest string) bool {
	if len(rest) > 5 && rest[:5] == "_test" {
		rest = rest[5:]
	}
	for i := 0; i < len(rest) && rest[i] != '['; i++ {
		if rest[i] == '/' {
			return false
		}
	}
	return rest != "" && rest[0] == '.'
}

// OwnRules passes on the rules for OwnCode, in pieces. The user's own are the main module, those
// that a workspace or a replacement takes from a folder, and some comma-separated patterns.
func OwnRules(buildInfo, patterns string, add func(string)) {
	for start, end := 0, 0; end <= len(patterns); end++ {
		if end == len(patterns) || patterns[end] == ',' {
			add("=")
			add(patterns[start:end])
			add("\n")
			start = end + 1
		}
	}
	for rest := buildInfo; rest != ""; {
		var kind, path, version string
		kind, path, version, rest = nextModule(rest)
		replacing, _, replacement, _ := nextModule(rest)
		switch {
		case kind == "mod", kind == "path" && replacing != "mod":
			add("+") // a command of Go's own has no module
		case kind != "dep":
			continue
		case version == "(devel)" && replacing != "=>", replacing == "=>" && replacement == "(devel)":
			add("+")
		default:
			add("-")
		}
		add(path)
		add("\n")
	}
}

// nextModule returns the first three fields of a line of build information, and the next lines.
func nextModule(text string) (kind, path, version, rest string) {
	var fields [3]string
	start, end, field := 0, 0, 0
	for ; end < len(text) && text[end] != '\n'; end++ {
		if text[end] == '\t' {
			start, field = end+1, field+1
		} else if field < len(fields) {
			fields[field] = text[start : end+1]
		}
	}
	return fields[0], fields[1], fields[2], text[min(end+1, len(text)):]
}
