package flow

// A network is a directed graph in which what enters each vertex leaves it again.
type network struct {
	edges []edge
	// lost is the flow that ends at each vertex.
	lost []int64
}

type edge struct {
	from, to int
	known    bool
	flow     int64
	// terms is the most measurements that flow is a sum of.
	terms int64
}

func newNetwork(vertices int) *network { return &network{lost: make([]int64, vertices)} }

func (n *network) add(e edge) int {
	n.edges = append(n.edges, e)
	return len(n.edges) - 1
}

// solve finds every unknown edge that conservation determines. Those are the bridges in the
// graph of unknown edges: any other lies on a cycle, round which more could flow. A bridge
// carries off the surplus of all that is behind it. Conservation is not asked of root.
func (n *network) solve(root int) {
	s := search{network: n, vertices: make([]vertex, len(n.lost))}
	for v, lost := range n.lost {
		s.vertices[v].surplus = -lost
	}
	for i, e := range n.edges {
		from, to := &s.vertices[e.from], &s.vertices[e.to]
		if e.known {
			from.surplus, from.terms = from.surplus-e.flow, from.terms+e.terms
			to.surplus, to.terms = to.surplus+e.flow, to.terms+e.terms
		} else {
			from.unknown, to.unknown = append(from.unknown, i), append(to.unknown, i)
		}
	}
	s.visit(root, -1)
	for v := range s.vertices {
		if s.vertices[v].order == 0 {
			s.visit(v, -1)
		}
	}
}

// A search is Tarjan's for bridges.
type search struct {
	*network
	vertices []vertex
	visited  int
}

type vertex struct {
	unknown []int
	// order is its place in the search, from 1, and earliest the least that its subtree has an edge to.
	order, earliest int
	// Once it has been visited, these are sums over its subtree.
	surplus, terms int64
}

func (s *search) visit(index, cameBy int) {
	v := &s.vertices[index]
	s.visited++
	v.order, v.earliest = s.visited, s.visited
	for _, i := range v.unknown {
		e := &s.edges[i]
		other := e.from + e.to - index
		w := &s.vertices[other]
		switch {
		case i == cameBy:
		case w.order != 0:
			v.earliest = min(v.earliest, w.order)
		default:
			s.visit(other, i)
			v.earliest, v.surplus, v.terms = min(v.earliest, w.earliest), v.surplus+w.surplus, v.terms+w.terms
			if w.earliest > v.order {
				e.known, e.flow, e.terms = true, w.surplus, w.terms
				if e.to == other {
					e.flow = -w.surplus
				}
			}
		}
	}
}

// closeUnreached makes zero of the unknown edges that no flow can have got to, and
// reports whether there were any.
func (n *network) closeUnreached() (closed bool) {
	leaving, reached := make([][]int, len(n.lost)), make([]bool, len(n.lost))
	var pending []int
	for v, lost := range n.lost {
		if lost < 0 {
			pending = append(pending, v)
		}
	}
	for _, e := range n.edges {
		if !e.known {
			leaving[e.from] = append(leaving[e.from], e.to)
		} else if e.flow != 0 {
			pending = append(pending, e.to)
		}
	}
	for len(pending) > 0 {
		v := pending[len(pending)-1]
		if pending = pending[:len(pending)-1]; !reached[v] {
			reached[v], pending = true, append(pending, leaving[v]...)
		}
	}
	for i := range n.edges {
		if e := &n.edges[i]; !e.known && !reached[e.from] {
			e.known, closed = true, true
		}
	}
	return closed
}
