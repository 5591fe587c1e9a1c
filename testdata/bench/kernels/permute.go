package main

type permuter struct {
	items  []int
	visits int
}

func (p *permuter) swap(i, j int) { p.items[i], p.items[j] = p.items[j], p.items[i] }

func (p *permuter) arrange(n int) {
	p.visits++
	if n == 0 {
		return
	}
	last := n - 1
	p.arrange(last)
	for i := last; i >= 0; i-- {
		p.swap(last, i)
		p.arrange(last)
		p.swap(last, i)
	}
}

// permute counts the steps of generating the orders of six items.
func permute() int {
	p := permuter{items: make([]int, 6)}
	p.arrange(len(p.items))
	return p.visits
}
