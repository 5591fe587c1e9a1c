package timeline

import (
	"latecc/cmd/internal/data/profile"
	"latecc/cmd/internal/data/recording"
	"latecc/runtime/layout"
)

// A Pool is time on a path that the clock has measured, and that samples split further:
// the running, or one kind of waiting, directly within one timed call's stack.
type Pool struct {
	Wall float64
	// Shares add up to Wall, or to less if nothing is known of where the rest went.
	Shares []Share
	// Sampled is false if the shares are exact.
	Sampled bool
	// Within is the stack that has all of Wall for certain, or nil.
	Within *profile.Stack
}

// A Share is the time that a path spent at one stack.
type Share struct {
	Stack  *profile.Stack
	Labels *recording.LabelSet
	Wait   layout.Wait
	Wall   float64
	// Own says that it was in the goroutine at which the path ends.
	Own bool
	// ForTimer is as in a Step.
	ForTimer bool
}

type poolKey struct {
	call          *profile.Stack
	labels        *recording.LabelSet
	root          *profile.Function // outside any call
	wait          layout.Wait
	own, forTimer bool
}

type splitter struct {
	*Path
	goroutine uint64
	exact     Pool
	pools     map[poolKey]*pool
	order     []*pool
}

type pool struct {
	Pool
	// fallback gets the time if no sample says more.
	fallback Share
}

// Pools says at which stacks the known steps of a path to a goroutine were.
func (p *Path) Pools(goroutine uint64) []Pool {
	s := splitter{Path: p, goroutine: goroutine, pools: map[poolKey]*pool{}}
	for _, step := range p.Steps {
		if step.Track != nil {
			s.add(step)
		}
	}
	pools := []Pool{s.exact}
	for _, p := range s.order {
		if p.split(); p.Wall > 0 {
			pools = append(pools, p.Pool)
		}
	}
	return pools
}

// split turns the weights of the shares into times.
func (p *pool) split() {
	// Among running, a wait too brief to be an event stands for its weight and no more, however few the other samples.
	isBrief := func(s Share) bool { return s.Wait != p.fallback.Wait && s.Wait != layout.WaitGC }
	var brief, weights float64
	for _, share := range p.Shares {
		if weights += share.Wall; isBrief(share) {
			brief += share.Wall
		}
	}
	p.Sampled = weights > 0
	briefScale := min(p.Wall/max(weights, 1), 1)
	rest := p.Wall - brief*briefScale
	for i, share := range p.Shares {
		if p.Shares[i].Wall *= briefScale; !isBrief(share) {
			p.Shares[i].Wall = share.Wall * rest / (weights - brief)
		}
	}
	if weights == brief && rest > 0 && p.fallback.Stack != nil {
		p.fallback.Wall = rest
		p.Shares = append(p.Shares, p.fallback)
	}
}

// drawnWait is the length below which a wait has a stack only by chance.
const drawnWait = 1e6

func (s *splitter) add(step Step) {
	own := step.Track.Goroutine == s.goroutine
	if step.Event != nil {
		if place := s.Place(step.Event); place.Stack != nil {
			share := Share{Stack: place.Stack, Labels: place.Labels, Wait: step.Wait, Wall: step.Length(), Own: own, ForTimer: step.ForTimer}
			s.exact.Shares, s.exact.Wall = append(s.exact.Shares, share), s.exact.Wall+share.Wall
			// Each stands for as much of those that were not drawn.
			if call, _ := step.Track.CallBefore(step.To); SpanOf(step.Event).Length() < drawnWait {
				share.Wall = 1
				pool := s.poolOf(step, call)
				pool.Shares = append(pool.Shares, share)
			}
			return
		}
	}
	for to := step.To; to > step.From; {
		call, since := step.Track.CallBefore(to)
		piece, pool := Span{max(since, step.From), to}, s.poolOf(step, call)
		pool.Wall, to = pool.Wall+piece.Length(), piece.From
		for _, e := range step.Track.SamplesIn(piece) {
			if place := s.Place(e); e.End > e.Start {
				share := Share{Stack: place.Stack, Labels: place.Labels, Wait: step.Wait, Wall: e.End - e.Start, Own: own, ForTimer: step.ForTimer}
				if step.Wait == layout.NoWait {
					share.Wait = place.Wait
				}
				pool.Shares = append(pool.Shares, share)
			}
		}
	}
}

func (s *splitter) poolOf(step Step, call *Event) *pool {
	key := poolKey{wait: step.Wait, own: step.Track.Goroutine == s.goroutine, forTimer: step.ForTimer}
	fallback := Share{Stack: step.Track.Root, Wait: step.Wait, Own: key.own, ForTimer: step.ForTimer}
	if call != nil {
		key.call, key.labels = s.Place(call).Stack, s.Place(call).Labels
		fallback.Stack, fallback.Labels = key.call, key.labels
	} else if fallback.Stack != nil {
		key.root = fallback.Stack.Function
	}
	p := s.pools[key]
	if p == nil {
		p = &pool{Pool{Within: fallback.Stack}, fallback}
		s.pools[key], s.order = p, append(s.order, p)
	}
	return p
}

// Where returns the line, in the main module if there is one, that had most of a known step, or nil.
func (t *Timeline) Where(step Step) *profile.Stack {
	var tally Tally
	for _, pool := range (&Path{t, []Step{step}}).Pools(0) {
		for _, share := range pool.Shares {
			tally.Add(share.Stack.InOwnCode(), share.Wall)
		}
	}
	s, _ := tally.Largest()
	return s
}
