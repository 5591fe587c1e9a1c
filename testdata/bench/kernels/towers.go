package main

type disk struct {
	size  int
	below *disk
}

type pile struct{ top *disk }

func (p *pile) push(d *disk) {
	if p.top != nil && p.top.size <= d.size {
		panic("a disk was put on a smaller one")
	}
	d.below, p.top = p.top, d
}

func (p *pile) pop() *disk {
	d := p.top
	if d == nil {
		panic("a disk was taken from an empty pile")
	}
	p.top, d.below = d.below, nil
	return d
}

func moveDisks(n int, from, to, spare *pile) (moves int) {
	if n == 1 {
		to.push(from.pop())
		return 1
	}
	moves = moveDisks(n-1, from, spare, to)
	to.push(from.pop())
	return moves + 1 + moveDisks(n-1, spare, to, from)
}

// towers counts the moves of 13 disks in the Towers of Hanoi.
func towers() int {
	const disks = 13
	var piles [3]pile
	for size := disks; size > 0; size-- {
		piles[0].push(&disk{size: size})
	}
	return moveDisks(disks, &piles[0], &piles[1], &piles[2])
}
