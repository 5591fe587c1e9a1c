package main

type tree []tree

type forester struct {
	random random
	nodes  int
}

func (f *forester) grow(depth int) tree {
	f.nodes++
	if depth == 1 {
		return make(tree, f.random.next()%10+1)
	}
	t := make(tree, 4)
	for i := range t {
		t[i] = f.grow(depth - 1)
	}
	return t
}

// storage keeps the collector busy with a tree of slices, and counts its nodes.
func storage() int {
	f := forester{random: newRandom()}
	f.grow(7)
	return f.nodes
}
