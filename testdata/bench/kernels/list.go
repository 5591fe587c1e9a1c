package main

type link struct {
	value int
	next  *link
}

func chain(length int) *link {
	if length == 0 {
		return nil
	}
	return &link{length, chain(length - 1)}
}

func (l *link) length() int {
	if l == nil {
		return 0
	}
	return 1 + l.next.length()
}

func (l *link) shorterThan(other *link) bool {
	for ; other != nil; l, other = l.next, other.next {
		if l == nil {
			return true
		}
	}
	return false
}

// takeuchi is Takeuchi's function, with lists for numbers.
func takeuchi(x, y, z *link) *link {
	if !y.shorterThan(x) {
		return z
	}
	return takeuchi(takeuchi(x.next, y, z), takeuchi(y.next, z, x), takeuchi(z.next, x, y))
}

func list() int { return takeuchi(chain(15), chain(10), chain(6)).length() }
