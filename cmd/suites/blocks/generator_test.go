package blocks

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
)

// A program is random functions for testdata/programs/randomflow. In its text @ stands
// before each statement, and $ in each function's name.
type program struct {
	*rand.Rand
	lines []string
	// These map the line of a function, an if or a loop to the first statement of its body.
	functions, ifs, loops map[int]int
	names                 map[int]string // by line

	callees []string
	labels  int
	// Of the statement that is being written:
	loopLabels []string
	exit       string
}

const header = 1 // lines before the first function

func generate(seed uint64, functions int) *program {
	p := &program{Rand: rand.New(rand.NewPCG(seed, 0)), functions: map[int]int{}, ifs: map[int]int{}, loops: map[int]int{}, names: map[int]string{}}
	var top []string
	for level, statements := range []int{1, 2, 7} {
		var names []string
		for range functions {
			names = append(names, fmt.Sprintf("$%d", len(p.names)))
			p.function(names[len(names)-1], statements, level+1)
		}
		p.callees, top = append(p.callees, names...), names
	}
	p.line("func init() { $ = append($, %s) }", strings.Join(top, ", "))
	return p
}

func (p *program) text(name string, tallied bool) string {
	text := "package main\n"
	for i, line := range p.lines {
		tally := ""
		if tallied {
			tally = fmt.Sprintf("tallies[%d].Add(1); ", header+i+1)
		}
		text += strings.NewReplacer("@", tally, "$", name).Replace(line) + "\n"
	}
	return text
}

// line returns the number of the line that it adds.
func (p *program) line(format string, args ...any) int {
	p.lines = append(p.lines, fmt.Sprintf(format, args...))
	return header + len(p.lines)
}

func (p *program) pick(choices ...string) string { return choices[p.IntN(len(choices))] }

func (p *program) function(name string, statements, depth int) {
	at := p.line("func %s(c *call, x, y int) (r int) {", name)
	p.names[at], p.exit = name, ""
	if depth > 1 && p.IntN(4) == 0 {
		p.line("@defer func() { _ = recover() }()")
	}
	if depth > 2 && p.IntN(3) == 0 {
		p.exit = p.label()
		p.line("@if x == 9 { goto %s }", p.exit)
	}
	if p.block(statements, depth); p.exit != "" {
		p.line("%s: @y += x", p.exit)
	}
	p.line("@return x ^ y")
	p.functions[at] = at + 1 + slices.IndexFunc(p.lines[at-header:], func(line string) bool { return strings.Contains(line, "@") })
	p.line("}")
}

func (p *program) label() string {
	p.labels++
	return fmt.Sprint("L", p.labels)
}

func (p *program) value() string {
	switch n := p.IntN(12); {
	case n < 2 && len(p.callees) > 0:
		return fmt.Sprintf("%s(c, %s, %s)", p.pick(p.callees...), p.pick("x", "y", "3"), p.pick("x+1", "y", "0"))
	case n == 2:
		return p.pick("c.mix(x)", "c.names[x&3]", "len(c.list)", "c.table[y&7]", "min(x, y)")
	}
	return fmt.Sprintf(p.pick("x + %d", "y - %d", "x*%d + y", "(x ^ y) >> (%d & 3)", "y %% %d"), 1+p.IntN(9))
}

func (p *program) condition() string {
	switch p.IntN(9) {
	case 0:
		return fmt.Sprintf("(%s %s %s)", p.condition(), p.pick("&&", "||"), p.condition())
	case 1:
		return p.pick("0 <= x && x < 40", "x == 1 || x == 3", "x < y", "x == y", "x > y", "c.real == float64(x&1)", "c.real < 2", "c.next == nil")
	case 2:
		return fmt.Sprintf("(%s)&1 == 0", p.value())
	}
	return fmt.Sprintf("%s&%d %s %d", p.pick("x", "y"), 1<<p.IntN(4)|1, p.pick("==", "!=", "<"), p.IntN(2))
}

func (p *program) block(statements, depth int) {
	for range 1 + p.IntN(statements) {
		p.statement(depth)
	}
}

func (p *program) statement(depth int) {
	switch n := p.IntN(16); {
	case depth > 0 && n < 5:
		p.branch(depth)
	case depth > 1 && n < 7:
		p.loop(depth)
	case depth > 1 && n < 8:
		p.line("@switch %s & 15 {", p.pick("x", "y"))
		for i := range []int{2, 9}[p.IntN(2)] {
			p.line("case %d:", i)
			p.block(1, depth-2)
			p.line("%s", p.pick("", "", "fallthrough"))
		}
		p.line("default:")
		p.line("}")
	case n < 13:
		p.line("@%s %s %s", p.pick("x", "y", "r"), p.pick("=", "+=", "^="), p.value())
	default:
		p.line("@%s", p.pick("c.number += x", "c.list = append(c.list, y)", "c.next = &call{number: x}", "c.names[y&3]++", "c.real += 0.5", "c.table = [8]int{}",
			"if x&15 == 5 { c.leave() }"))
	}
}

func (p *program) branch(depth int) {
	at := p.line("@if %s {", p.condition())
	p.ifs[at] = at + 1
	p.block(2, depth-1)
	jumps := []string{"return y", "y += c.next.number", "x += c.list[y&7]", "y /= x & 3", "if x&3 == 1 { c.leave() }", "if y&7 == 2 { panic(y) }"}
	for _, label := range p.loopLabels {
		jumps = append(jumps, "break "+label, "continue "+label, "continue")
	}
	if p.exit != "" {
		jumps = append(jumps, "goto "+p.exit)
	}
	if p.IntN(3) == 0 {
		p.line("@%s", p.pick(jumps...))
	}
	if p.IntN(3) == 0 {
		p.line("} else {")
		p.block(2, depth-1)
	}
	p.line("}")
}

func (p *program) loop(depth int) {
	label := p.label()
	p.line("{")
	p.line("n := 0")
	at := p.line("@%s: %s {", label, p.pick("for range y & 3", "for i := 0; i < x&3; i++", "for n < 3", "for n < 4 && x&3 != 0", "for range c.list[:min(len(c.list), 3)]"))
	p.loops[at] = p.line("@if n++; n > 5 { break %s }", label)
	p.loopLabels = append(p.loopLabels, label)
	p.block(3, depth-1)
	p.loopLabels = p.loopLabels[:len(p.loopLabels)-1]
	p.line("}")
	p.line("}")
}
