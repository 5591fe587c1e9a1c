package main

const boxSide = 500

type axis struct{ position, speed int }

// step moves along the axis and reports whether a wall was hit.
func (a *axis) step() bool {
	a.position += a.speed
	switch {
	case a.position > boxSide:
		a.position, a.speed = boxSide, -abs(a.speed)
	case a.position < 0:
		a.position, a.speed = 0, abs(a.speed)
	default:
		return false
	}
	return true
}

func abs(n int) int { return max(n, -n) }

type ball struct{ x, y axis }

func newBall(r *random) *ball {
	b := new(ball)
	b.x.position, b.y.position = r.next()%boxSide, r.next()%boxSide
	b.x.speed, b.y.speed = r.next()%300-150, r.next()%300-150
	return b
}

func (b *ball) step() bool {
	hitX, hitY := b.x.step(), b.y.step()
	return hitX || hitY
}

// bounce counts the bounces of 100 balls in a box.
func bounce() (bounces int) {
	r := newRandom()
	balls := make([]*ball, 100)
	for i := range balls {
		balls[i] = newBall(&r)
	}
	for range 50 {
		for _, b := range balls {
			if b.step() {
				bounces++
			}
		}
	}
	return bounces
}
